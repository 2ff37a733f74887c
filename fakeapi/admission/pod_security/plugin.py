"""Holds pods to the level that their namespace's labels name, and warns of templates and pods that fall short.

Upstream: k8s.io/pod-security-admission/admission.
"""

import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import quote
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, labels_of, name_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.podspec.walk import all_containers
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store.indexes import by_namespace

from ..errors import forbidden
from ..pod_templates import TEMPLATES, template_of
from .standards import violations

_PREFIX = "pod-security.kubernetes.io/"
_LEVELS = ("privileged", "baseline", "restricted")
_VERSION = re.compile(r"latest|v1\.(0|[1-9][0-9]{0,17})")


class _Policy(NamedTuple):
    level: str
    version: str

    def __str__(self) -> str:
        return quote(f"{self.level}:{self.version}")

    @property
    def strictness(self) -> int:
        return _LEVELS.index(self.level)

    @property
    def minor(self) -> float:
        return math.inf if self.version == "latest" else int(self.version.removeprefix("v1."))

    def faults(self, pod: Obj) -> str:
        return ", ".join(f"{reason} ({detail})" for reason, detail in violations(pod, self.level, self.minor))


def _policy(labels: Mapping[str, str], mode: str) -> _Policy:
    """Only a loaded dump can hold a label that is not valid. Then the strictest reading holds."""
    level, version = labels.get(_PREFIX + mode, "privileged"), labels.get(f"{_PREFIX}{mode}-version", "latest")
    return _Policy(level if level in _LEVELS else "restricted", version if _VERSION.fullmatch(version) else "latest")


def _warning_policy(labels: Mapping[str, str], default: str) -> _Policy:
    """What is enforced is also warned of, unless the labels say otherwise."""
    enforced, warned = _policy(labels, "enforce"), _policy(labels, "warn")
    if f"{_PREFIX}warn" in labels:
        return warned
    if enforced.strictness <= _LEVELS.index(default):
        return warned._replace(level=default)
    return enforced._replace(version=warned.version) if f"{_PREFIX}warn-version" in labels else enforced


def _label_errors(labels: Mapping[str, str]) -> Errors:
    for mode in ("enforce", "audit", "warn"):
        if (level := labels.get(key := _PREFIX + mode, "privileged")) not in _LEVELS:
            yield field.invalid(f"metadata.labels[{key}]", level, f"must be one of {', '.join(_LEVELS)}")
        if not _VERSION.fullmatch(version := labels.get(f"{key}-version", "latest")):
            yield field.invalid(f"metadata.labels[{key}-version]", version, 'must be "latest" or "v1.x"')


def _namespace_labels(call: Call) -> Mapping[str, str]:
    namespace = call.registry.find(NAMESPACES, ("", call.namespace))
    return labels_of(namespace) if namespace else {}


def _images(pod: Obj) -> list[str | None]:
    return [container.get("image") for container in all_containers(pod["spec"])]


class _Warner(Admission):
    default_warning = "privileged"
    """The level that is warned of in a namespace whose labels name none."""

    def _warn(self, call: Call, pod: Obj) -> None:
        policy = _warning_policy(_namespace_labels(call), self.default_warning)
        if faults := policy.faults(pod):
            call.warn(f"would violate PodSecurity {policy}: {faults}")


class PodSecurity(_Warner):
    resources = ("pods", "pods/ephemeralcontainers")

    def is_exempt(self, user: User) -> bool:
        """These controllers make deployer, build and hook pods, which fit only once a constraint has filled them in."""
        return user.controller in ("deployer", "build", "openshift-deploy")

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if self.is_exempt(call.user) or (old is not None and _images(new) == _images(old)):
            return
        if faults := (policy := _policy(_namespace_labels(call), "enforce")).faults(new):
            raise forbidden(call, new, f"violates PodSecurity {policy}: {faults}")
        if call.response is not None:
            self._warn(call, new)


class TemplateSecurity(_Warner):
    resources = tuple(TEMPLATES)

    def as_pod(self, call: Call, template: Obj) -> Obj:
        return template

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if call.response is not None and (template := template_of(call, new)) is not None:
            self._warn(call, self.as_pod(call, template))


class NamespaceSecurity(Admission):
    resources = (NAMESPACES.name,)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        problems = list(_label_errors(labels_of(new)))
        if old is None or problems != list(_label_errors(labels_of(old))):
            errors.refuse_invalid("", NAMESPACES.kind, call.name, problems)
        if old is not None and call.response is not None:
            before, after = (_policy(labels_of(each), "enforce") for each in (old, new))
            if after.version != before.version or after.strictness > before.strictness:
                for warning in _of_existing_pods(call, after):
                    call.warn(warning)


def _of_existing_pods(call: Call, policy: _Policy) -> Iterator[str]:
    """Pods that fall short in the same ways share a line."""
    alike: dict[str, list[str]] = {}
    for pod in call.registry.table(PODS).lookup(by_namespace, call.name):
        if found := violations(pod, policy.level, policy.minor):
            alike.setdefault(", ".join(each.reason for each in found), []).append(name_of(pod))
    if alike:
        yield f"existing pods in namespace {quote(call.name)} violate the new PodSecurity enforce level {policy}"
    yield from sorted(f"{min(names)}{_and_others(len(names) - 1)}: {reasons}" for reasons, names in alike.items())


def _and_others(count: int) -> str:
    return f" (and {count} other pod{'s' * (count > 1)})" if count else ""
