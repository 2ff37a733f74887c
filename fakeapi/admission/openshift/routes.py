"""A Route with TLS must have the HSTS header that the cluster's Ingress configuration requires for its host.

Upstream: pkg/route/apiserver/admission/requiredrouteannotations in openshift/openshift-apiserver.
"""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from fakeapi.meta import selectors
from fakeapi.meta.objects import Obj, annotations_of, dig
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.openshift.config.singletons import INGRESS_SETTINGS, items, spec_of, text
from fakeapi.resources.openshift.route.route import ROUTES
from fakeapi.rest.interfaces import Admission, Call

from ..errors import forbidden

_HEADER = "haproxy.router.openshift.io/hsts_header"


class RequiredRouteAnnotations(Admission):
    resources = (ROUTES.name,)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        header = annotations_of(new).get(_HEADER)
        if dig(new, "spec", "tls", "termination") not in ("edge", "reencrypt"):
            return
        if old is not None and annotations_of(old).get(_HEADER) == header:
            return
        hosts = [text(each, "host") for each in (new["spec"], *items(new, "status", "ingress"))]
        labels = dig(call.registry.find(NAMESPACES, ("", call.namespace)), "metadata", "labels", default={})
        policies = items(spec_of(call.registry, INGRESS_SETTINGS), "requiredHSTSPolicies")
        policy = next((each for each in policies if _applies(each, hosts, labels)), None)  # only the first counts
        if policy is not None and (fault := next(_faults(policy, header or ""), None)):
            raise forbidden(call, new, f"HSTS {fault}")


def _applies(policy: Any, hosts: list[str], labels: Mapping[str, str]) -> bool:
    """No schema has checked the policy. One with a malformed selector applies to nothing."""
    try:
        if not selectors.of_label_selector(dig(policy, "namespaceSelector") or {}).matches(labels):
            return False
    except (AttributeError, LookupError, TypeError, ValueError):
        return False
    return any(fnmatchcase(host, str(pattern)) for pattern in items(policy, "domainPatterns") for host in hosts)


def _faults(policy: Any, header: str) -> Iterator[str]:
    header = header.replace(" ", "").lower()
    if (found := re.search(r"max-age=([0-9]{1,10})(?![0-9])", header)) is None:
        yield "max-age must be set correctly in HSTS annotation"
        return
    most, least = (dig(policy, "maxAge", f"{end}MaxAge") for end in ("largest", "smallest"))
    if isinstance(most, int) and int(found[1]) > most:
        yield f"max-age is greater than maximum age {most}s"
    if isinstance(least, int) and int(found[1]) < least:
        yield f"max-age is less than minimum age {least}s"
    for directive in ("preload", "includeSubDomains"):
        wanted, is_given = text(policy, f"{directive}Policy").lower(), directive.lower() in header.split(";")
        if wanted == f"require{'no' if is_given else ''}{directive.lower()}":
            yield f"{directive} must {'not ' if is_given else ''}be specified"
