"""The signers of CertificateSigningRequests, and logging in with what they issue."""

import base64
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding

from conformance.client import Connection, Obj
from conformance.harness import Kind, Recorder, scenario
from fakeapi.auth.jwt import private_pem

REQUESTS = Kind("certificates.k8s.io/v1", "CertificateSigningRequest", "certificatesigningrequests", namespaced=False)
KEY = ec.generate_private_key(ec.SECP256R1())
CLIENT, NODE = "kube-apiserver-client", "CN=system:node:a,O=system:nodes"


def _decided(api: Recorder, name: str, signer: str, subject: str, usages: Sequence[str], host: str = "") -> Obj:
    """Returns the status of a request, once it has been approved and its signer has answered."""
    builder = x509.CertificateSigningRequestBuilder(x509.Name.from_rfc4514_string(subject))
    if host:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    pem = base64.b64encode(builder.sign(KEY, hashes.SHA256()).public_bytes(Encoding.PEM)).decode()
    spec = {"request": pem, "signerName": f"kubernetes.io/{signer}", "usages": usages, "expirationSeconds": 3600}
    api.quiet.create(REQUESTS, REQUESTS(name := api.unique(name), spec=spec))
    api.quiet.patch(
        REQUESTS, name, {"status": {"conditions": [{"type": "Approved", "status": "True"}]}}, sub="approval"
    )
    found = api.wait(REQUESTS, name, lambda each: "certificate" in each["status"] or each["status"]["conditions"][1])
    status: Obj = found["status"]
    return status


@scenario()
def signers_issue_or_refuse(api: Recorder) -> None:
    signs = "digital signature"
    cases = (
        (CLIENT, "CN=ada,O=a", [signs, "key encipherment", "client auth"], "ada.example.com"),
        (CLIENT, "CN=ada", [signs], ""),
        (CLIENT, "CN=ada", ["client auth", "server auth"], ""),
        ("kubelet-serving", NODE, [signs, "server auth"], "a"),
        ("kubelet-serving", NODE, [signs, "server auth"], ""),
        ("kubelet-serving", NODE, ["server auth"], "a"),
        ("kubelet-serving", "CN=a,O=system:nodes", [signs, "server auth"], "a"),
        (f"{CLIENT}-kubelet", "CN=system:node:a", [signs, "client auth"], ""),
        (f"{CLIENT}-kubelet", NODE, [signs, "client auth"], "a"),
    )
    for number, (signer, subject, usages, host) in enumerate(cases):
        status = _decided(api, f"case{number}", signer, subject, usages, host)
        api.note(f"{signer} for {subject} {usages} {host}", status["conditions"][1:])
        if "certificate" in status:
            issued = x509.load_pem_x509_certificate(base64.b64decode(status["certificate"]))
            lifetime = (issued.not_valid_after_utc - issued.not_valid_before_utc).total_seconds()
            own = {repr(each) for each in issued.extensions if "KeyIdentifier" not in repr(each)}
            api.note("issued", [issued.subject.rfc4514_string(), lifetime, sorted(own)])


@scenario()
def an_approved_request_gives_a_login(api: Recorder) -> None:
    status = _decided(api, "ada", CLIENT, "CN=ada,O=cellar,O=admins", ["client auth"])
    pem = base64.b64decode(status["certificate"])
    api.alias(x509.load_pem_x509_certificate(pem).fingerprint(hashes.SHA256()).hex(), "fingerprint")
    (path := api.folder / "ada.pem").write_bytes(pem + private_pem(KEY).encode())
    (server := replace(api.server)).tls.load_cert_chain(path)
    with closing(Connection(server)) as connection:
        for authorization in (None, f"Bearer {server.token}", "Bearer nonsense"):
            headers = {"Authorization": authorization}
            reply = connection.send("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}, headers)
            api.note("who", reply.body["status"])
        api.note("pods", connection.send("GET", "/api/v1/pods").body)
