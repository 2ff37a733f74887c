"""What RBAC allows and refuses."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, NAMESPACES, NODES, PODS, SECRETS

from ._common import (
    CLUSTER_ROLES,
    GROUP,
    ROLE_BINDINGS,
    ROLES,
    SELF_REVIEWS,
    acting_as,
    binding,
    grant,
    rule,
    wait_until_allowed,
)

DANA = acting_as("dana")


@scenario()
def strangers(api: Recorder) -> None:
    api.list(PODS, token="wrong")
    api.request("GET", "/healthz", token="wrong")
    api.list(PODS, token=None)
    api.create(SELF_REVIEWS, {}, token=None)
    for path in ("/", "/api", "/healthz", "/healthz/ping", "/openid/v1/jwks", "/a%3Cb"):
        api.request("GET", path, token=None)
    api.request("POST", "/healthz", {}, token=None)
    api.note("HEAD", [(reply := api.request("HEAD", "/", token=None)).code, reply.headers.get_content_type()])
    api.request("GET", "/metrics", headers=DANA)
    api.request("GET", "/apis/authentication.k8s.io/v1", headers=DANA)
    api.request("GET", "/apis/authorization.k8s.io/v1", headers=DANA)


@scenario()
def refusals(api: Recorder) -> None:
    grant(api, "dana", rule("list", "configmaps"), rule("get", "pods"), rule("get", "*/scale", "apps"))
    api.list(CONFIG_MAPS, headers=DANA, labels="a=b")
    api.list(CONFIG_MAPS, headers=DANA, namespace=None)
    api.list(CONFIG_MAPS, headers=DANA, namespace="default")
    api.list(CONFIG_MAPS, headers=DANA, query={"watch": True})
    api.create(CONFIG_MAPS, CONFIG_MAPS("a"), headers=DANA)
    api.delete_collection(CONFIG_MAPS, headers=DANA)
    for sub in ("", "log"):
        api.get(PODS, "web", sub=sub, headers=DANA)
    for sub in ("", "scale"):
        api.get(DEPLOYMENTS, "web", sub=sub, headers=DANA)
    api.get(NODES, "node-1", headers=DANA)
    api.get(NAMESPACES, api.namespace, headers=DANA)
    api.request("GET", "/apis/nowhere.example.com/v1/things", headers=DANA)


@scenario()
def resource_names(api: Recorder) -> None:
    grant(api, "dana", rule("get list create", "configmaps", names="mine"))
    for name in ("mine", "theirs"):
        api.quiet.create(CONFIG_MAPS, CONFIG_MAPS(name))
        api.get(CONFIG_MAPS, name, headers=DANA)
        api.list(CONFIG_MAPS, fields=f"metadata.name={name}", headers=DANA)
    for fields in ("", "metadata.name!=theirs", "nonsense"):
        api.list(CONFIG_MAPS, fields=fields, headers=DANA)
    api.create(CONFIG_MAPS, CONFIG_MAPS("mine"), headers=DANA)


@scenario()
def creating_by_apply_or_update_needs_create(api: Recorder) -> None:
    grant(api, "dana", rule("patch", "configmaps"), rule("update", "roles", GROUP))
    api.apply(CONFIG_MAPS, CONFIG_MAPS("new"), "dana", headers=DANA)
    api.replace(ROLES, ROLES("new"), headers=DANA)
    grant(api, "dana", rule("create", "configmaps"), name="more")
    api.apply(CONFIG_MAPS, CONFIG_MAPS("new", data={"a": "b"}), "dana", headers=DANA)


@scenario()
def view_and_a_missing_role(api: Recorder) -> None:
    api.quiet.create(ROLE_BINDINGS, binding("dangling", "Role/gone", "dana"))
    api.quiet.create(ROLE_BINDINGS, binding("view", "ClusterRole/view", "dana"))
    wait_until_allowed(api, "dana", rule("list", "pods"))
    api.list(PODS, headers=DANA)
    api.get(NAMESPACES, api.namespace, headers=DANA)
    api.list(SECRETS, headers=DANA)


@scenario()
def roles_cannot_escalate(api: Recorder) -> None:
    grant(api, "dana", rule("create patch", "roles", GROUP), rule("get", "pods"), rule("get", "secrets", names="a"))
    api.create(ROLES, ROLES("held", rules=[rule("get", "pods", names="x")]), headers=DANA)
    greedy = [rule("list get delete", "pods secrets"), rule("get", "secrets", names="a b"), rule("*", "*", "apps")]
    api.create(ROLES, ROLES("greedy", rules=greedy), headers=DANA)
    api.quiet.create(ROLES, ROLES("greedy", rules=greedy))
    for meta in ({"labels": {"a": "b"}}, {"finalizers": ["example.com/x"]}, {"finalizers": None}):
        api.patch(ROLES, "greedy", {"metadata": meta}, headers=DANA)
    grant(api, "dana", rule("escalate", "roles", GROUP, "held other"), name="escalator")
    api.patch(ROLES, "held", {"rules": greedy}, headers=DANA)
    api.create(ROLES, ROLES("other", rules=greedy), headers=DANA)


@scenario()
def cluster_roles_cannot_escalate(api: Recorder) -> None:
    user = api.unique("user")
    grant(api, user, rule("create", "clusterroles", GROUP), everywhere=True)
    urls = [{"verbs": ["get", "post"], "nonResourceURLs": ["/api/v1", "/metrics"]}]
    api.create(CLUSTER_ROLES, CLUSTER_ROLES(api.unique("urls"), rules=urls), headers=acting_as(user))
    everything = CLUSTER_ROLES(api.unique("all"), aggregationRule={"clusterRoleSelectors": [{}]})
    api.create(CLUSTER_ROLES, everything, headers=acting_as(user))


@scenario()
def bindings_cannot_escalate(api: Recorder) -> None:
    grant(api, "dana", rule("create", "rolebindings", GROUP), rule("bind", "clusterroles", GROUP, "view"))
    roles = "Role/granted", "ClusterRole/view", "ClusterRole/cluster-admin", "Role/gone", "ClusterRole/gone", "Pod/a"
    for number, role in enumerate(roles):
        api.create(ROLE_BINDINGS, binding(f"try-{number}", role, "fox"), headers=DANA)


@scenario()
def impersonation(api: Recorder) -> None:
    account = f"system:serviceaccount:{api.namespace}:robot"
    everything = {"Impersonate-Group": "ops", "Impersonate-Uid": "7", "Impersonate-Extra-Example.com%2fScope": "read"}
    for headers in (
        DANA | everything,
        acting_as(account),
        acting_as(account) | {"Impersonate-Group": "ops"},
        acting_as("system:serviceaccount:Not_Valid:robot"),
        acting_as("system:anonymous"),
        DANA | {"Impersonate-Group": "system:unauthenticated"},
        everything,
    ):
        api.create(SELF_REVIEWS, {}, headers=headers)
    api.create(SELF_REVIEWS, {}, headers=DANA, token=None)
