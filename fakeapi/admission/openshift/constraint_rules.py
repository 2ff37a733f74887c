"""The defaults and the validation of a SecurityContextConstraints object.

Upstream: openshift-kube-apiserver/admission/customresourcevalidation/securitycontextconstraints.
"""

import re

from fakeapi.meta import checks, errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.openshift.security.constraints import SECURITY_CONTEXT_CONSTRAINTS
from fakeapi.resources.openshift.security.enforcement.faults import covers
from fakeapi.rest.interfaces import Admission, Call

_VOLUME_TYPES = """awsElasticBlockStore azureDisk azureFile cephFS cinder configMap csi downwardAPI emptyDir ephemeral
fc flexVolume flocker gcePersistentDisk gitRepo glusterfs image iscsi nfs persistentVolumeClaim photonPersistentDisk
portworxVolume projected quobyte rbd scaleIO secret storageOS vsphere"""
_GROUP_STRATEGIES = ("fsGroup", "supplementalGroups")
_SYSCTL = r"([a-z0-9]([-_a-z0-9]*[a-z0-9])?\.)*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]"
_MAX_SYSCTL_LENGTH = 253


class ConstraintRules(Admission):
    resources = (SECURITY_CONTEXT_CONSTRAINTS.name,)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        for name in _GROUP_STRATEGIES:
            draft[name].setdefault("type", "RunAsAny")
        draft |= {"users": draft["users"] or [], "groups": draft["groups"] or [], "volumes": _volumes(draft)}
        draft.setdefault("allowPrivilegeEscalation", True)
        draft.setdefault("userNamespaceLevel", "AllowHostLevel")

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        errors.refuse_invalid(call.resource.group, call.resource.kind, call.name, _problems(new))


def _volumes(scc: Obj) -> list[str]:
    """The flag `allowHostDirVolumePlugin` decides about `hostPath`, whatever the list says."""
    listed = {"*"} if scc["volumes"] is None else set(scc["volumes"])
    if scc["allowHostDirVolumePlugin"]:
        return sorted(listed if "*" in listed else listed | {"hostPath"})
    everything = _VOLUME_TYPES.split() if "*" in listed else ()
    return sorted(listed.union(everything) - {"*", "hostPath"}) if listed else ["none"]


def _problems(scc: Obj) -> Errors:
    yield from checks.one_of("userNamespaceLevel", scc["userNamespaceLevel"], ("AllowHostLevel", "RequirePodLevel"))
    if (uid := scc["runAsUser"].get("uid", 0)) < 0:
        yield field.invalid("runAsUser.uid", uid, "uid cannot be negative")
    for name in _GROUP_STRATEGIES:
        yield from checks.one_of(f"{name}.type", scc[name]["type"], ("MustRunAs", "RunAsAny"))
        for index, span in enumerate(scc[name].get("ranges", ())):
            for end in ("min", "max"):
                if span.get(end, 0) < 0:
                    yield field.invalid(f"{name}.ranges[{index}].{end}", span[end], f"{end} cannot be negative")
            if span.get("min", 0) > span.get("max", 0):
                yield field.invalid(f"{name}.ranges[{index}].min", span, "min cannot be greater than max")
    yield from _capabilities(scc)
    if scc.get("defaultAllowPrivilegeEscalation") and not scc["allowPrivilegeEscalation"]:
        detail = (
            "Cannot set DefaultAllowPrivilegeEscalation to true without also setting AllowPrivilegeEscalation to true"
        )
        yield field.invalid("defaultAllowPrivilegeEscalation", True, detail)
    volumes, drivers = scc["volumes"], scc.get("allowedFlexVolumes", ())
    if "none" in volumes and len(volumes) > 1:
        yield field.invalid("volumes", volumes, "if 'none' is specified, no other values are allowed")
    if drivers and not {"flexVolume", "*"}.intersection(volumes):
        detail = "volumes does not include 'flexVolume' or '*', so no flex volumes are allowed"
        yield field.invalid("allowedFlexVolumes", drivers, detail)
    for index, allowed in enumerate(drivers):
        if not allowed["driver"]:
            yield field.required(f"allowedFlexVolumes[{index}].driver", "must specify a driver")
    yield from _sysctls(scc)


def _capabilities(scc: Obj) -> Errors:
    drops = scc["requiredDropCapabilities"] or ()
    for name in ("defaultAddCapabilities", "allowedCapabilities"):
        for capability in sorted(set(drops).intersection(scc[name] or ())):
            yield field.invalid(name, capability, f"capability is listed in {name} and requiredDropCapabilities")
    if drops and "*" in (scc["allowedCapabilities"] or ()):
        detail = "required capabilities must be empty when all capabilities are allowed by a wildcard"
        yield field.invalid("requiredDropCapabilities", drops, detail)


def _sysctls(scc: Obj) -> Errors:
    lists = {name: scc.get(name, ()) for name in ("allowedUnsafeSysctls", "forbiddenSysctls")}
    for name, patterns in lists.items():
        for index, pattern in enumerate(patterns):
            if len(pattern) > _MAX_SYSCTL_LENGTH or not re.fullmatch(_SYSCTL, pattern):
                form = f"must have at most {_MAX_SYSCTL_LENGTH} characters and match regex {_SYSCTL}"
                yield field.invalid(f"{name}[{index}]", pattern, form if pattern else "empty sysctl not allowed")
        if "*" in patterns and len(patterns) > 1:
            yield field.forbidden(f"{name}.items", "if '*' is present, must not specify other sysctls")
    for index, allowed in enumerate(lists["allowedUnsafeSysctls"]):
        for position, refused in enumerate(lists["forbiddenSysctls"]):
            if covers(refused, allowed):
                yield field.invalid(f"allowedUnsafeSysctls[{index}]", allowed, f"sysctl overlaps with {refused}")
            elif covers(allowed, refused):
                yield field.invalid(f"forbiddenSysctls[{position}]", refused, f"sysctl overlaps with {allowed}")
