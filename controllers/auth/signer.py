"""Issues a certificate for each approved request to one of Kubernetes' own signers.

Upstream: pkg/controller/certificates/signer, and the rules in pkg/apis/certificates/helpers.go.
"""

import base64

from fakeapi.meta import conditions, times
from fakeapi.meta.objects import Key, Obj
from fakeapi.resources.certificates.request import CERTIFICATE_SIGNING_REQUESTS, CLIENT_SIGNER, SERVING_SIGNER, SIGNERS
from fakeapi.resources.certificates.validation import parse_request
from fakeapi.runtime.controller import Controller

_KEY_USAGES = {"digital signature", "key encipherment"}


def objection(spec: Obj) -> str:
    """Returns why the signer that a request names refuses it, or the empty string."""
    usages = spec["usages"]
    if spec["signerName"] != CLIENT_SIGNER:
        return _objection_for_kubelet(spec)
    if other := next((usage for usage in usages if usage not in (*_KEY_USAGES, "client auth")), None):
        return f"invalid usage for client certificate: {other}"
    return "" if "client auth" in usages else "missing required usage for client certificate: client auth"


def _objection_for_kubelet(spec: Obj) -> str:
    from cryptography import x509  # slow to import

    request, serves = parse_request(spec["request"]), spec["signerName"] == SERVING_SIGNER
    organizations, names = (
        [str(each.value) for each in request.subject.get_attributes_for_oid(part)]
        for part in (x509.NameOID.ORGANIZATION_NAME, x509.NameOID.COMMON_NAME)
    )
    extensions = [each.value for each in request.extensions if isinstance(each.value, x509.SubjectAlternativeName)]
    sorts = {type(name) for extension in extensions for name in extension}
    needed = {"digital signature", "server auth" if serves else "client auth"}
    broken = {
        "subject organization is not system:nodes": organizations != ["system:nodes"],
        "DNS or IP subjectAltName is required": serves and sorts.isdisjoint((x509.DNSName, x509.IPAddress)),
        "DNS subjectAltNames are not allowed": not serves and x509.DNSName in sorts,
        "email subjectAltNames are not allowed": x509.RFC822Name in sorts,
        "IP subjectAltNames are not allowed": not serves and x509.IPAddress in sorts,
        "URI subjectAltNames are not allowed": x509.UniformResourceIdentifier in sorts,
        f"usages did not match [{' '.join(sorted(needed | _KEY_USAGES))}]": (
            set(spec["usages"]) - {"key encipherment"} != needed
        ),
        "subject common name does not begin with system:node:": not "".join(names[-1:]).startswith("system:node:"),
    }
    return next((message for message, is_broken in broken.items() if is_broken), "")


class CertificateSigner(Controller):
    name = "csrsigning"
    component = "certificate-controller"
    resource = CERTIFICATE_SIGNING_REQUESTS

    async def reconcile(self, key: Key) -> None:
        if (request := self.api.find(self.resource, key)) is None or request["spec"]["signerName"] not in SIGNERS:
            return
        spec, status = request["spec"], request["status"]
        if "certificate" in status or not conditions.of(request, "Approved") or conditions.of(request, "Failed"):
            return
        if message := objection(spec):
            failed = {"type": "Failed", "status": "True", "reason": "SignerValidationFailure", "message": message}
            status = status | {"conditions": [*status["conditions"], failed]}
        else:
            seconds = min(spec.get("expirationSeconds", times.YEAR), times.YEAR)
            issued = self.api.tokens.certificate_for(base64.b64decode(spec["request"]), spec["usages"], seconds)
            status = status | {"certificate": base64.b64encode(issued.encode()).decode()}
        await self.api.set_status(self.resource, request, status)
