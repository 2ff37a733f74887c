"""The part of OpenShift's default policy that users and their service accounts meet."""

from functools import cache

from fakeapi.meta.objects import Obj
from fakeapi.resources.install import Bootstrap
from fakeapi.resources.openshift import shared_namespace

from .bindings import RBAC, binding, group_subject

READ = "get list watch"
WRITE = "create delete deletecollection get list patch update watch"
_CONSTRAINTS = (
    "anyuid hostaccess hostmount-anyuid hostnetwork hostnetwork-v2 nonroot nonroot-v2 privileged restricted "
    "restricted-v2"
)
IMAGES = "imagestreamimages imagestreammappings imagestreams imagestreamtags imagetags"


def core_rule(verbs: str, resources: str) -> Obj:
    return {"verbs": verbs.split(), "apiGroups": [""], "resources": resources.split()}


def rule(verbs: str, group: str, resources: str, *names: str) -> Obj:
    """It names the core group too, where these kinds once were and where `oc` still asks about them."""
    result = core_rule(verbs, resources) | {"apiGroups": ["", f"{group}.openshift.io"]}
    return result | {"resourceNames": list(names)} if names else result


def role(name: str, *rules: Obj, aggregate_to: str = "") -> Obj:
    metadata: Obj = {"name": name}
    if aggregate_to:
        metadata["labels"] = {f"{RBAC}/aggregate-to-{aggregate_to}": "true"}
    return {"kind": "ClusterRole", "apiVersion": f"{RBAC}/v1", "metadata": metadata, "rules": list(rules)}


def _aggregated() -> list[Obj]:
    """`view` is part of `edit`, and that of `admin`, so each lists only what it adds."""
    rules = {
        "view": (
            rule(READ, "apps", "deploymentconfigs deploymentconfigs/log deploymentconfigs/scale"),
            rule(READ, "apps", "deploymentconfigs/status"),
            rule(READ, "build", "buildconfigs buildconfigs/webhooks builds builds/log"),
            rule(READ, "image", f"{IMAGES} imagestreams/status"),
            rule("get", "image", "imagestreams/layers"),
            rule("view", "build", "jenkins"),
            rule("get", "project", "projects"),
            rule(READ, "quota", "appliedclusterresourcequotas"),
            rule(READ, "route", "routes routes/status"),
            rule(READ, "template", "processedtemplates templateinstances templates"),
        ),
        "edit": (
            rule(WRITE, "apps", "deploymentconfigs deploymentconfigs/scale"),
            rule("create", "apps", "deploymentconfigs/instantiate deploymentconfigs/rollback"),
            rule(WRITE, "build", "buildconfigs buildconfigs/webhooks builds"),
            rule("create", "build", "buildconfigs/instantiate buildconfigs/instantiatebinary builds/clone"),
            rule("update", "build", "builds/details"),
            rule("edit", "build", "jenkins"),
            rule(WRITE, "image", f"{IMAGES} imagestreams/secrets"),
            rule("create", "image", "imagestreamimports"),
            rule("update", "image", "imagestreams/layers"),
            rule(WRITE, "route", "routes"),
            rule("create", "route", "routes/custom-host"),
            rule(WRITE, "template", "processedtemplates templateinstances templates"),
        ),
        "admin": (
            rule("create", "authorization", "localresourceaccessreviews localsubjectaccessreviews"),
            rule("create", "authorization", "resourceaccessreviews subjectaccessreviews subjectrulesreviews"),
            rule(READ, "authorization", "rolebindingrestrictions"),
            rule(WRITE, "authorization", "rolebindings roles"),
            rule("delete patch update", "project", "projects"),
            rule("create", "security", "podsecuritypolicyreviews podsecuritypolicyselfsubjectreviews"),
            rule("create", "security", "podsecuritypolicysubjectreviews"),
            rule("update", "route", "routes/status"),
        ),
    }
    return [role(f"system:openshift:aggregate-to-{name}", *added, aggregate_to=name) for name, added in rules.items()]


def _of_service_accounts() -> list[Obj]:
    return [
        role(
            "system:deployer",
            core_rule("delete get list update watch", "replicationcontrollers"),
            core_rule("get update", "replicationcontrollers/scale"),
            core_rule("create get list watch", "pods"),
            core_rule("get", "pods/log"),
            core_rule("create list", "events"),
            rule("create update", "image", "imagestreamtags imagetags"),
        ),
        role(
            "system:image-builder",
            rule("get update", "image", "imagestreams/layers"),
            rule("create", "image", "imagestreams"),
            rule("update", "build", "builds/details"),
            rule("get", "build", "builds"),
            aggregate_to="edit",
        ),
        role("system:image-puller", rule("get", "image", "imagestreams/layers")),
    ]


def _of_everyone() -> list[Obj]:
    authenticated, viewer = group_subject("system:authenticated"), "shared-resource-viewer"
    shared = role(
        viewer,
        rule(READ, "template", "templates"),
        rule(READ, "image", "imagestreamimages imagestreams imagestreamtags imagetags"),
        rule("get", "image", "imagestreams/layers"),
        core_rule("get", "configmaps") | {"resourceNames": ["motd"]},
    )
    return [
        role(
            "basic-user",
            rule("get", "user", "users", "~"),
            rule("list", "project", "projectrequests"),
            rule("list watch", "project", "projects"),
            rule("create", "authorization", "selfsubjectrulesreviews"),
            rule("get list", "authorization", "clusterroles"),
            rule("delete", "oauth", "oauthaccesstokens oauthauthorizetokens"),
            rule("delete get list watch", "oauth", "useroauthaccesstokens"),
            core_rule("get list watch", "clusterroles") | {"apiGroups": [RBAC]},
            core_rule("get list", "storageclasses") | {"apiGroups": ["storage.k8s.io"]},
        ),
        binding("basic-users", "basic-user", authenticated),
        role("self-provisioner", rule("create", "project", "projectrequests")),
        binding("self-provisioners", "self-provisioner", group_subject("system:authenticated:oauth")),
        shared | {"kind": "Role", "metadata": {"name": viewer, "namespace": shared_namespace.NAME}},
        binding(f"{viewer}s", viewer, authenticated, namespace=shared_namespace.NAME, role_kind="Role"),
    ]


def constraint_role(name: str) -> Obj:
    return role(f"system:openshift:scc:{name}", rule("use", "security", "securitycontextconstraints", name))


@cache
def _policy() -> list[Obj]:
    return [*_aggregated(), *_of_service_accounts(), *_of_everyone(), *map(constraint_role, _CONSTRAINTS.split())]


DEFAULT_POLICY = Bootstrap(7, lambda settings: _policy(), ready_made=True)
