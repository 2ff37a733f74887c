"""CertificateSigningRequest. A controller is the signer for `SIGNERS`, and any other signer is the user's own.

Upstream: pkg/registry/certificates/certificates.
"""

from collections.abc import Iterable, Sequence

from fakeapi.meta import conditions, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj, put
from fakeapi.rest.columns import AGE, NAME, Column, selectable
from fakeapi.rest.interfaces import STATUS, Resource, Subresource
from fakeapi.rest.strategy import Strategy, WriteContext

from . import validation

CLIENT_SIGNER, SERVING_SIGNER = "kubernetes.io/kube-apiserver-client", "kubernetes.io/kubelet-serving"
SIGNERS = (CLIENT_SIGNER, f"{CLIENT_SIGNER}-kubelet", SERVING_SIGNER)


def _dated(sent: Obj, old: Obj, now: str) -> list[Obj]:
    """The conditions that were sent, with the times that they lack."""
    result = []
    for condition in sent["status"].get("conditions", ()):
        before = conditions.of(old, condition["type"]) or {}
        since = before.get("lastTransitionTime") if before.get("status") == condition["status"] else None
        stamps = {"lastUpdateTime": now, "lastTransitionTime": since or now}
        result.append(condition | {name: condition.get(name) or stamp for name, stamp in stamps.items()})
    return result


class RequestStrategy(Strategy):
    status_unowned = ("status.conditions",)

    def unowned(self, call: WriteContext, draft: Obj) -> tuple[str, ...]:
        return ("spec", *super().unowned(call, draft))

    def check_name(self, name: str) -> Sequence[str]:
        return ()

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        spec, user = draft["spec"], call.user
        put(spec, "username", user.name)
        put(spec, "uid", user.uid)
        put(spec, "groups", list(user.groups))
        put(spec, "extra", {key: list(values) for key, values in user.extra.items()})

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        draft["spec"] = old["spec"]

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        """A change to a decision is dropped in silence."""
        dated = _dated(draft, old, call.registry.clock.stamp())
        kept = [(each["type"] in validation.DECISIONS and conditions.of(old, each["type"])) or each for each in dated]
        put(draft["status"], "conditions", kept)

    def validate(self, obj: Obj) -> Errors:
        return validation.validate_spec(obj["spec"])

    def validate_update(self, new: Obj, old: Obj) -> Iterable[FieldError]:
        return ()

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        return validation.validate_status(new, old, approving=False)


class ApprovalStrategy(Strategy):
    """Only the conditions and the metadata can change."""

    def unowned(self, call: WriteContext, draft: Obj) -> tuple[str, ...]:
        return "spec", "status.certificate"

    def reset_status(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        assert old is not None
        dated = _dated(draft, old, call.registry.clock.stamp())
        draft["spec"], draft["status"] = old["spec"], dict(old["status"])
        put(draft["status"], "conditions", dated)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        return validation.validate_status(new, old, approving=True)


def _duration(request: Obj, now: float) -> str:
    seconds = request["spec"].get("expirationSeconds")
    return "<none>" if seconds is None else times.human(seconds)


def _state(request: Obj, now: float) -> str:
    decision = next((kind for kind in ("Denied", "Approved") if conditions.of(request, kind)), "Pending")
    failed = ",Failed" if conditions.of(request, "Failed") else ""
    return decision + failed + (",Issued" if "certificate" in request["status"] else "")


CERTIFICATE_SIGNING_REQUESTS = Resource(
    api_version="certificates.k8s.io/v1",
    kind="CertificateSigningRequest",
    plural="certificatesigningrequests",
    short_names=("csr",),
    namespaced=False,
    selects_namespace=False,
    strategy=RequestStrategy(),
    subresources=(Subresource("approval", strategy=ApprovalStrategy()), STATUS),
    fields=selectable("spec.signerName"),
    columns=(
        NAME,
        AGE,
        Column("SignerName", lambda obj, now: obj["spec"]["signerName"]),
        Column("Requestor", lambda obj, now: obj["spec"].get("username", "")),
        Column("RequestedDuration", _duration),
        Column("Condition", _state),
    ),
)
