"""The stock roles and bindings, beyond those of every cluster that serves OpenShift.

Their names and rights are those of pkg/bootstrappolicy in openshift/openshift-apiserver.
"""

from functools import cache

from fakeapi.meta.objects import Obj
from fakeapi.resources.openshift.authorization.bindings import RBAC, binding, group_subject, user_subject
from fakeapi.resources.openshift.authorization.policy import IMAGES, READ, WRITE, constraint_role, role, rule
from fakeapi.resources.openshift.authorization.policy import core_rule as core
from fakeapi.resources.openshift.security.enforcement.matching import FOR_EVERYONE

_EVERYONE = group_subject("system:authenticated")
_STRATEGIES = {
    "source": "source",
    "docker": "docker optimizeddocker",
    "jenkinspipeline": "jenkinspipeline",
    "custom": "custom",
}
_READABLE = {
    "": "componentstatuses nodes nodes/status persistentvolumes persistentvolumes/status podtemplates",
    "admissionregistration.k8s.io": "mutatingwebhookconfigurations validatingwebhookconfigurations",
    "apiextensions.k8s.io": "customresourcedefinitions customresourcedefinitions/status",
    "apiregistration.k8s.io": "apiservices apiservices/status",
    "certificates.k8s.io": "certificatesigningrequests",
    "coordination.k8s.io": "leases",
    "events.k8s.io": "events",
    "metrics.k8s.io": "nodes pods",
    "networking.k8s.io": "ingressclasses",
    "node.k8s.io": "runtimeclasses",
    RBAC: "clusterrolebindings clusterroles rolebindings roles",
    "scheduling.k8s.io": "priorityclasses",
    "storage.k8s.io": "csidrivers csinodes storageclasses volumeattachments",
    "authorization.openshift.io": "clusterrolebindings clusterroles rolebindingrestrictions rolebindings roles",
    "config.openshift.io": "*",
    "image.openshift.io": "images imagesignatures",
    "project.openshift.io": "projectrequests projects",
    "quota.openshift.io": "clusterresourcequotas",
    "security.openshift.io": "securitycontextconstraints",
    "template.openshift.io": "brokertemplateinstances",
    "user.openshift.io": "groups identities users",
}


def _in_group(verbs: str, group: str, resources: str) -> Obj:
    return core(verbs, resources) | {"apiGroups": [group]}


def _cluster_reader() -> list[Obj]:
    selectors = [{"matchLabels": {f"{RBAC}/aggregate-to-{name}": "true"}} for name in ("cluster-reader", "view")]
    own = role(
        "system:openshift:aggregate-to-cluster-reader",
        *(_in_group(READ, group, resources) for group, resources in _READABLE.items()),
        rule("create", "authorization", "localresourceaccessreviews localsubjectaccessreviews resourceaccessreviews"),
        rule("create", "authorization", "subjectaccessreviews subjectrulesreviews"),
        _in_group("create", "authorization.k8s.io", "localsubjectaccessreviews subjectaccessreviews"),
        _in_group("create", "authentication.k8s.io", "tokenreviews"),
        rule("create", "security", "podsecuritypolicyreviews podsecuritypolicysubjectreviews"),
        {"verbs": ["get"], "nonResourceURLs": ["*"]},
        aggregate_to="cluster-reader",
    )
    return [
        own,
        role("cluster-reader") | {"rules": None, "aggregationRule": {"clusterRoleSelectors": selectors}},
        binding("cluster-readers", "cluster-reader", group_subject("system:cluster-readers")),
    ]


def _of_the_registry() -> list[Obj]:
    viewer = [
        rule(READ, "image", IMAGES),
        rule("get", "image", "imagestreams/layers"),
        core("get", "namespaces"),
        rule("get", "project", "projects"),
    ]
    editor = [
        *viewer,
        core(WRITE, "secrets serviceaccounts"),
        rule(WRITE, "image", f"{IMAGES} imagestreams/secrets"),
        rule("create", "image", "imagestreamimports"),
        rule("update", "image", "imagestreams/layers"),
    ]
    admin = [
        *editor,
        rule(WRITE, "authorization", "rolebindings roles"),
        _in_group(WRITE, RBAC, "rolebindings roles"),
        rule("create", "authorization", "localresourceaccessreviews localsubjectaccessreviews subjectrulesreviews"),
        _in_group("create", "authorization.k8s.io", "localsubjectaccessreviews"),
        rule("delete", "project", "projects"),
    ]
    return [
        role("registry-viewer", *viewer),
        role("registry-editor", *editor),
        role("registry-admin", *admin),
        role("system:image-pusher", rule("get update", "image", "imagestreams/layers")),
        role("system:image-auditor", rule("get list patch update watch", "image", "images")),
        role(
            "system:image-signer",
            rule("get", "image", "images imagestreams/layers"),
            rule("create delete", "image", "imagesignatures"),
        ),
    ]


def _of_builds() -> list[Obj]:
    found = [
        role("system:webhook", rule("create get", "build", "buildconfigs/webhooks")),
        binding("system:webhooks", "system:webhook", _EVERYONE),
    ]
    for strategy, rights in _STRATEGIES.items():
        name = f"system:build-strategy-{strategy}"
        found.append(role(name, rule("create", "build", " ".join(f"builds/{each}" for each in rights.split()))))
        found += [] if strategy == "custom" else [binding(f"{name}-binding", name, _EVERYONE)]
    return found


def _of_monitoring() -> list[Obj]:
    group = "monitoring.coreos.com"
    return [
        role(
            "cluster-monitoring-view",
            core("get", "namespaces"),
            _in_group("create get update", group, "prometheuses/api"),
        ),
        role("monitoring-edit", _in_group("*", group, "podmonitors prometheusrules servicemonitors")),
        role("monitoring-rules-edit", _in_group("*", group, "prometheusrules")),
        role("monitoring-rules-view", _in_group(READ, group, "prometheusrules")),
    ]


def _of_operators() -> list[Obj]:
    """The Operator Lifecycle Manager lets whoever edits a project subscribe to operators."""
    group, kinds = "operators.coreos.com", "catalogsources clusterserviceversions installplans subscriptions"
    subscribe = _in_group("create patch update", group, "subscriptions")
    return [
        role("aggregate-olm-view", _in_group(READ, group, f"{kinds} operatorgroups"), aggregate_to="view"),
        role("aggregate-olm-edit", subscribe, _in_group("delete", group, kinds), aggregate_to="edit"),
    ]


def _of_administrators() -> list[Obj]:
    admins = binding("cluster-admins", "cluster-admin", group_subject("system:cluster-admins"))
    return [
        admins | {"subjects": [*admins["subjects"], user_subject("system:admin")]},
        binding("kubeadmin", "cluster-admin", user_subject("kubeadmin")),
        role(
            "sudoer",
            rule("impersonate", "user", "systemusers users", "system:admin"),
            rule("impersonate", "user", "groups systemgroups", "system:masters"),
        ),
        role(
            "storage-admin",
            core(WRITE, "persistentvolumes"),
            _in_group(WRITE, "storage.k8s.io", "storageclasses"),
            core(READ, "events persistentvolumeclaims pods"),
        ),
        role("system:node-reader", core(READ, "nodes"), core("get", "nodes/metrics nodes/spec nodes/stats")),
        role("cluster-status", {"verbs": ["get"], "nonResourceURLs": ["/healthz", "/healthz/"]}),
        role(
            "self-access-reviewer",
            rule("create", "authorization", "selfsubjectrulesreviews"),
            _in_group("create", "authorization.k8s.io", "selfsubjectaccessreviews"),
        ),
    ]


@cache
def stock_policy() -> list[Obj]:
    uses = [f"system:openshift:scc:{name}" for name in FOR_EVERYONE]
    return [
        *map(constraint_role, ("hostmount-anyuid-v2", "nested-container", "restricted-v3")),
        *(binding(name, name, _EVERYONE) for name in uses),
        *_cluster_reader(),
        *_of_the_registry(),
        *_of_builds(),
        *_of_monitoring(),
        *_of_operators(),
        *_of_administrators(),
    ]
