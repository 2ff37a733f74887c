"""The part of OpenShift's default policy that users and their service accounts meet."""

from functools import cache

from fakeapi.meta.objects import Obj
from fakeapi.resources.install import Bootstrap
from fakeapi.resources.openshift import shared_namespace

from .bindings import RBAC, binding, group_subject

_READ = "get list watch"
_WRITE = "create delete deletecollection get list patch update watch"
_CONSTRAINTS = (
    "anyuid hostaccess hostmount-anyuid hostnetwork hostnetwork-v2 nonroot nonroot-v2 privileged restricted "
    "restricted-v2"
)
_IMAGES = "imagestreamimages imagestreammappings imagestreams imagestreamtags imagetags"


def _core(verbs: str, resources: str) -> Obj:
    return {"verbs": verbs.split(), "apiGroups": [""], "resources": resources.split()}


def _rule(verbs: str, group: str, resources: str, *names: str) -> Obj:
    """It names the core group too, where these kinds once were and where `oc` still asks about them."""
    rule = _core(verbs, resources) | {"apiGroups": ["", f"{group}.openshift.io"]}
    return rule | {"resourceNames": list(names)} if names else rule


def _role(name: str, *rules: Obj, aggregate_to: str = "") -> Obj:
    metadata: Obj = {"name": name}
    if aggregate_to:
        metadata["labels"] = {f"{RBAC}/aggregate-to-{aggregate_to}": "true"}
    return {"kind": "ClusterRole", "apiVersion": f"{RBAC}/v1", "metadata": metadata, "rules": list(rules)}


def _aggregated() -> list[Obj]:
    """`view` is part of `edit`, and that of `admin`, so each lists only what it adds."""
    rules = {
        "view": (
            _rule(_READ, "apps", "deploymentconfigs deploymentconfigs/log deploymentconfigs/scale"),
            _rule(_READ, "apps", "deploymentconfigs/status"),
            _rule(_READ, "build", "buildconfigs buildconfigs/webhooks builds builds/log"),
            _rule(_READ, "image", f"{_IMAGES} imagestreams/status"),
            _rule("get", "image", "imagestreams/layers"),
            _rule("get", "project", "projects"),
            _rule(_READ, "route", "routes routes/status"),
            _rule(_READ, "template", "processedtemplates templateinstances templates"),
        ),
        "edit": (
            _rule(_WRITE, "apps", "deploymentconfigs deploymentconfigs/scale"),
            _rule("create", "apps", "deploymentconfigs/instantiate deploymentconfigs/rollback"),
            _rule(_WRITE, "build", "buildconfigs buildconfigs/webhooks builds"),
            _rule("create", "build", "buildconfigs/instantiate buildconfigs/instantiatebinary builds/clone"),
            _rule("update", "build", "builds/details"),
            _rule(_WRITE, "image", f"{_IMAGES} imagestreams/secrets"),
            _rule("create", "image", "imagestreamimports"),
            _rule("update", "image", "imagestreams/layers"),
            _rule(_WRITE, "route", "routes"),
            _rule("create", "route", "routes/custom-host"),
            _rule(_WRITE, "template", "processedtemplates templateinstances templates"),
        ),
        "admin": (
            _rule("create", "authorization", "localresourceaccessreviews localsubjectaccessreviews"),
            _rule("create", "authorization", "resourceaccessreviews subjectaccessreviews subjectrulesreviews"),
            _rule("delete patch update", "project", "projects"),
            _rule("update", "route", "routes/status"),
        ),
    }
    return [_role(f"system:openshift:aggregate-to-{name}", *added, aggregate_to=name) for name, added in rules.items()]


def _of_service_accounts() -> list[Obj]:
    return [
        _role(
            "system:deployer",
            _core("delete get list update watch", "replicationcontrollers"),
            _core("get update", "replicationcontrollers/scale"),
            _core("create get list watch", "pods"),
            _core("get", "pods/log"),
            _core("create list", "events"),
            _rule("create update", "image", "imagestreamtags imagetags"),
        ),
        _role(
            "system:image-builder",
            _rule("get update", "image", "imagestreams/layers"),
            _rule("create", "image", "imagestreams"),
            _rule("update", "build", "builds/details"),
            _rule("get", "build", "builds"),
            aggregate_to="edit",
        ),
        _role("system:image-puller", _rule("get", "image", "imagestreams/layers")),
    ]


def _of_everyone() -> list[Obj]:
    authenticated, viewer = group_subject("system:authenticated"), "shared-resource-viewer"
    shared = _role(
        viewer,
        _rule(_READ, "template", "templates"),
        _rule(_READ, "image", "imagestreamimages imagestreams imagestreamtags imagetags"),
        _rule("get", "image", "imagestreams/layers"),
        _core("get", "configmaps") | {"resourceNames": ["motd"]},
    )
    return [
        _role(
            "basic-user",
            _rule("get", "user", "users", "~"),
            _rule("list", "project", "projectrequests"),
            _rule("list watch", "project", "projects"),
            _rule("create", "authorization", "selfsubjectrulesreviews"),
            _core("get list watch", "clusterroles") | {"apiGroups": [RBAC]},
            _core("get list", "storageclasses") | {"apiGroups": ["storage.k8s.io"]},
        ),
        binding("basic-users", "basic-user", authenticated),
        _role("self-provisioner", _rule("create", "project", "projectrequests")),
        binding("self-provisioners", "self-provisioner", group_subject("system:authenticated:oauth")),
        shared | {"kind": "Role", "metadata": {"name": viewer, "namespace": shared_namespace.NAME}},
        binding(f"{viewer}s", viewer, authenticated, namespace=shared_namespace.NAME, role_kind="Role"),
    ]


@cache
def _policy() -> list[Obj]:
    uses = [
        _role(f"system:openshift:scc:{name}", _rule("use", "security", "securitycontextconstraints", name))
        for name in _CONSTRAINTS.split()
    ]
    return [*_aggregated(), *_of_service_accounts(), *_of_everyone(), *uses]


DEFAULT_POLICY = Bootstrap(7, lambda settings: _policy(), ready_made=True)
