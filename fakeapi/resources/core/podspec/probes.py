"""Probes and lifecycle hooks."""

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from .rules import required
from .walk import PROBES

_HANDLERS = ("exec", "httpGet", "tcpSocket", "grpc", "sleep")
_COUNTS = ("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
_header_name = names.rule(
    "[-A-Za-z0-9]+", None, "a valid HTTP header must consist of alphanumeric characters or '-'", "X-Header-Name"
)


def validate_hooks_and_probes(path: str, container: Obj, grace_period: int) -> Errors:
    for name in ("postStart", "preStop") if "lifecycle" in container else ():
        if name in container["lifecycle"]:
            yield from _validate_handler(f"{path}.lifecycle.{name}", container["lifecycle"][name], grace_period)
    for name in PROBES:
        if name in container:
            yield from _validate_probe(f"{path}.{name}", container[name], is_readiness=name == "readinessProbe")


def _validate_probe(path: str, probe: Obj, *, is_readiness: bool) -> Errors:
    yield from _validate_handler(path, probe, 0)
    for name in _COUNTS:
        if probe.get(name, 0) < 0:
            yield from checks.non_negative(f"{path}.{name}", probe[name])
    if (grace := probe.get("terminationGracePeriodSeconds")) is not None:
        if grace <= 0:
            yield field.invalid(f"{path}.terminationGracePeriodSeconds", grace, "must be greater than 0")
        if is_readiness:
            yield field.invalid(f"{path}.terminationGracePeriodSeconds", grace, "must not be set for readinessProbes")
    if not is_readiness and probe["successThreshold"] != 1:
        yield field.invalid(f"{path}.successThreshold", probe["successThreshold"], "must be 1")


def _validate_handler(path: str, handler: Obj, grace_period: int) -> Errors:
    kinds = [kind for kind in _HANDLERS if kind in handler]
    if not kinds:
        yield field.required(path, "must specify a handler type")
        return
    kind = kinds[0]
    at, action = f"{path}.{kind}", handler[kind]
    if kind == "exec":
        yield from required(at, action, "command")
    elif kind != "sleep":
        yield from checks.follows(names.port_number_or_name, f"{at}.port", action["port"])
    elif not 0 <= action["seconds"] <= grace_period:
        detail = f"must be non-negative and less than terminationGracePeriodSeconds ({grace_period})"
        yield field.invalid(at, action["seconds"], detail)
    if kind == "httpGet":
        yield from checks.one_of(f"{at}.scheme", action["scheme"], ("HTTP", "HTTPS"))
        for header in action.get("httpHeaders", ()):
            yield from checks.follows(_header_name, f"{at}.httpHeaders", header["name"])
    for extra in kinds[1:]:
        yield field.forbidden(f"{path}.{extra}", "may not specify more than 1 handler type")
