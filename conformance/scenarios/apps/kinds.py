"""What the API server does with the three kinds: defaults, validation, warnings, tables and subresources."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import DEPLOYMENTS, REPLICA_SETS, REPLICATION_CONTROLLERS
from conformance.harness.manifests import deployment, merged, template, workload_spec
from conformance.harness.rollouts import rolled_out

DRY = {"dryRun": "All"}
BAD_SPECS: list[Obj] = [
    {"replicas": -1, "minReadySeconds": -1},
    {"selector": None},
    {"template": None},
    {"template": {"metadata": None}},
    {"template": {"metadata": {"labels": {"app": "other"}, "annotations": {"a b": "c"}}}},
    {"template": {"spec": {"restartPolicy": "Never", "activeDeadlineSeconds": 3}}},
    {"template": {"spec": {"containers": []}}},
]
BAD_SELECTORS: list[Obj] = [
    {"matchLabels": None},
    {"matchLabels": {"app": "a b"}},
    {"matchExpressions": [{"operator": "Near", "key": "app"}]},
    {"matchExpressions": [{"key": "app", "operator": "In"}]},
    {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["web"]}]},
]
BAD_STATUSES: list[Obj] = [
    {"replicas": -1, "observedGeneration": -1},
    {"replicas": 1, "readyReplicas": 2, "availableReplicas": 3},
]


def manifest(kind: Kind, name: str = "web", **spec: object) -> Obj:
    if kind == REPLICATION_CONTROLLERS:
        return kind(name, spec={"template": template("web"), **spec})
    return kind(name, spec=workload_spec("web") | spec)


def check_creation(api: Recorder, kind: Kind, specs: list[Obj]) -> None:
    api.create(kind, manifest(kind) | {"status": {"replicas": 7}}, query=DRY)
    api.create(kind, manifest(kind, "dotted.name"), query=DRY)
    api.create(kind, kind("bare"), query=DRY)
    for spec in specs:
        api.create(kind, merged(manifest(kind), {"spec": spec}), query=DRY)


def check_at_rest(api: Recorder, kind: Kind, statuses: list[Obj]) -> None:
    api.quiet.create(kind, manifest(kind, replicas=2))
    rolled_out(api, "web", kind)
    api.table(kind, query={"includeObject": "None"})
    scale = api.get(kind, "web", sub="scale").body
    api.replace(kind, scale | {"spec": {"replicas": -1}}, sub="scale")
    api.replace(kind, scale | {"spec": {"replicas": 0}}, sub="scale", query=DRY)
    for count in (0, 2):
        api.list(kind, fields=f"status.replicas={count}")
    for status in statuses:
        api.patch(kind, "web", {"status": status}, sub="status")


@scenario()
def replication_controller_is_defaulted_and_validated(api: Recorder) -> None:
    check_creation(api, REPLICATION_CONTROLLERS, [*BAD_SPECS, {"selector": {"app": "a b"}}])


@scenario()
def replica_set_is_defaulted_and_validated(api: Recorder) -> None:
    check_creation(api, REPLICA_SETS, [*BAD_SPECS, *({"selector": each} for each in BAD_SELECTORS)])


@scenario()
def deployment_is_defaulted_and_validated(api: Recorder) -> None:
    limits = [(0, "0%"), ("x", "101%"), (-1, "-1%"), ("200%", "100%"), ("5", None), ("0%", "00%")]
    strategies = [
        {"type": "Sideways"},
        {"type": "Sideways", "rollingUpdate": {"maxSurge": "1%"}},
        {"type": "Recreate"},
        {"type": "Recreate", "rollingUpdate": {}},
        *({"rollingUpdate": {"maxSurge": surge, "maxUnavailable": down}} for surge, down in limits),
    ]
    specs = [
        *BAD_SPECS,
        *({"selector": each} for each in BAD_SELECTORS),
        *({"strategy": each} for each in strategies),
        {"revisionHistoryLimit": -1, "progressDeadlineSeconds": -1},
        {"minReadySeconds": 600},
    ]
    check_creation(api, DEPLOYMENTS, specs)


@scenario()
def replication_controller_at_rest(api: Recorder) -> None:
    check_at_rest(api, REPLICATION_CONTROLLERS, BAD_STATUSES)
    moved = {"selector": {"app": "other"}, "template": template("other")}
    api.patch(REPLICATION_CONTROLLERS, "web", {"spec": moved}, query=DRY)


@scenario()
def replica_set_at_rest(api: Recorder) -> None:
    check_at_rest(api, REPLICA_SETS, BAD_STATUSES)
    api.patch(REPLICA_SETS, "web", {"spec": workload_spec("other")})


@scenario()
def deployment_at_rest(api: Recorder) -> None:
    check_at_rest(api, DEPLOYMENTS, [*BAD_STATUSES, {"collisionCount": -1, "unavailableReplicas": -1}])
    api.patch(DEPLOYMENTS, "web", {"spec": workload_spec("other")})
    api.get(DEPLOYMENTS, "web")
    api.list(REPLICA_SETS)


@scenario()
def annotations_make_a_generation_and_labels_do_not(api: Recorder) -> None:
    api.quiet.create(DEPLOYMENTS, deployment("web", replicas=0))
    for part in ("labels", "annotations"):
        rolled_out(api, "web")
        patched = api.quiet.patch(DEPLOYMENTS, "web", {"metadata": {part: {"a": "b"}}}).body
        api.note(part, patched["metadata"]["generation"])
