"""OpenShift's admission plugins other than SecurityContextConstraints. No recording shows them."""

import pytest

from fakeapi import ApiError
from tests.openshift.project import RBAC, SHOP, As, deployment, grant, new_project, obj, path_of, pod

pytestmark = pytest.mark.fakeapi(profile="openshift")
CONFIG = "config.openshift.io/v1"


def annotate(cluster, annotations=None, labels=None):
    cluster.apply(obj("v1", "Namespace", SHOP, None, annotations, labels))


def build_config(name="app", **spec):
    spec = {
        "source": {"git": {"uri": "https://git.example.test/acme/shop.git"}},
        "strategy": {"dockerStrategy": {}},
    } | spec
    return obj("build.openshift.io/v1", "BuildConfig", name, spec=spec)


def test_blocking_an_owners_deletion_takes_its_finalizers(fake_cluster, dana):
    def allow(*resources):
        rule = {
            "apiGroups": ["", "apps"],
            "resources": ["configmaps", *resources],
            "verbs": ["create", "update", "patch"],
        }
        fake_cluster.apply(
            [
                obj(f"{RBAC}/v1", "ClusterRole", "operator", None, rules=[rule]),
                grant("operator", "ServiceAccount", "default"),
            ]
        )

    owner, operator = dana.create(deployment()), As(fake_cluster, service_account="default", namespace=SHOP)
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": owner["metadata"]["uid"]}
    owned = obj("v1", "ConfigMap", "owned")
    owned["metadata"]["ownerReferences"] = [reference | {"blockOwnerDeletion": True}]
    allow()
    assert operator.refused(owned) == (
        'configmaps "owned" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource '
        "you can't set finalizers on: , <nil>"
    )
    allow("deployments/finalizers")
    operator.create(owned)
    code, answer = operator.send("PATCH", f"{path_of(owned)}/owned", {"metadata": {"ownerReferences": None}})
    assert (code, "cannot set an ownerRef on a resource you can't delete" in answer["message"]) == (403, True)


def test_node_selectors_come_from_the_project_or_else_the_cluster(fake_cluster, dana):
    fake_cluster.apply(obj(CONFIG, "Scheduler", "cluster", None, spec={"defaultNodeSelector": "tier=any"}))
    assert dana.create(pod("first"))["spec"]["nodeSelector"] == {"tier": "any"}
    annotate(fake_cluster, {"openshift.io/node-selector": "zone=east"})
    assert dana.create(pod(nodeSelector={"disk": "ssd"}))["spec"]["nodeSelector"] == {"zone": "east", "disk": "ssd"}
    assert "conflicts with its project node label selector" in dana.refused(pod("west", nodeSelector={"zone": "west"}))
    assert "node name conflicts" in dana.refused(pod("pinned", nodeName="node-1"))


def test_a_namespace_adds_and_limits_tolerations(fake_cluster, dana):
    annotate(
        fake_cluster, {"scheduler.alpha.kubernetes.io/defaultTolerations": '[{"key": "gpu", "operator": "Exists"}]'}
    )
    made = dana.create(pod(container={"resources": {"requests": {"cpu": "1m"}}}))
    assert [each["key"] for each in made["spec"]["tolerations"]][2:] == ["gpu", "node.kubernetes.io/memory-pressure"]
    annotate(
        fake_cluster,
        {"scheduler.alpha.kubernetes.io/tolerationsWhitelist": '[{"operator": "Exists", "effect": "NoExecute"}]'},
    )
    dana.create(pod("usual"))
    assert "namespace whitelist" in dana.refused(
        pod("odd", tolerations=[{"key": "gpu", "operator": "Exists"}]), code=500
    )


def test_a_custom_build_takes_a_role(fake_cluster, dana):
    custom = build_config("custom", strategy={"customStrategy": {"from": {"kind": "DockerImage", "name": "builder:1"}}})
    dana.create(build_config())
    assert dana.refused(custom).endswith('"custom" is forbidden: build strategy Custom is not allowed')
    fake_cluster.apply(custom)
    start = f"{path_of(custom)}/custom/instantiate", {"metadata": {"name": "custom"}}
    assert dana.send("POST", *start)[0] == 403
    fake_cluster.apply(grant("system:build-strategy-custom", "User", "dana"))
    assert dana.send("POST", *start)[0] == 201


def test_a_build_config_gets_the_secret_that_matches_its_repository(dana):
    for name, pattern in (
        ("wide", "*://*.example.test/*"),
        ("close", "https://git.example.test/acme/*"),
        ("far", "https://far.test/a/long/path/*"),
    ):
        dana.create(obj("v1", "Secret", name, annotations={"build.openshift.io/source-secret-match-uri-1": pattern}))
    assert dana.create(build_config())["spec"]["source"]["sourceSecret"] == {"name": "close"}


def test_an_anonymous_webhook_needs_a_binding(fake_cluster, dana):
    config = dana.create(build_config(triggers=[{"type": "Generic", "generic": {"secret": "word"}}]))

    def call():
        with dana.api.send("POST", f"{path_of(config)}/app/webhooks/word/generic", None, {}) as connection:
            return connection.getresponse().status

    assert call() == 403
    fake_cluster.apply(grant("system:webhook", "Group", "system:unauthenticated"))
    assert call() == 200


def test_external_ips_and_restricted_endpoints(fake_cluster, dana):
    service = obj("v1", "Service", "web", spec={"ports": [{"port": 80}], "externalIPs": ["192.0.2.7"]})
    assert dana.refused(service).endswith("spec.externalIPs: Forbidden: externalIPs have been disabled")
    policy = {"allowedCIDRs": ["192.0.2.0/24"], "rejectedCIDRs": ["192.0.2.8/32"]}
    fake_cluster.apply(obj(CONFIG, "Network", "cluster", None, spec={"externalIP": {"policy": policy}}))
    dana.create(service)
    assert "externalIP is not allowed" in dana.refused(
        service | {"spec": service["spec"] | {"externalIPs": ["192.0.2.8"]}}
    )

    rule = {"apiGroups": [""], "resources": ["endpoints"], "verbs": ["create"]}
    fake_cluster.apply(
        [obj(f"{RBAC}/v1", "ClusterRole", "endpoints", None, rules=[rule]), grant("endpoints", "User", "dana")]
    )
    inside, outside = (
        obj("v1", "Endpoints", "db", subsets=[{"addresses": [{"ip": ip}]}]) for ip in ("10.128.0.9", "192.0.2.9")
    )
    assert dana.refused(inside, "endpoints").endswith("endpoint address 10.128.0.9 is not allowed")
    dana.create(outside, "endpoints")


def test_an_inline_csi_volume_needs_a_driver_that_is_labelled_for_it(fake_cluster, dana):
    mounting = pod(volumes=[{"name": "keys", "csi": {"driver": "keys.example.test"}}])
    As(fake_cluster).create(obj("storage.k8s.io/v1", "CSIDriver", "keys.example.test", None, spec={}))
    assert "has a pod security enforce level that is lower than privileged" in dana.refused(mounting)
    labels = {"security.openshift.io/csi-ephemeral-volume-profile": "restricted"}
    As(fake_cluster).send(
        "PATCH", "/apis/storage.k8s.io/v1/csidrivers/keys.example.test", {"metadata": {"labels": labels}}
    )
    dana.create(mounting)


def test_a_namespaces_label_sets_the_change_policy(fake_cluster, dana):
    annotate(fake_cluster, labels={"storage.openshift.io/fsgroup-change-policy": "OnRootMismatch"})
    assert dana.create(pod())["spec"]["securityContext"]["fsGroupChangePolicy"] == "OnRootMismatch"


def test_a_cluster_quota_counts_all_of_a_users_projects(fake_cluster, dana):
    new_project(fake_cluster, "garden"), new_project(fake_cluster, "other", "erin")
    fake_cluster.oc(
        "create",
        "clusterquota",
        "of-dana",
        "--project-annotation-selector=openshift.io/requester=dana",
        "--hard=pods=2",
    )
    fake_cluster.settle()
    for namespace in ("other", "garden", SHOP):
        fake_cluster.apply(pod() | {"metadata": {"name": "web", "namespace": namespace}})

    assert dana.refused(pod("third")).endswith(
        "exceeded quota: of-dana, requested: pods=1, used: pods=2, limited: pods=2"
    )
    [applied] = dana.send("GET", f"/apis/quota.openshift.io/v1/namespaces/{SHOP}/appliedclusterresourcequotas")[1][
        "items"
    ]
    assert [(each["namespace"], each["status"]["used"]) for each in applied["status"]["namespaces"]] == [
        ("garden", {"pods": "1"}),
        (SHOP, {"pods": "1"}),
    ]
    fake_cluster.delete("pod/web", namespace="garden")
    dana.create(pod("third"))


def test_a_restriction_limits_who_can_be_bound(fake_cluster, dana):
    fake_cluster.apply(
        [
            obj(
                "authorization.openshift.io/v1",
                "RoleBindingRestriction",
                "staff",
                spec={"userrestriction": {"groups": ["staff"]}},
            ),
            obj("user.openshift.io/v1", "Group", "staff", None, users=["erin"]),
        ]
    )
    dana.create(grant("view", "User", "erin"))
    assert dana.refused(grant("view", "User", "mallory")).endswith(
        'rolebindings to User "mallory" are not allowed in project "shop"'
    )


def test_a_stream_with_local_lookup_resolves_names(fake_cluster, dana):
    tags = [{"name": "1", "from": {"kind": "DockerImage", "name": "registry.example.test/acme/shop:1"}}]
    stream = obj("image.openshift.io/v1", "ImageStream", "shop", spec={"tags": tags})
    fake_cluster.apply(stream)
    assert dana.create(pod("before"))["spec"]["containers"][0]["image"] == "shop:1"
    fake_cluster.apply(stream | {"spec": {"tags": tags, "lookupPolicy": {"local": True}}})
    image = dana.create(deployment())["spec"]["template"]["spec"]["containers"][0]["image"]
    assert image == fake_cluster.get("istag/shop:1", namespace=SHOP)["image"]["dockerImageReference"]
    assert dana.create(pod(image="shop:2"))["spec"]["containers"][0]["image"].endswith(".svc:5000/shop/shop:2")


def test_the_clusters_configuration_cannot_be_deleted(fake_cluster):
    with pytest.raises(ApiError, match="named cluster, is not allowed"):
        fake_cluster.delete("proxy/cluster")


def test_the_clusters_configuration_has_one_name(fake_cluster):
    with pytest.raises(ApiError, match='name: Invalid value: "mine": must be cluster'):
        fake_cluster.apply(obj(CONFIG, "OAuth", "mine", None, spec={}))


def test_a_route_needs_the_hsts_header_that_the_cluster_requires(fake_cluster, dana):
    def route(header, host="shop.acme.test"):
        annotations = header and {"haproxy.router.openshift.io/hsts_header": header}
        spec = {"host": host, "to": {"name": "web"}, "tls": {"termination": "edge"}}
        return obj("route.openshift.io/v1", "Route", host, annotations=annotations, spec=spec)

    policy = {"domainPatterns": ["*.acme.test"], "maxAge": {"largestMaxAge": 100}, "preloadPolicy": "RequirePreload"}
    malformed = [7, policy | {"namespaceSelector": {"matchExpressions": [{}]}}]
    fake_cluster.apply(obj(CONFIG, "Ingress", "cluster", None, spec={"requiredHSTSPolicies": [*malformed, policy]}))
    assert [dana.refused(route(each)).partition("HSTS ")[2] for each in (None, "max-age=101", "max-age=9")] == [
        "max-age must be set correctly in HSTS annotation",
        "max-age is greater than maximum age 100s",
        "preload must be specified",
    ]
    dana.create(route("max-age=9; Preload"))
    dana.create(route(None, "shop.other.test"))


def test_a_limit_range_bounds_the_size_of_an_image(fake_cluster, dana):
    def push(size):
        digest = f"sha256:{size:064x}"
        image = {"metadata": {"name": digest}, "dockerImageReference": f"example.test/shop@{digest}"}
        image["dockerImageMetadata"] = {"Size": size}
        return obj("image.openshift.io/v1", "ImageStreamMapping", "shop", tag="latest", image=image)

    limits = [{"type": "openshift.io/Image", "max": {"storage": "1Ki"}}]
    fake_cluster.apply(obj("v1", "LimitRange", "images", spec={"limits": limits}))
    dana.create(obj("image.openshift.io/v1", "ImageStream", "shop"))
    assert dana.refused(push(2048)).endswith("exceeds the maximum limit per openshift.io/Image (2Ki > 1Ki)")
    dana.create(push(1024))
