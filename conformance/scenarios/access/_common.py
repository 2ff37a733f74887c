"""Kinds and set-up that the scenarios about access share."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder
from conformance.harness.kinds import SERVICE_ACCOUNTS

GROUP = "rbac.authorization.k8s.io"
ROLES = Kind(f"{GROUP}/v1", "Role", "roles")
ROLE_BINDINGS = Kind(f"{GROUP}/v1", "RoleBinding", "rolebindings")
CLUSTER_ROLES = Kind(f"{GROUP}/v1", "ClusterRole", "clusterroles", namespaced=False)
CLUSTER_ROLE_BINDINGS = Kind(f"{GROUP}/v1", "ClusterRoleBinding", "clusterrolebindings", namespaced=False)
ACCESS_REVIEWS = Kind("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews", namespaced=False)
SELF_REVIEWS = Kind("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews", namespaced=False)


def rule(verbs: str, resources: str, group: str = "", names: str = "") -> Obj:
    named = {"resourceNames": names.split()} if names else {}
    return {"verbs": verbs.split(), "apiGroups": [group], "resources": resources.split(), **named}


def binding(name: str, role: str, user: str, kind: Kind = ROLE_BINDINGS) -> Obj:
    """`role` is such as `ClusterRole/view`."""
    role_kind, _, role_name = role.partition("/")
    return kind(name, roleRef={"kind": role_kind, "name": role_name}, subjects=[{"kind": "User", "name": user}])


def acting_as(user: str) -> dict[str, str]:
    return {"Impersonate-User": user}


def wait_until_allowed(api: Recorder, user: str, wanted: Obj) -> None:
    """The real authorizer reads from a cache. This waits until that allows what a rule grants."""
    about = {"verb": wanted["verbs"][0], "group": wanted["apiGroups"][0], "namespace": api.namespace}
    about["resource"], _, about["subresource"] = wanted["resources"][0].partition("/")
    about["name"] = wanted.get("resourceNames", [""])[0]
    review = ACCESS_REVIEWS(None, spec={"user": user, "resourceAttributes": about})
    api.wait_until(lambda: api.quiet.create(ACCESS_REVIEWS, review).body["status"]["allowed"], f"rights of {user}")


def grant(api: Recorder, user: str, *rules: Obj, name: str = "granted", everywhere: bool = False) -> None:
    roles, bindings = (CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS) if everywhere else (ROLES, ROLE_BINDINGS)
    name = api.unique(name) if everywhere else name
    api.quiet.create(roles, roles(name, rules=list(rules)))
    api.quiet.create(bindings, binding(name, f"{roles.kind}/{name}", user, bindings))
    wait_until_allowed(api, user, rules[0])


def token_of(api: Recorder, account: str = "default", **spec: object) -> str:
    token: str = api.quiet.create(SERVICE_ACCOUNTS, {"spec": spec}, account, sub="token").body["status"]["token"]
    return token
