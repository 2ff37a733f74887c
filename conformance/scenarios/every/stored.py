"""The rules of the kinds that fakeapi checks and stores, but does not act on."""

from typing import Any

from conformance.harness import Kind, Obj, Recorder, scenario
from conformance.harness.kinds import NODES
from conformance.harness.manifests import merged
from conformance.samples import samples

COMPONENT_STATUSES = Kind("v1", "ComponentStatus", "componentstatuses", namespaced=False)


def _sample(api: Recorder, plural: str) -> tuple[Kind, Obj]:
    return next((kind, sample) for kind, sample in samples(api.unique).items() if kind.plural == plural)


def _try(api: Recorder, plural: str, *specs: Obj) -> None:
    """A dry run of the sample with each change to its spec."""
    kind, sample = _sample(api, plural)
    for spec in specs:
        api.create(kind, merged(sample, {"spec": spec}), query={"dryRun": "All"})


@scenario()
def signing_requests_are_checked(api: Recorder) -> None:
    signers = ("plain", "example/a", "Example.com/a", "example.com/A", "a.b/c/d", "kubernetes.io/legacy-unknown")
    _try(
        api,
        "certificatesigningrequests",
        *({"signerName": signer} for signer in signers),
        {"request": "YQ==", "usages": ["any", "flying", "any"], "expirationSeconds": 599},
        {"username": "someone", "groups": ["else"], "extra": {"a": ["b"]}},
    )


@scenario()
def a_decision_is_final(api: Recorder) -> None:
    kind, sample = _sample(api, "certificatesigningrequests")
    name = api.create(kind, sample).body["metadata"]["name"]
    approved, denied = ({"type": decision, "status": "True"} for decision in ("Approved", "Denied"))

    def write(sub: str, **status: Any) -> None:
        api.patch(kind, name, {"status": status}, sub=sub)

    write("status", conditions=[approved])
    write("approval", conditions=[approved, denied])
    write("approval", conditions=[approved | {"status": "False"}, {"type": "Other"}])
    api.kubectl("certificate", "approve", name)
    api.get(kind, name, sub="approval")
    write("approval", conditions=[denied])
    write("status", conditions=[approved | {"reason": "Changed"}, {"type": "Failed", "status": "True"}])
    write("status", certificate="YQ==")
    api.patch(kind, name, {"spec": {"signerName": "example.com/other"}})
    api.table(kind, name)


@scenario()
def approving_needs_a_right_on_the_signer(api: Recorder) -> None:
    kind, sample = _sample(api, "certificatesigningrequests")
    (roles, role), (bindings, binding) = _sample(api, "clusterroles"), _sample(api, "clusterrolebindings")
    name = api.quiet.create(kind, sample).body["metadata"]["name"]
    group = ["certificates.k8s.io"]
    rule = {"apiGroups": group, "resources": [f"{kind.plural}/approval"], "resourceNames": [name], "verbs": ["*"]}
    api.quiet.create(roles, role | {"rules": [rule]})
    api.quiet.create(bindings, binding)
    user, change = {"Impersonate-User": name}, {"status": {"conditions": [{"type": "Denied", "status": "True"}]}}

    def wait_for_right(verb: str, resource: str, target: str, sub: str = "") -> None:
        reviews, _ = _sample(api, "subjectaccessreviews")
        wanted = {"verb": verb, "group": group[0], "resource": resource, "subresource": sub, "name": target}
        review = reviews(None, spec={"user": name, "resourceAttributes": wanted})
        api.wait_until(lambda: api.quiet.create(reviews, review).body["status"]["allowed"], "the role")

    wait_for_right("patch", kind.plural, name, "approval")
    api.patch(kind, name, change, sub="approval", headers=user)
    right = {"apiGroups": group, "resources": ["signers"], "resourceNames": ["example.com/*"], "verbs": ["approve"]}
    api.quiet.replace(roles, role | {"rules": [rule, right]})
    wait_for_right("approve", "signers", "example.com/*")
    api.patch(kind, name, change, sub="approval", headers=user)


@scenario()
def flow_control_is_checked(api: Recorder) -> None:
    for account in ({}, {"name": "A", "namespace": "a.b"}, {"name": "*", "namespace": "a"}):
        _try(api, "flowschemas", {"rules": [{"subjects": [{"kind": "ServiceAccount", "serviceAccount": account}]}]})
    subjects = [{"kind": "Robot"}, {"kind": "User"}, {"kind": "Group", "group": {"name": "a"}, "user": {"name": "a"}}]
    everything = {"verbs": ["*"], "nonResourceURLs": ["*"]}
    crowded = {"verbs": ["fly"], "apiGroups": ["*", "a"], "resources": ["*", "a"], "namespaces": ["*", "a"]}
    _try(
        api,
        "flowschemas",
        *({"matchingPrecedence": precedence} for precedence in (-1, 1, 10001)),
        {"distinguisherMethod": {"type": "ByColour"}, "priorityLevelConfiguration": {"name": "A"}},
        {"rules": [{}, {"subjects": subjects, "resourceRules": [{}, crowded], "nonResourceRules": [{}]}]},
        {"rules": [{"subjects": [{"kind": "User", "user": {}}], "nonResourceRules": [everything]}]},
    )
    urls = ["", "a", "/", "/a b", "/a//b", "/a*", "/*/a", "/*/*", "/*", "/a/*"]
    placed = {"verbs": ["get"], "apiGroups": [""], "resources": ["a"], "namespaces": ["a", "A", ""]}
    rules = {"resourceRules": [placed], "nonResourceRules": [{"verbs": ["get"], "nonResourceURLs": urls}]}
    _try(api, "flowschemas", {"rules": [{"subjects": [{"kind": "User", "user": {"name": "a"}}], **rules}]})
    _try(
        api,
        "prioritylevelconfigurations",
        {"type": "Exempt"},
        {"limited": None, "exempt": {}},
        {"limited": {"nominalConcurrencyShares": -1, "lendablePercent": 101, "borrowingLimitPercent": -1}},
        {"limited": {"nominalConcurrencyShares": None, "limitResponse": {"queuing": {"queues": None}}}},
        *(
            {"limited": {"limitResponse": response}}
            for response in ({"type": "Reject"}, {"type": "Drop"}, {"queuing": None})
        ),
        {"limited": {"limitResponse": {"queuing": {"queues": 2, "queueLengthLimit": -1}}}},
        *(
            {"limited": {"limitResponse": {"queuing": {"queues": queues, "handSize": hand}}}}
            for queues, hand in ((64, 10), (64, 11), (10_000_000, 1), (10_000_001, 1), (-1, -1), (-1, 1))
        ),
    )
    for plural in ("flowschemas", "prioritylevelconfigurations"):
        for name in ("exempt", "catch-all"):
            api.note(f"{plural}/{name}", api.wait(_sample(api, plural)[0], name)["spec"])


@scenario()
def a_service_range_only_grows(api: Recorder) -> None:
    kind, sample = _sample(api, "servicecidrs")
    name, (first,) = api.quiet.create(kind, sample).body["metadata"]["name"], sample["spec"]["cidrs"]
    for cidrs in (["a"], ["a", "a"], [first, first]):
        change = {"metadata": {"generateName": "A_"}, "spec": {"cidrs": cidrs}}
        api.patch(kind, name, change, query={"dryRun": "All"})


@scenario()
def an_update_to_an_event_may_bring_any_name_prefix(api: Recorder) -> None:
    for kind, sample in samples(api.unique).items():
        if kind.kind == "Event":
            api.quiet.create(kind, sample)
            api.patch(kind, sample["metadata"]["name"], {"metadata": {"generateName": "A_"}})
            api.quiet.delete(kind, sample["metadata"]["name"])


@scenario()
def a_node_reports_no_config(api: Recorder) -> None:
    """Dynamic kubelet configuration is gone."""
    change = {"status": {"config": {"error": "a"}}}
    reply = api.quiet.patch(NODES, "node-1", change, sub="status", query={"dryRun": "All"})
    api.note("config", reply.body["status"].get("config"))


@scenario()
def devices_are_checked(api: Recorder) -> None:
    wish = {"deviceClassName": "a"}
    wishes: list[Obj] = [
        {},
        wish | {"count": -1},
        wish | {"allocationMode": "All", "count": 2},
        wish | {"allocationMode": "Some"},
    ]
    wishes += [wish | {"adminAccess": True}, wish | {"tolerations": [{"key": "a"}], "selectors": [{}]}]
    configs = [{}, {"opaque": {"driver": "a"}}, {"opaque": {"driver": "a", "parameters": [1]}}]
    _try(api, "deviceclasses", {"selectors": [{}], "config": configs}, {"extendedResourceName": "example.com/gpu"})
    _try(
        api,
        "resourceclaims",
        *({"devices": {"requests": [{"name": "gpu", "exactly": each}]}} for each in wishes),
        {"devices": {"requests": [{"name": "gpu"}, {"name": "gpu", "exactly": wish, "firstAvailable": [wish]}]}},
        {"devices": {"constraints": [{"requests": ["link/fast", "other"]}, {"matchAttribute": "model"}]}},
    )
    _try(
        api,
        "resourceslices",
        {"allNodes": True, "pool": {"name": "a/B", "generation": -1}},
        {"devices": [{"name": "A", "attributes": {"a": {}}}, {"name": "A"}]},
        {"devices": [{"name": "a", "taints": [{"key": "a", "effect": "NoSchedule"}], "bindsToNode": True}]},
    )


@scenario()
def api_services_are_checked(api: Recorder) -> None:
    insecure = {"insecureSkipTLSVerify": True, "caBundle": "YWJjZA=="}
    _try(
        api,
        "apiservices",
        insecure,
        insecure | {"service": {"port": 0}},
        {"service": {"namespace": "nowhere", "name": "nobody"}},
        {"group": "A", "groupPriorityMinimum": 20001, "versionPriority": 1001},
    )


@scenario()
def components_report_their_health(api: Recorder) -> None:
    """Only etcd is compared in full: the real side's other components do not listen on their usual ports."""
    api.get(COMPONENT_STATUSES, "etcd-0")
    api.get(COMPONENT_STATUSES, "nothing")
    api.table(COMPONENT_STATUSES, "etcd-0")
    api.list(COMPONENT_STATUSES, fields="metadata.name=etcd-0")
    api.list(COMPONENT_STATUSES, fields="spec.nothing=1")
    api.note("names", {each["metadata"]["name"] for each in api.items(COMPONENT_STATUSES)})
