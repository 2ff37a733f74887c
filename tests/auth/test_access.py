"""What conformance scenarios cannot show: kubeconfigs, the clock, several clusters, and OpenShift."""

import base64
import stat
import subprocess
from contextlib import closing

import orjson
import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from conformance.client import Connection, Server
from fakeapi import ApiError, Cluster
from tests.support.pages import run_page

ACCOUNTS = "/api/v1/namespaces/default/serviceaccounts"
WEBHOOK = "/apis/build.openshift.io/v1/namespaces/default/buildconfigs/app/webhooks/secret/generic"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def token_in(kubeconfig):
    return Server.from_kubeconfig(kubeconfig).token


def request_token(http, **spec):
    return http.call("POST", f"{ACCOUNTS}/default/token", {"spec": spec})["status"]["token"]


def accepts(http, token):
    return {200: True, 401: False}[http.send("GET", "/api", headers=bearer(token)).code]


def whoami(http, token):
    reply = http.send("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}, bearer(token))
    return reply.body["status"]["userInfo"]


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


def test_the_page(fake_cluster, tmp_path):
    run_page("access.md", fake_cluster, tmp_path)


def test_a_kubeconfig_is_private_creates_nothing_and_goes_with_the_cluster():
    with Cluster() as cluster:
        before = cluster.list("secrets", namespace=None), cluster.list("serviceaccounts", namespace=None)
        path = cluster.kubeconfig_for(service_account="default", namespace="kube-public")
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert (cluster.list("secrets", namespace=None), cluster.list("serviceaccounts", namespace=None)) == before
        with pytest.raises(subprocess.CalledProcessError) as refused:
            cluster.kubectl("--kubeconfig", path, "get", "pods")
        assert '"system:serviceaccount:kube-public:default" cannot list resource "pods"' in refused.value.stderr
        assert 'in the namespace "kube-public"' in refused.value.stderr
    assert not path.exists()


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"service_account": "nobody"}, ApiError, 'serviceaccounts "nobody" not found in the namespace "default"'),
        ({}, ValueError, "either a service_account, or a user"),
        ({"user": ""}, ValueError, "either"),
        ({"user": "dana", "service_account": "default"}, ValueError, "either"),
        ({"service_account": "default", "groups": ["ops"]}, ValueError, "either"),
        ({"user": "dana", "groups": "ops"}, TypeError, "list of strings"),
    ],
)
def test_a_kubeconfig_is_refused(fake_cluster, keywords, error, message):
    with pytest.raises(error, match=message):
        fake_cluster.kubeconfig_for(**keywords)


def test_tokens_expire_in_cluster_time(fake_cluster, http):
    token, lasting = request_token(http, expirationSeconds=600), fake_cluster.kubeconfig_for(service_account="default")
    fake_cluster.clock.advance(630)  # within the minute of leeway
    assert accepts(http, token)
    fake_cluster.clock.advance(31)
    assert not accepts(http, token)
    assert accepts(http, token_in(lasting))


def test_a_token_does_not_pass_to_a_namesake(fake_cluster, http):
    token = request_token(http)
    assert accepts(http, token)
    http.call("DELETE", f"{ACCOUNTS}/default")
    assert fake_cluster.get("serviceaccount/default")
    assert not accepts(http, token)


def test_a_token_ends_a_minute_after_its_object_is_marked_for_deletion(fake_cluster, http):
    secrets = "/api/v1/namespaces/default/secrets"
    http.call("POST", secrets, {"metadata": {"name": "held", "finalizers": ["example.com/hold"]}})
    token = request_token(http, boundObjectRef={"kind": "Secret", "name": "held"})
    http.call("DELETE", f"{secrets}/held")
    assert accepts(http, token)
    fake_cluster.clock.advance(61)
    assert not accepts(http, token)


def test_a_pods_token_names_its_node(fake_cluster, http):
    spec = {"containers": [{"name": "web", "image": "web"}]}
    fake_cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec})
    extra = whoami(http, request_token(http, boundObjectRef={"kind": "Pod", "name": "web"}))["extra"]
    node = fake_cluster.get(f"node/{fake_cluster.get('pod/web')['spec']['nodeName']}")["metadata"]
    assert [extra[f"authentication.kubernetes.io/node-{part}"] for part in ("name", "uid")] == [
        [node["name"]],
        [node["uid"]],
    ]


def test_a_secrets_token_is_good_while_the_secret_holds_it(fake_cluster, http):
    secrets, meta = "/api/v1/namespaces/default/secrets", {"name": "key"}
    meta["annotations"] = {"kubernetes.io/service-account.name": "default"}
    http.call("POST", secrets, {"metadata": meta, "type": "kubernetes.io/service-account-token"})
    http.call("PATCH", f"{ACCOUNTS}/default", {"secrets": [{"name": "key"}, {"name": "other"}]})
    first = base64.b64decode(fake_cluster.get("secret/key")["data"]["token"]).decode()
    assert accepts(http, first)
    http.call("PATCH", f"{secrets}/key", {"data": {"token": None}})
    second = base64.b64decode(fake_cluster.get("secret/key")["data"]["token"]).decode()
    assert (accepts(http, first), accepts(http, second)) == (False, True)
    http.call("DELETE", f"{secrets}/key")
    assert not accepts(http, second)
    assert fake_cluster.get("serviceaccount/default")["secrets"] == [{"name": "other"}]


def test_altered_tokens_are_refused(fake_cluster, http):
    token = token_in(fake_cluster.kubeconfig_for(user="dana"))
    header, claims, signature = token.split(".")
    promoted = orjson.dumps(orjson.loads(decoded(claims)) | {"groups": ["system:masters"]})
    promoted = base64.urlsafe_b64encode(promoted).decode().rstrip("=")
    assert accepts(http, token)
    for altered in (f"{header}.{promoted}.{signature}", f"{header}.{claims}.", f"a.b.{'A' * 86}", token[:-1], "é.é.é"):
        assert not accepts(http, altered)


def test_clusters_of_one_seed_share_no_key():
    with Cluster(seed=1, frozen=True) as first, Cluster(seed=1, frozen=True) as second:
        token = token_in(first.kubeconfig_for(service_account="default"))
        assert first.oc("whoami", "--token", token).strip() == "system:serviceaccount:default:default"
        with pytest.raises(subprocess.CalledProcessError) as refused:
            second.oc("whoami", "--token", token)
        assert "Unauthorized" in refused.value.stderr


def test_the_published_key_verifies_tokens(http):
    token = request_token(http)
    configuration = http.send("GET", "/.well-known/openid-configuration", headers=bearer(token)).body
    assert configuration["jwks_uri"].endswith("/openid/v1/jwks")
    [key] = orjson.loads(http.send("GET", "/openid/v1/jwks", headers=bearer(token)).raw)["keys"]
    header, claims, signature = map(decoded, token.split("."))
    assert orjson.loads(header) == {"alg": "ES256", "kid": key["kid"]}
    assert orjson.loads(claims)["iss"] == configuration["issuer"]
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), b"\4" + decoded(key["x"]) + decoded(key["y"]))
    der = utils.encode_dss_signature(int.from_bytes(signature[:32]), int.from_bytes(signature[32:]))
    public.verify(der, token.rpartition(".")[0].encode(), ec.ECDSA(hashes.SHA256()))


@pytest.mark.parametrize("openshift", [True, False])
def test_what_only_openshift_grants(openshift):
    with Cluster(openshift=openshift) as cluster:
        dana = cluster.kubeconfig_for(user="dana", groups=["ops"])
        review = orjson.loads(cluster.kubectl("--kubeconfig", dana, "auth", "whoami", "-o=json"))
        oauth = ["system:authenticated:oauth"] * openshift
        assert review["status"]["userInfo"]["groups"] == ["ops", *oauth, "system:authenticated"]
        with closing(Connection(Server.from_kubeconfig(dana))) as connection:
            assert (connection.send("POST", WEBHOOK, {}, {"Authorization": None}).code == 403) != openshift


def test_the_default_roles_need_no_controller():
    with Cluster(controllers=False, openshift=False) as bare, Cluster(openshift=False) as full:
        for name in ("admin", "edit", "view"):
            assert bare.get(f"clusterrole/{name}")["rules"] == full.get(f"clusterrole/{name}")["rules"] != []


def test_roles_that_aggregate_each_other_settle(fake_cluster):
    def role(name, label, selected=None):
        made = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole"}
        made["metadata"] = {"name": name, "labels": {"in": label}}
        made["rules"] = [{"apiGroups": [""], "verbs": ["get"], "resources": [name]}]
        made["aggregationRule"] = selected and {"clusterRoleSelectors": [{"matchLabels": {"in": selected}}]}
        return made

    fake_cluster.apply([role(*each) for each in ("eyx", "axy", "cx", "byy", "fxx")])

    held = [{rule["resources"][0] for rule in fake_cluster.get(f"clusterrole/{name}")["rules"]} for name in "abef"]
    assert "c" in held[0]
    assert held == [held[0]] * 4
