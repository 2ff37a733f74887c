"""What fakeapi does not act on, or does not simulate, says so."""

import base64

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding

CLASSES = "/apis/resource.k8s.io/v1/deviceclasses"
REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"


def test_a_stored_kind_warns_on_create_and_update(http):
    created = http.send("POST", CLASSES, {"metadata": {"name": "gpu"}})
    updated = http.send("PUT", f"{CLASSES}/gpu", {"metadata": {"name": "gpu", "labels": {"a": "b"}}})
    for reply in (created, updated):
        assert "fakeapi stores this DeviceClass but does not act on it" in reply.headers["Warning"]


def test_required_fields_come_from_the_catalog(http):
    reply = http.send("POST", CLASSES, {"metadata": {"name": "gpu"}, "spec": {"selectors": [{"cel": {}}]}})
    assert reply.body["message"].endswith("spec.selectors[0].cel.expression: Required value")


def test_an_approval_says_that_no_signer_runs(http):
    request = x509.CertificateSigningRequestBuilder(x509.Name([])).sign(Ed25519PrivateKey.generate(), None)
    pem = base64.b64encode(request.public_bytes(Encoding.PEM)).decode()
    spec = {"request": pem, "signerName": "example.com/signer", "usages": ["client auth"]}
    http.send("POST", REQUESTS, {"metadata": {"name": "one"}, "spec": spec})
    approval = {"metadata": {"name": "one"}, "status": {"conditions": [{"type": "Approved", "status": "True"}]}}
    assert "fakeapi runs no signer" in http.send("PUT", f"{REQUESTS}/one/approval", approval).headers["Warning"]


@pytest.mark.parametrize(
    "path", ["nodes/node-1/proxy/stats", "namespaces/default/pods/web/proxy", "namespaces/default/pods/web/attach"]
)
def test_what_needs_a_real_node_is_refused(http, path):
    assert http.send("GET", f"/api/v1/{path}").body["message"].startswith("fakeapi does not simulate")
