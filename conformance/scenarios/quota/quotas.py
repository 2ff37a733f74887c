"""ResourceQuota: the kind, admission and the controller."""

from typing import Any
from uuid import uuid4

from conformance.client import Obj, Refused
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS, REPLICA_SETS, SECRETS, SERVICES
from conformance.harness.manifests import config_map, deployment, pod
from conformance.harness.rollouts import condition, note_events, rolled_out

from .manifests import CLAIMS, DRY, LIMIT_RANGES, QUOTAS, claim, pod_of, resize, sized


def catch_up(api: Recorder) -> None:
    """The real admission reads quotas from a cache. Once it enforces a new one, it knows of all earlier changes."""
    marker = uuid4().hex

    def enforced() -> bool:
        try:
            api.quiet.create(LIMIT_RANGES, LIMIT_RANGES("probe"), query=DRY)
        except Refused as refusal:
            return marker in str(refusal)
        return False

    api.quiet.create(QUOTAS, QUOTAS(marker, spec={"hard": {"count/limitranges": "0"}}))
    api.wait_until(enforced, "admission to see a new quota")
    api.quiet.delete(QUOTAS, marker)


def limit(api: Recorder, hard: Obj, name: str = "room", **spec: Any) -> None:
    api.quiet.create(QUOTAS, QUOTAS(name, spec={"hard": hard, **spec}))
    api.wait(QUOTAS, name, lambda quota: quota["status"]["used"])
    catch_up(api)


def note_used(api: Recorder, until: Obj | None = None, name: str = "room") -> None:
    quota = api.wait(QUOTAS, name, lambda found: (until or {}).items() <= found["status"]["used"].items())
    api.note(f"status of {name}", quota["status"])


def selector(scope: str, operator: str, *values: str) -> Obj:
    return {"matchExpressions": [{"scopeName": scope, "operator": operator, "values": list(values)}]}


@scenario()
def status_follows_the_spec(api: Recorder) -> None:
    hard = {"pods": "2", "cpu": "2.0001", "limits.cpu": "1", "resourcequotas": "3", "configmaps": "9"}
    hard |= {"count/things.example.com": "1", "count/events": "1", "count/nodes": "1", "example.com/gpu": "1"}
    api.create(QUOTAS, QUOTAS("room", spec={"hard": hard}, status={"used": {"pods": "1"}}))
    api.note("counted", api.wait(QUOTAS, "room", lambda quota: quota["status"]["used"]))
    api.table(QUOTAS)
    api.patch(QUOTAS, "room", {"spec": {"hard": {"pods": None, "secrets": "1"}}})
    api.note("changed", api.wait(QUOTAS, "room", lambda quota: quota["status"]["used"]["secrets"]))
    api.patch(QUOTAS, "room", {"spec": {"scopes": ["Terminating"]}})
    api.patch(QUOTAS, "room", {"status": {"used": {"secrets": "-0.5"}}}, sub="status")
    api.delete(QUOTAS, "room")


@scenario()
def invalid_quotas(api: Recorder) -> None:
    specs: list[Obj] = [
        *({"hard": {name: "1"}} for name in ("gpus", "storage", "no good", "limits.hugepages-2Mi", "limits.storage")),
        *({"hard": {name: "-1.5"}} for name in ("pods", "cpu", "count/pods", "requests.example.com/gpu")),
        {"hard": {"requests.memory": "2Gi", "limits.memory": "1Gi", "memory": "3Gi"}},
        {"scopes": ["Sometimes"]},
        {"scopes": ["Sometimes"], "hard": {"secrets": "1"}},
        {"scopes": ["BestEffort"], "hard": {"cpu": "1"}},
        {"scopes": ["Terminating"], "hard": {"requests.ephemeral-storage": "1", "count/pods": "1"}},
        {"scopes": ["VolumeAttributesClass"], "hard": {"pods": "1"}},
        {"scopes": ["BestEffort", "NotBestEffort"]},
        {"scopeSelector": {}},
        {"scopeSelector": selector("Sometimes", "Near")},
        {"scopeSelector": selector("BestEffort", "In")},
        {"scopeSelector": selector("PriorityClass", "Exists", "a")},
        {"scopeSelector": selector("PriorityClass", "In", "a"), "hard": {"secrets": "1"}},
    ]
    both = [{"scopeName": scope, "operator": "Exists"} for scope in ("Terminating", "NotTerminating")]
    for spec in (*specs, {"scopeSelector": {"matchExpressions": both}}):
        api.create(QUOTAS, QUOTAS("room", spec=spec), query=DRY)


@scenario()
def compute_is_booked_and_given_back(api: Recorder) -> None:
    limit(api, {"pods": "5", "cpu": "1", "requests.memory": "1Gi", "limits.memory": "2Gi"})
    api.create(PODS, pod_of("silent", sized("b"), sized("a", {"cpu": "1"}), initContainers=[sized("first")]))
    size = sized("main", {"cpu": "600m", "memory": "768Mi"}, {"memory": "1Gi"})
    api.create(PODS, pod_of("dry", size), query=DRY)
    api.create(PODS, pod_of("first", size))
    api.get(QUOTAS, "room")
    api.create(PODS, pod_of("second", size))
    api.create(PODS, pod_of("second", size), query=DRY)
    api.create(PODS, pod_of("whole", resources={"limits": {"memory": "2Gi"}}))
    api.quiet.delete(PODS, "first")
    note_used(api, {"pods": "0"})
    api.get(QUOTAS, "room")


@scenario()
def other_resources_of_pods(api: Recorder) -> None:
    names = ("ephemeral-storage", "limits.ephemeral-storage", "hugepages-2Mi", "requests.hugepages-2Mi")
    limit(api, dict.fromkeys(names, "6Mi") | {"requests.example.com/gpu": "3", "limits.example.com/gpu": "0"})
    size = {"cpu": "1", "ephemeral-storage": "2Mi", "hugepages-2Mi": "2Mi", "example.com/gpu": "1"}
    inits = [sized("side", limits=size, restartPolicy="Always"), sized("first", limits=size)]
    for name in ("first", "second"):
        api.create(PODS, pod_of(name, sized(limits=size), initContainers=inits))
    api.create(PODS, pod_of("bare"))
    note_used(api)


@scenario()
def a_finished_pod_only_counts_as_an_object(api: Recorder) -> None:
    limit(api, {"pods": "1", "count/pods": "2"})
    for name in ("first", "second"):
        api.quiet.create(PODS, pod(name, restartPolicy="Never"))
        note_used(api, {"pods": "0"})
        catch_up(api)
    api.create(PODS, pod_of("third"))


@scenario()
def objects_are_counted(api: Recorder) -> None:
    limit(api, {"configmaps": "2", "count/configmaps": "2", "secrets": "0", "count/deployments.apps": "0"})
    for name in ("a", "b", "a"):
        api.create(CONFIG_MAPS, config_map(name))
    api.patch(CONFIG_MAPS, "a", {"data": {"still": "allowed"}})
    api.apply(SECRETS, SECRETS("keys"), "me")
    api.create(SECRETS, SECRETS(None, metadata={"generateName": "keys-"}))
    api.create(DEPLOYMENTS, deployment("web"))
    api.quiet.delete(CONFIG_MAPS, "a")
    note_used(api, {"configmaps": "1"})


@scenario()
def a_failed_create_stays_booked_for_a_while(api: Recorder) -> None:
    limit(api, {"secrets": "5"})
    for _ in range(2):
        api.create(SECRETS, SECRETS("keys"))
    note_used(api)
    api.quiet.delete(SECRETS, "keys")
    note_used(api, {"secrets": "0"})


@scenario()
def unknown_usage_refuses(api: Recorder) -> None:
    limit(api, {"secrets": "5", "count/secrets": "5"})
    api.patch(QUOTAS, "room", {"status": {"used": {"secrets": None}}}, sub="status")
    catch_up(api)
    api.create(SECRETS, SECRETS("keys"))


@scenario()
def services_pay_for_what_an_update_adds(api: Recorder) -> None:
    limit(api, {"services": "2", "services.nodeports": "2", "services.loadbalancers": "0"})
    ports = [{"name": f"p{port}", "port": port} for port in (80, 81, 82)]
    api.quiet.create(SERVICES, SERVICES("web", spec={"ports": ports[:2]}))
    api.quiet.patch(SERVICES, "web", {"spec": {"type": "NodePort"}})
    note_used(api)
    api.patch(SERVICES, "web", {"spec": {"ports": ports}}, "strategic")
    api.patch(SERVICES, "web", {"spec": {"type": "LoadBalancer"}})
    balanced = {"type": "LoadBalancer", "ports": ports}
    api.create(SERVICES, SERVICES("edge", spec=balanced))
    api.create(SERVICES, SERVICES("edge", spec=balanced | {"allocateLoadBalancerNodePorts": False}))
    api.quiet.patch(SERVICES, "web", {"spec": {"type": "ClusterIP"}})
    note_used(api, {"services.nodeports": "0"})


@scenario()
def storage_in_all_and_by_class(api: Recorder) -> None:
    gold = "gold.storageclass.storage.k8s.io"
    limit(api, {"requests.storage": "5Gi", f"{gold}/requests.storage": "2Gi", f"{gold}/persistentvolumeclaims": "1"})
    limit(api, {"persistentvolumeclaims": "0"}, "fast", scopeSelector=selector("VolumeAttributesClass", "In", "fast"))
    api.quiet.create(CLAIMS, claim("a", "1536Mi", storageClassName="gold"))
    api.create(CLAIMS, claim("b", "1Gi", storageClassName="gold"))
    api.create(CLAIMS, claim("c", "4G"))
    api.create(CLAIMS, claim("d", "1Gi", volumeAttributesClassName="fast"))
    note_used(api)


@scenario()
def scopes_choose_pods(api: Recorder) -> None:
    plain = ("BestEffort", "NotBestEffort", "Terminating", "NotTerminating", "CrossNamespacePodAffinity")
    specs: dict[str, Obj] = {scope.lower(): {"scopes": [scope]} for scope in plain}
    for operator, values in (
        ("In", ["system-node-critical"]),
        ("NotIn", ["other"]),
        ("Exists", []),
        ("DoesNotExist", []),
    ):
        specs[operator.lower()] = {"scopeSelector": selector("PriorityClass", operator, *values)}
    term = {"topologyKey": "zone", "namespaceSelector": {}}
    pods = [
        pod_of("bare"),
        pod_of("sized", sized(requests={"cpu": "1"}), activeDeadlineSeconds=600),
        pod_of("urgent", priorityClassName="system-node-critical"),
        pod_of("shy", affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}),
    ]
    for name, spec in specs.items():
        limit(api, {"pods": "9", "count/secrets": "0"}, name, **spec)
    for each in pods:
        api.quiet.create(PODS, each)
    api.create(SECRETS, SECRETS("in-no-scope"))
    for name in specs:
        note_used(api, name=name)


@scenario()
def a_pod_that_enters_a_scope_pays_in_full(api: Recorder) -> None:
    limit(api, {"pods": "1"}, scopes=["Terminating"])
    for name in ("first", "second"):
        api.quiet.create(PODS, pod_of(name))
        api.patch(PODS, name, {"spec": {"activeDeadlineSeconds": 600}})
    note_used(api)


@scenario()
def a_resize_pays_the_difference(api: Recorder) -> None:
    limit(api, {"requests.cpu": "1"})
    api.quiet.create(PODS, pod_of("web", sized(requests={"cpu": "600m"})))
    for request in ("1100m", "1"):
        api.patch(PODS, "web", resize({"cpu": request}), "strategic", sub="resize")
        note_used(api)


@scenario()
def a_deployment_waits_for_room(api: Recorder) -> None:
    limit(api, {"pods": "2"})
    api.quiet.create(DEPLOYMENTS, deployment("web", replicas=3))
    held = api.wait(
        DEPLOYMENTS, "web", lambda it: condition(it, "ReplicaFailure") and it["status"]["readyReplicas"] == 2
    )
    api.note("failure", condition(held, "ReplicaFailure"))
    [replica_set] = api.items(REPLICA_SETS)
    note_events(api, REPLICA_SETS, replica_set["metadata"]["name"], until=["SuccessfulCreate", "FailedCreate"])
    api.quiet.patch(QUOTAS, "room", {"spec": {"hard": {"pods": "3"}}})
    rolled_out(api, "web")
    done = api.wait(DEPLOYMENTS, "web", lambda it: not condition(it, "ReplicaFailure"))
    api.note("conditions", {each["reason"] for each in done["status"]["conditions"]})
    note_used(api)
