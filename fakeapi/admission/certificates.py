"""Who may ask for, approve and sign a certificate. Upstream: plugin/pkg/admission/certificates."""

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj
from fakeapi.resources.certificates import validation
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Admission, Call

_NAME = "certificatesigningrequests.certificates.k8s.io"
_CLIENT_SIGNER = "kubernetes.io/kube-apiserver-client"


class SignerPermissions(Admission):
    """Deciding on a request, and issuing its certificate, each need a right on its signer."""

    resources = (f"{_NAME}/approval", f"{_NAME}/status")

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None and old is not None
        verb, signer = "approve" if call.subresource == "approval" else "sign", old["spec"]["signerName"]
        if verb == "sign" and new["status"] == old["status"]:
            return
        for name in (signer, f"{signer.partition('/')[0]}/*"):
            if call.registry.authorizer.decide(
                call.user, Attributes(verb, call.resource.group, "signers", "", "", name)
            ).allowed:
                return
        why = f"user not permitted to {verb} requests with signerName {quote(signer)}"
        raise errors.forbidden(call.resource, call.name, why)


class NoMasterCertificates(Admission):
    resources = (_NAME,)
    operations = ("CREATE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if new["spec"]["signerName"] == _CLIENT_SIGNER:
            subject = validation.parse_request(new["spec"]["request"]).subject
            if any(part.rfc4514_string() == "O=system:masters" for part in subject):
                why = f"use of {_CLIENT_SIGNER} signer with system:masters group is not allowed"
                raise errors.forbidden(call.resource, call.name, why)
