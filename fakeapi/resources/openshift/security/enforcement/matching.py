"""Which SecurityContextConstraints admits a pod: who may use which, and in what order they are tried.

Upstream: pkg/securitycontextconstraints/sccadmission and util/sort in openshift/apiserver-library-go.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import orjson

from fakeapi.meta import field
from fakeapi.meta.field import quote
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, name_of
from fakeapi.rest.authorizer import Attributes, Authorizer

from .faults import faults
from .filling import filled
from .provider import Provider, check_namespace, provider_of

GROUP = "security.openshift.io"
FOR_EVERYONE = ("restricted-v2", "restricted-v3")
"""The constraints that the default policy lets all authenticated users use."""
_MOST_FAULTS = 1000
"""For each constraint. A pod's host ports make faults by the square of its containers."""
_HARMLESS_VOLUMES = frozenset(("secret", "configMap", "emptyDir", "downwardAPI", "projected", "none"))
_STRATEGY_POINTS = {"RunAsAny": 40_000, "MustRunAsNonRoot": 30_000, "MustRunAsRange": 20_000, "MustRunAs": 10_000}
_FLAG_POINTS = {"allowPrivilegedContainer": 1_600_000, "allowHostPorts": 800_000, "allowHostNetwork": 400_000}
_WOULD_FIT_RESTRICTED = field.forbidden(
    "no access to scc/restricted",
    "the pod fails to validate against the `restricted-v2` security context constraint, "
    "but would validate successfully against the `restricted` security context constraint",
)


class Match(NamedTuple):
    pod: Obj
    """The pod as the constraint has filled it in."""
    scc: str
    subject: str
    """Who may use the constraint: `serviceaccount` or `user`."""


@cache
def default_constraints() -> list[Obj]:
    """Returns those of a new cluster. They derive from the manifests of openshift/cluster-kube-apiserver-operator."""
    constraints: list[Obj] = orjson.loads(Path(__file__).with_name("defaults.json").read_bytes())
    return constraints


def _points(scc: Obj) -> int:
    """The more that a constraint allows, the more points it has."""
    volumes = set(scc["volumes"] or ())
    allowed, drops = (
        [name.upper() for name in scc[part] or ()] for part in ("allowedCapabilities", "requiredDropCapabilities")
    )
    capabilities = 5000 + 300 * len(scc["defaultAddCapabilities"] or ())
    capabilities += 4000 if "*" in allowed or "ALL" in allowed else 10 * len(allowed)
    capabilities -= 3000 if "ALL" in drops else 50 * len(drops)
    return (
        sum(points for flag, points in _FLAG_POINTS.items() if scc[flag])
        + (200_000 if volumes & {"hostPath", "*"} else 100_000 if volumes - _HARMLESS_VOLUMES else 0)
        + sum(_STRATEGY_POINTS[scc[part]["type"]] for part in ("runAsUser", "seLinuxContext"))
        + min(max(capabilities, 0), 9999)
    )


def providers(constraints: Iterable[Obj], namespace: Obj, first: str = "") -> list[Provider]:
    """Returns them in the order in which they are tried. Raises ValueError if any one of them cannot work."""
    check_namespace(namespace)
    found, problems = [], []
    for scc in sorted(
        constraints, key=lambda scc: (name_of(scc) != first, -(scc["priority"] or 0), _points(scc), name_of(scc))
    ):
        try:
            found.append(provider_of(scc, namespace))
        except ValueError as error:
            problems.append(error)
    if problems:
        raise ValueError(field.summary(problems))
    return found


def may_use(authorizer: Authorizer, user: User, scc: Obj, namespace: str) -> bool:
    if user.name in (scc["users"] or ()) or not set(user.groups).isdisjoint(scc["groups"] or ()):
        return True
    use = Attributes("use", GROUP, "securitycontextconstraints", "", namespace, name_of(scc))
    return authorizer.decide(user, use).allowed


def fitted(provider: Provider, pod: Obj) -> Obj | None:
    """Returns the pod as the constraint fills it in, or None if the constraint forbids it."""
    result = filled(provider, pod)
    return None if any(faults(provider, result)) else result


def choose(
    candidates: Sequence[Provider], pod: Obj, subject_of: Callable[[Obj], str], accepts: Callable[[Obj], bool]
) -> Match | list[str]:
    """Returns the first match, or else what each candidate has against the pod.

    `subject_of` tells who may use a constraint, if anybody does. `accepts` tells whether the request allows the changes
    that a constraint makes.
    """
    subjects = {}
    for provider in candidates:
        subject = subjects[provider.name] = subject_of(provider.scc)
        if subject and (result := fitted(provider, pod)) is not None and accepts(result):
            return Match(result, provider.name, subject)
    entries: list[field.FieldError] = []
    for provider in candidates:
        if subjects[provider.name]:
            entries += islice(faults(provider, filled(provider, pod)), _MOST_FAULTS)
        else:
            entries.append(field.forbidden(f"provider {quote(provider.name)}", "not usable by user or serviceaccount"))
    if "restricted-v2" in subjects and subjects.get("restricted") == "":
        entries += [_WOULD_FIT_RESTRICTED for each in candidates if each.name == "restricted" and fitted(each, pod)]
    return list(map(str, entries))
