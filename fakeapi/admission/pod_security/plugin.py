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
from fakeapi.meta.objects import Obj, dig, labels_of, name_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.podspec.walk import all_containers
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store.indexes import by_namespace

from ..errors import forbidden
from .standards import violations

_PREFIX = "pod-security.kubernetes.io/"
_LEVELS = ("privileged", "baseline", "restricted")
_VERSION = re.compile(r"latest|v1\.(0|[1-9][0-9]{0,17})")
_TEMPLATES = {
    "podtemplates": ("template",),
    "cronjobs.batch": ("spec", "jobTemplate", "spec", "template"),
    **dict.fromkeys(("replicationcontrollers", "jobs.batch"), ("spec", "template")),
    **{f"{kind}s.apps": ("spec", "template") for kind in ("replicaset", "deployment", "statefulset", "daemonset")},
}
_EXEMPT = ("deployer", "build", "openshift-deploy")
"""These controllers make deployer, build and hook pods, which a real cluster amends by SecurityContextConstraints."""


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


def _warning_policy(labels: Mapping[str, str]) -> _Policy:
    """What is enforced is also warned of, unless the labels say otherwise."""
    enforced, warned = _policy(labels, "enforce"), _policy(labels, "warn")
    if f"{_PREFIX}warn" in labels or enforced.level == "privileged":
        return warned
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


def _warn(call: Call, pod: Obj) -> None:
    if call.response is not None and (faults := (policy := _warning_policy(_namespace_labels(call))).faults(pod)):
        call.warn(f"would violate PodSecurity {policy}: {faults}")


def _images(pod: Obj) -> list[str | None]:
    return [container.get("image") for container in all_containers(pod["spec"])]


class PodSecurity(Admission):
    resources = ("pods", "pods/ephemeralcontainers")

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if call.user.controller in _EXEMPT or (old is not None and _images(new) == _images(old)):
            return
        if faults := (policy := _policy(_namespace_labels(call), "enforce")).faults(new):
            raise forbidden(call, new, f"violates PodSecurity {policy}: {faults}")
        _warn(call, new)


class TemplateSecurity(Admission):
    resources = tuple(_TEMPLATES)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if (template := dig(new, *_TEMPLATES[call.resource.name])) is not None:
            _warn(call, template)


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
