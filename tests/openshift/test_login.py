"""Logging in with a password, through OpenShift's challenge flow."""

import base64
import json
import re
import subprocess
import sys
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from fakeapi import Cluster
from tests.openshift.project import obj
from tests.openshift.replay import Api
from tests.openshift.users import Session

pytestmark = pytest.mark.fakeapi(profile="openshift", users={"developer": "open sesame", "kubeadmin": "a:b"})
ME, CLIENT = "/apis/user.openshift.io/v1/users/~", "openshift-challenging-client"


def send(cluster, method, path, headers, text=None):
    with Api(cluster).send(method, path, text, headers) as connection:
        reply = connection.getresponse()
        return reply.status, reply.headers, reply.read().decode()


def authorize(cluster, name="developer", password="open sesame", **query):
    """The status, and the fields of the redirect."""
    headers = {
        "Authorization": "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode(),
        "X-CSRF-Token": "1",
    }
    query = urlencode({"client_id": CLIENT, "response_type": "token"} | query)
    status, headers, _ = send(cluster, "GET", f"/oauth/authorize?{query}", headers)
    location = urlsplit(headers.get("Location", ""))
    return status, dict(parse_qsl(location.fragment or location.query))


def as_bearer(cluster, token, method="GET", path=ME):
    status, _, text = send(cluster, method, path, {"Authorization": f"Bearer {token}"})
    return status, json.loads(text)


def test_oc_logs_in_and_out(fake_cluster, tmp_path):
    session = Session(fake_cluster, "nobody", tmp_path)
    assert "Login failed (401 Unauthorized)" in session.refused("login -u developer -p wrong", stream="stdout")
    session.oc("login -u developer -p 'open sesame'")
    token = session.oc("whoami -t")
    assert fake_cluster.get("user/developer")["identities"] == ["htpasswd:developer"]

    fake_cluster.oc("adm", "groups", "new", "staff", "developer")
    assert as_bearer(fake_cluster, token)[1]["groups"] == [
        "staff",
        "system:authenticated",
        "system:authenticated:oauth",
    ]
    assert token not in str(fake_cluster.list("oauthaccesstokens"))
    session.oc("logout")
    assert as_bearer(fake_cluster, token)[0] == 401


def test_kubeadmin_is_a_cluster_admin(fake_cluster):
    tokens = [authorize(fake_cluster, *each)[1]["access_token"] for each in (("kubeadmin", "a:b"), ())]
    assert [as_bearer(fake_cluster, token, path="/api/v1/nodes")[0] for token in tokens] == [200, 403]


def test_a_token_ends_with_its_day_or_its_user(fake_cluster):
    first = authorize(fake_cluster)[1]["access_token"]
    fake_cluster.clock.advance(86000)
    second = authorize(fake_cluster)[1]["access_token"]
    fake_cluster.clock.advance(500)
    assert [as_bearer(fake_cluster, token)[0] for token in (first, second)] == [401, 200]
    fake_cluster.delete("user/developer")
    assert as_bearer(fake_cluster, second)[0] == 401


def test_users_see_and_revoke_only_their_own_tokens(fake_cluster):
    own, other = (authorize(fake_cluster, *each)[1]["access_token"] for each in ((), ("kubeadmin", "a:b")))
    path = "/apis/oauth.openshift.io/v1/useroauthaccesstokens"
    [mine], [theirs] = (as_bearer(fake_cluster, token, path=path)[1]["items"] for token in (own, other))
    assert as_bearer(fake_cluster, own, "DELETE", f"{path}/{theirs['metadata']['name']}")[0] == 404
    assert as_bearer(fake_cluster, own, "DELETE", f"{path}/{mine['metadata']['name']}")[0] == 200
    assert [as_bearer(fake_cluster, token)[0] for token in (own, other)] == [401, 200]


def test_a_code_is_good_once_and_only_with_its_verifier(fake_cluster):
    def exchange(code, verifier):
        form = urlencode({"grant_type": "authorization_code", "code": code, "code_verifier": verifier})
        return send(fake_cluster, "POST", "/oauth/token", {}, form)[0]

    first, second = (authorize(fake_cluster, response_type="code", code_challenge="proof")[1]["code"] for _ in range(2))
    assert [exchange(first, "guess"), exchange(second, "proof"), exchange(second, "proof")] == [400, 200, 400]


def test_the_hashes_of_htpasswd(fake_cluster):
    import bcrypt

    lines = f"erin:{bcrypt.hashpw(b'word', bcrypt.gensalt(4)).decode().replace('$2b$', '$2y$')}\nold:$apr1$salt$hash\n"
    fake_cluster.apply(obj("v1", "Secret", "htpass-secret", "openshift-config", stringData={"htpasswd": lines}))
    assert "access_token" in authorize(fake_cluster, "erin", "word")[1]
    assert authorize(fake_cluster, "erin", "other")[0] == authorize(fake_cluster)[0] == 401
    assert "htpasswd -B" in authorize(fake_cluster, "old", "word")[1]["error_description"]


def test_the_command_line_prints_a_random_password():
    command = [sys.executable, "-m", "fakeapi", "run", "--user", "developer", "--", "true"]
    assert re.fullmatch(
        r"fakeapi: the password of developer is \S{16,}\n",
        subprocess.run(command, capture_output=True, text=True, check=True).stderr,
    )


@pytest.mark.parametrize("users", [{"a:b": "word"}, {"developer": ""}, {"new\nline": "word"}, ["developer"]])
def test_bad_users_are_refused(users):
    with pytest.raises((TypeError, ValueError), match="users"):
        Cluster(users=users)
