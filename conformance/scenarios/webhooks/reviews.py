"""Which webhooks are called, and what they are sent."""

from conformance.harness import Kind, Obj, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS, SERVICE_ACCOUNTS, SERVICES
from conformance.harness.manifests import config_map, deployment, parked_pod
from conformance.harness.webhook import allow, patched

from ._setup import MUTATING, VALIDATING, declared, hook, note_last_review, note_reviews, rule, serving

HPAS = Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
DRY = {"dryRun": "All"}


@scenario()
def a_create_is_reviewed(api: Recorder) -> None:
    with serving(api) as server:
        older = hook(api, server, "older", admissionReviewVersions=["v9", "v1beta1", "v1"])
        with declared(api, MUTATING, hook(api, server), older), declared(api, VALIDATING, hook(api, server, "last")):
            api.create(CONFIG_MAPS, config_map("plain", a="b"))
            options = DRY | {"fieldManager": "me", "fieldValidation": "Strict"}
            api.create(CONFIG_MAPS, CONFIG_MAPS(None, metadata={"generateName": "made-"}), query=options)
            api.apply(CONFIG_MAPS, config_map("applied", a="b"), "me")
        note_reviews(api, server)


@scenario()
def updates_and_deletes_are_reviewed(api: Recorder) -> None:
    for kind in (MUTATING, VALIDATING):
        with serving(api) as server, declared(api, kind, hook(api, server)):
            first = api.create(CONFIG_MAPS, config_map("a", a="b")).body
            api.replace(CONFIG_MAPS, first | {"data": {"a": "c"}})
            note_last_review(api, server)
            api.patch(CONFIG_MAPS, "a", {"data": {"a": "d"}}, query={"fieldManager": "me"})
            note_last_review(api, server)
            options = {"propagationPolicy": "Background", "preconditions": {"uid": first["metadata"]["uid"]}}
            api.delete(CONFIG_MAPS, "a", options)
            note_last_review(api, server)
            api.create(CONFIG_MAPS, CONFIG_MAPS("b", metadata={"labels": {"old": "yes"}}))
            api.quiet.delete_collection(CONFIG_MAPS, labels="old")
            note_last_review(api, server)


@scenario()
def rules_and_selectors_choose_the_webhooks(api: Recorder) -> None:
    chosen: dict[str, Obj] = {
        "updates": {"rules": [rule("services", operations=["UPDATE"])]},
        "all": {"rules": [rule("services/*")]},
        "status": {"rules": [rule("*/status")]},
        "group": {"rules": [rule("services", group="apps")]},
        "version": {"rules": [rule("services", version="v2")]},
        "labelled": {"rules": [rule("services")], "objectSelector": {"matchLabels": {"tier": "web"}}},
        "elsewhere": {
            "rules": [rule("services")],
            "namespaceSelector": {"matchExpressions": [{"key": "absent", "operator": "Exists"}]},
        },
    }
    with serving(api) as server, declared(api, VALIDATING, *(hook(api, server, n, **f) for n, f in chosen.items())):

        def note_called(label: str) -> None:
            api.note(label, set(server.paths))
            server.paths.clear()
            # A real server begins a patch from its cache, so that must catch up first.
            version = api.quiet.get(SERVICES, "web").body["metadata"]["resourceVersion"]
            api.quiet.get(SERVICES, "web", query={"resourceVersion": version})

        api.quiet.create(SERVICES, SERVICES("web", spec={"type": "ExternalName", "externalName": "example.com"}))
        note_called("create")
        for tier in ("web", "db", "cache"):
            api.quiet.patch(SERVICES, "web", {"metadata": {"labels": {"tier": tier}}})
            note_called(f"to {tier}")
        api.quiet.patch(SERVICES, "web", {"status": {}}, sub="status")
        note_called("status")
        api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("other"))
        note_called("another kind")


@scenario()
def an_equivalent_version_is_converted(api: Recorder) -> None:
    rules = [rule(HPAS.plural, operations=["CREATE"], group="autoscaling", version="v1")]
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "web", "apiVersion": "apps/v1"}, "maxReplicas": 3}
    answer = patched({"op": "replace", "path": "/spec/targetCPUUtilizationPercentage", "value": 55})
    with serving(api, lambda request: answer) as server:
        exact = hook(api, server, "exact", rules=rules, matchPolicy="Exact")
        with declared(api, MUTATING, hook(api, server, rules=rules), exact):
            api.create(HPAS, HPAS("web", spec=spec), query=DRY)
        note_reviews(api, server)


@scenario()
def a_scale_is_reviewed_as_a_scale(api: Recorder) -> None:
    rules = [rule("deployments/scale", group="apps")]
    paused = deployment("web")
    paused["spec"] |= {"paused": True, "replicas": 1}
    api.quiet.create(DEPLOYMENTS, paused)
    api.wait(DEPLOYMENTS, "web", lambda found: found["status"]["observedGeneration"] and found["status"]["conditions"])
    capped = patched({"op": "replace", "path": "/spec/replicas", "value": 2})
    with (
        serving(api, lambda request: capped) as capping,
        serving(api) as server,
        declared(api, MUTATING, hook(api, capping, rules=rules)),
        declared(api, VALIDATING, hook(api, server, rules=rules)),
    ):
        scale = api.quiet.patch(DEPLOYMENTS, "web", {"spec": {"replicas": 9}}, sub="scale").body
        api.note("scaled to", [scale["spec"], api.quiet.get(DEPLOYMENTS, "web").body["spec"]["replicas"]])
        note_last_review(api, server)


@scenario()
def a_binding_is_reviewed(api: Recorder) -> None:
    api.quiet.create(PODS, parked_pod("web"))
    binding = {"apiVersion": "v1", "kind": "Binding", "metadata": {"name": "web"}, "target": {"name": "node-1"}}
    with (
        serving(api, lambda request: {"allowed": False}) as server,
        declared(api, VALIDATING, hook(api, server, rules=[rule("pods/binding")])),
    ):
        api.create(PODS, binding, "web", sub="binding")
        note_reviews(api, server)


@scenario()
def the_delete_of_a_pod_is_reviewed_with_its_grace_period(api: Recorder) -> None:
    with (
        serving(api) as server,
        declared(api, VALIDATING, hook(api, server, rules=[rule("pods", operations=["DELETE"])])),
    ):
        api.quiet.create(PODS, parked_pod("web"))
        api.quiet.delete(PODS, "web", query=DRY)
        api.note("options", server.requests[0]["options"])


@scenario()
def match_conditions_choose_the_webhooks(api: Recorder) -> None:
    def conditions(*expressions: str) -> list[Obj]:
        return [{"name": f"c{index}", "expression": text} for index, text in enumerate(expressions)]

    with serving(api, allow) as server:
        named = conditions("object.metadata.name.startsWith('a')", "request.operation == 'CREATE' && oldObject == null")
        broken = conditions("object.data.missing == 'x'", "request.name == 'c'")
        webhooks = [
            hook(api, server, "named", matchConditions=named),
            hook(api, server, "lenient", matchConditions=broken[:1], failurePolicy="Ignore"),
            hook(api, server, "strict", matchConditions=broken),
        ]
        with declared(api, VALIDATING, *webhooks):
            for name in "abc":
                api.create(CONFIG_MAPS, config_map(name, k="v"))
        api.note("called", server.paths)
