"""Who may choose a Route's host and certificates. A project's admin may set a host, but not change it."""

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, dig
from fakeapi.resources.core.secret import SECRETS
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.strategy import WriteContext

from .validation import SECRET_PARTS

_ROUTER = User("system:serviceaccount:openshift-ingress:router", ())
_NO_PERMISSION = "you do not have permission to set the {} field of the route"
_NO_CERTIFICATES = "you do not have permission to set certificate fields on the route"


def _may(call: WriteContext, verb: str) -> bool:
    wanted = Attributes(verb, call.resource.group, call.resource.plural, "custom-host", call.namespace)
    return call.registry.authorizer.decide(call.user, wanted).allowed


def _certificates(spec: Obj) -> Obj:
    return {part: value for part in SECRET_PARTS if (value := dig(spec, "tls", part))}


def check_create(call: WriteContext, spec: Obj) -> Errors:
    if "host" in spec and not _may(call, "create"):
        yield field.forbidden("spec.host", _NO_PERMISSION.format("host"))
    elif _certificates(spec) and not _may(call, "create"):
        yield field.forbidden("spec.tls", _NO_CERTIFICATES)
    yield from _external_certificate(call, spec)


def check_update(call: WriteContext, spec: Obj, before: Obj) -> Errors:
    moved = next((name for name in ("host", "subdomain") if spec.get(name) != before.get(name)), None)
    new, old = _certificates(spec), _certificates(before)
    if moved and not _may(call, "update"):
        yield field.invalid(f"spec.{moved}", spec.get(moved, ""), _NO_PERMISSION.format(moved))
    elif new and new != old and not (_may(call, "update") or _may(call, "create")):
        changed = [part for part in SECRET_PARTS if new.get(part) != old.get(part)]
        yield from (field.invalid(f"spec.tls.{part}", new.get(part, ""), _NO_CERTIFICATES) for part in changed)
    yield from _external_certificate(call, spec)


def _external_certificate(call: WriteContext, spec: Obj) -> Errors:
    """It must be a TLS Secret that the router may read."""
    path, tls = "spec.tls.externalCertificate", spec.get("tls", {})
    name = dig(tls, "externalCertificate", "name")
    if not name or "certificate" in tls or tls["termination"] == "passthrough":
        return
    if not _may(call, "create"):
        yield field.forbidden(path, "user does not have create permission on custom-host")
    for verb in ("get", "watch", "list"):
        if not call.registry.authorizer.decide(
            _ROUTER, Attributes(verb, "", "secrets", "", call.namespace, name)
        ).allowed:
            yield field.forbidden(path, f"router serviceaccount does not have permission to {verb} this secret")
    if (secret := call.registry.find(SECRETS, (call.namespace, name))) is None:
        yield field.not_found(path, f'secrets "{name}" not found')
    elif secret["type"] != "kubernetes.io/tls":
        yield field.invalid(path, name, 'secret of type "kubernetes.io/tls" required')
