"""Which of the Routes that want one host get it, under the default policy of OpenShift's router.

Upstream: pkg/router/controller/host_admitter.go in openshift/router.
"""

from collections.abc import Iterator, Sequence

from fakeapi.meta import field
from fakeapi.meta.objects import Obj, dig, name_of, namespace_of

from . import certificates

_ADMITTED = {"type": "Admitted", "status": "True"}


def verdicts(host: str, oldest_first: Sequence[Obj]) -> Iterator[Obj]:
    """The Admitted condition of each. The oldest Route's namespace owns the host, and its Routes share it by path."""
    owner: Obj | None = None
    paths: set[str] = set()
    terminations: set[str] = set()
    for route in oldest_first:
        path, termination = route["spec"].get("path", ""), dig(route, "spec", "tls", "termination")
        # A passthrough Route takes all of the host's TLS traffic, so it excludes any other with TLS.
        collides = path in paths or (termination and terminations and "passthrough" in {termination, *terminations})
        if route["spec"]["wildcardPolicy"] == "Subdomain":
            yield _refused("RouteNotAdmitted", "wildcard routes are not allowed")
        elif owner and namespace_of(owner) != namespace_of(route):
            message = f"a route in another namespace holds {host} and is older than {name_of(route)}"
            yield _refused("HostAlreadyClaimed", message)
        elif owner and collides:
            yield _refused("HostAlreadyClaimed", f"route {name_of(owner)} already exposes {host} and is older")
        else:
            owner = owner or route
            paths.add(path)
            terminations.update([termination] if termination else [])
            unusable = list(certificates.problems(route["spec"].get("tls", {})))  # it holds its claim all the same
            yield _refused("ExtendedValidationFailed", field.summary(unusable)) if unusable else _ADMITTED


def _refused(reason: str, message: str) -> Obj:
    return _ADMITTED | {"status": "False", "reason": reason, "message": message}
