"""The four kinds of RBAC, the default ones, and aggregation."""

from conformance.harness import Recorder, scenario

from ._common import (
    CLUSTER_ROLE_BINDINGS,
    CLUSTER_ROLES,
    GROUP,
    ROLE_BINDINGS,
    ROLES,
    binding,
    rule,
    wait_until_allowed,
)

DEFAULTS = "kubernetes.io/bootstrapping=rbac-defaults"


@scenario()
def life_of_a_role(api: Recorder) -> None:
    api.create(ROLES, ROLES("Pod:Reader", rules=[rule("get list", "pods")]))
    api.create(ROLES, ROLES("empty", rules=[]))
    api.get(ROLES, "empty")
    api.replace(ROLES, ROLES("made-by-put"))
    api.patch(ROLES, "Pod:Reader", {"rules": [rule("*", "*", "*")]})
    api.table(ROLES)
    api.delete(ROLES, "Pod:Reader")


@scenario()
def invalid_roles(api: Recorder) -> None:
    url = {"verbs": ["get"], "nonResourceURLs": ["/healthz"]}
    for rules in ([{}], [{"verbs": ["get"], "resources": ["pods"]}], [url], [url | {"resourceNames": ["a"]}]):
        api.create(ROLES, ROLES("bad", rules=rules))
    api.create(ROLES, ROLES("a%b"))
    bad_term = {"matchExpressions": [{"key": "a", "operator": "Near"}]}
    for selectors in ([], [bad_term], [{"matchLabels": {"a b": "c"}}]):
        api.create(CLUSTER_ROLES, CLUSTER_ROLES("bad", aggregationRule={"clusterRoleSelectors": selectors}))


@scenario()
def life_of_a_binding(api: Recorder) -> None:
    subjects = [
        {"kind": "User", "name": "Dana Scully"},
        {"kind": "Group", "name": "ops"},
        {"kind": "ServiceAccount", "name": "near"},
        {"kind": "ServiceAccount", "name": "far", "namespace": "elsewhere"},
    ]
    api.create(ROLE_BINDINGS, binding("all", "Role/missing", "x") | {"subjects": subjects})
    api.table(ROLE_BINDINGS)
    api.patch(ROLE_BINDINGS, "all", {"roleRef": {"name": "other"}})
    api.patch(ROLE_BINDINGS, "all", {"subjects": None})
    api.table(CLUSTER_ROLE_BINDINGS, "system:public-info-viewer")


@scenario()
def invalid_bindings(api: Recorder) -> None:
    subjects = [
        {},
        {"kind": "Robot", "name": "r"},
        {"kind": "User", "name": "u", "apiGroup": "v1"},
        {"kind": "ServiceAccount", "name": "Not_A_Name", "apiGroup": GROUP},
    ]
    for kind in (ROLE_BINDINGS, CLUSTER_ROLE_BINDINGS):
        api.create(kind, kind("bad"))
        api.create(kind, kind("bad", roleRef={"apiGroup": "x", "kind": "Role", "name": "a/b"}, subjects=subjects))


@scenario()
def default_policy(api: Recorder) -> None:
    for kind in (CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS, ROLES, ROLE_BINDINGS):
        for obj in api.items(kind, namespace=None, labels=DEFAULTS):
            # Other scenarios may aggregate their own rules into the real cluster's roles.
            if not obj["metadata"]["name"].startswith("system:controller:"):
                api.note(kind.plural, obj | {"rules": None} if "aggregationRule" in obj else obj)


@scenario()
def aggregation(api: Recorder) -> None:
    whole, label = api.unique("whole"), {"example.com/part-of": api.namespace}
    parts = {"b": [rule("get", "pods"), rule("get", "services")], "a": [rule("list", "nodes"), rule("get", "pods")]}
    for name, rules in parts.items():
        api.quiet.create(CLUSTER_ROLES, CLUSTER_ROLES(api.unique(name), metadata={"labels": label}, rules=rules))
    aggregating = {"clusterRoleSelectors": [{"matchLabels": label}]}
    api.create(CLUSTER_ROLES, CLUSTER_ROLES(whole, aggregationRule=aggregating, rules=[rule("*", "secrets")]))
    api.note("both", api.wait(CLUSTER_ROLES, whole, lambda role: len(role["rules"]) == 3))
    api.quiet.patch(CLUSTER_ROLES, api.unique("a"), {"metadata": {"labels": None}})
    api.note("one", api.wait(CLUSTER_ROLES, whole, lambda role: len(role["rules"]) == 2))
    api.quiet.delete(CLUSTER_ROLES, api.unique("b"))
    api.note("none", api.wait(CLUSTER_ROLES, whole, lambda role: not role["rules"]))


@scenario()
def with_kubectl(api: Recorder) -> None:
    api.kubectl("create", "role", "reader", "--verb=get,list", "--resource=pods,deployments.apps", "-o=json")
    api.kubectl("create", "rolebinding", "reader", "--role=reader", "--user=dana", "-o=json")
    wider = ROLES("reader", metadata={"namespace": api.namespace}, rules=[rule("watch", "pods")])
    api.kubectl("auth", "reconcile", "-f-", stdin=wider)
    wait_until_allowed(api, "dana", rule("watch", "pods"))
    api.kubectl("auth", "can-i", "delete", "pods", "--as=dana")
    api.kubectl("auth", "can-i", "--list", "--as=dana")
    api.kubectl("auth", "whoami", "--as=dana", "--as-group=b", "--as-group=a")
