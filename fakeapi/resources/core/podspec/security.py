"""Security contexts, and the annotations that came before them."""

import re
from collections.abc import Mapping

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj

from . import windows
from .rules import MAX_INT32, as_struct, between, descending_path
from .walk import all_containers

APPARMOR_PREFIX = "container.apparmor.security.beta.kubernetes.io/"
SECCOMP_PREFIX = "container.seccomp.security.alpha.kubernetes.io/"
SECCOMP_POD = "seccomp.security.alpha.kubernetes.io/pod"
_PROFILE_TYPES = ("Localhost", "RuntimeDefault", "Unconfined")
_SYSCTL_PART = "[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
_SYSCTL = rf"({_SYSCTL_PART}[\./])*{_SYSCTL_PART}"
_IPC_SYSCTLS = ("kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.")


def _ids(path: str, context: Obj, *fields: str) -> Errors:
    for name in fields:
        if name in context:
            yield from between(f"{path}.{name}", context[name], 0, MAX_INT32)


def validate_container_context(path: str, context: Obj, spec: Obj) -> Errors:
    yield from _ids(path, context, "runAsUser", "runAsGroup")
    if "procMount" in context:
        yield from checks.one_of(f"{path}.procMount", context["procMount"], ("Default", "Unmasked"))
        if context["procMount"] == "Unmasked" and spec.get("hostUsers", True):
            yield field.invalid(f"{path}.procMount", "Unmasked", "`hostUsers` must be false to use `Unmasked`")
    yield from _validate_seccomp(path, context)
    if context.get("allowPrivilegeEscalation") is False:
        refusal = "cannot set `allowPrivilegeEscalation` to false and"
        if context.get("privileged"):
            yield field.invalid(path, _shown(context), f"{refusal} `privileged` to true")
        if "CAP_SYS_ADMIN" in context.get("capabilities", NOTHING).get("add", ()):
            yield field.invalid(path, _shown(context), f"{refusal} `capabilities.Add` CAP_SYS_ADMIN")
    yield from _validate_windows_options(path, context)
    yield from _validate_apparmor(path, context)


def _shown(context: Obj) -> Obj:
    def struct(name: str, **zeros: object) -> Obj | None:
        return as_struct(context[name], **zeros) if name in context else None

    plain = (
        "runAsUser",
        "runAsGroup",
        "runAsNonRoot",
        "readOnlyRootFilesystem",
        "allowPrivilegeEscalation",
        "procMount",
    )
    windows = context.get("windowsOptions")
    return {
        "Capabilities": struct("capabilities", add=None, drop=None),
        "Privileged": context.get("privileged"),
        "SELinuxOptions": struct("seLinuxOptions", user="", role="", type="", level=""),
        "WindowsOptions": windows,
        **as_struct(context, **dict.fromkeys(plain)),
        "SeccompProfile": struct("seccompProfile", type="", localhostProfile=None),
        "AppArmorProfile": struct("appArmorProfile", type="", localhostProfile=None),
    }


def validate_pod_context(path: str, spec: Obj) -> Errors:
    """`path` is that of the spec."""
    at, context = f"{path}.securityContext", spec["securityContext"]
    yield from _ids(at, context, "fsGroup", "runAsUser", "runAsGroup")
    for index, group in enumerate(context.get("supplementalGroups", ())):
        yield from between(f"{at}.supplementalGroups[{index}]", group, 0, MAX_INT32)
    if spec.get("shareProcessNamespace") and "hostPID" in spec:
        detail = "ShareProcessNamespace and HostPID cannot both be enabled"
        yield field.invalid(f"{at}.shareProcessNamespace", True, detail)
    yield from _validate_sysctls(f"{at}.sysctls", context.get("sysctls", []), spec)
    yield from _optional_choice(at, context, "fsGroupChangePolicy", "Always", "OnRootMismatch")
    yield from _validate_seccomp(at, context)
    yield from _validate_windows_options(at, context)
    yield from _validate_apparmor(at, context)
    yield from _optional_choice(at, context, "supplementalGroupsPolicy", "Merge", "Strict")
    yield from _optional_choice(at, context, "seLinuxChangePolicy", "Recursive")


def _optional_choice(path: str, context: Obj, name: str, *supported: str) -> Errors:
    if name in context:
        yield from checks.one_of(f"{path}.{name}", context[name], supported)


def _validate_sysctls(path: str, sysctls: list[Obj], spec: Obj) -> Errors:
    seen: set[str] = set()
    for index, sysctl in enumerate(sysctls):
        at, name = f"{path}[{index}].name", sysctl["name"]
        if not name:
            yield field.required(at)
        elif len(name) > 253 or not re.fullmatch(_SYSCTL, name):
            yield field.invalid(at, name, f"must have at most 253 characters and match regex ^{_SYSCTL}$")
        elif name in seen:
            yield field.duplicate(at, name)
        seen.add(name)
        for host, prefixes in (("hostNetwork", ("net.",)), ("hostIPC", _IPC_SYSCTLS)):
            if host in spec and name.replace("/", ".").startswith(prefixes):
                yield field.invalid(at, name, f"may not be specified when '{host}' is true")


def _validate_seccomp(path: str, context: Obj) -> Errors:
    if (profile := context.get("seccompProfile")) is None:
        return
    at, kind = f"{path}.seccompProfile", profile["type"]
    if not kind:
        yield field.required(f"{at}.type", "type is required when seccompProfile is set")
    else:
        yield from checks.one_of(f"{at}.type", kind, _PROFILE_TYPES)
    if kind != "Localhost":
        if "localhostProfile" in profile:
            shown = as_struct(profile, type="", localhostProfile=None)
            yield field.invalid(f"{at}.localhostProfile", shown, "can only be set when seccomp type is Localhost")
    elif "localhostProfile" in profile:
        yield from descending_path(f"{at}.localhostProfile", profile["localhostProfile"])
    else:
        yield field.required(f"{at}.localhostProfile", "must be set when seccomp type is Localhost")


def _validate_apparmor(path: str, context: Obj) -> Errors:
    if (profile := context.get("appArmorProfile")) is None:
        return
    kind, local = profile["type"], profile.get("localhostProfile")
    at = f"{path}.appArmorProfile.localhostProfile"
    if not kind:
        yield field.required(f"{path}.appArmorProfile.type", "type is required when appArmorProfile is set")
    elif kind not in _PROFILE_TYPES:
        yield field.unsupported(f"{path}.appArmorProfile.type", kind, _PROFILE_TYPES)
    elif kind != "Localhost":
        if local is not None:
            yield field.invalid(at, local, "can only be set when AppArmor type is Localhost")
    elif not local:
        yield field.required(at, "must be set when AppArmor type is Localhost")
    elif local != local.strip():
        yield field.invalid(at, local, "must not be padded with whitespace")
    elif len(local) > 4095:
        yield field.too_long(at, 4095)


def _validate_windows_options(path: str, context: Obj) -> Errors:
    if "windowsOptions" in context:
        yield from windows.validate_options(f"{path}.windowsOptions", context["windowsOptions"])


def profile_of_annotation(value: str) -> Obj | None:
    """The seccomp or AppArmor profile that an annotation stands for."""
    if value.startswith("localhost/"):
        return {"type": "Localhost", "localhostProfile": value.removeprefix("localhost/")}
    kind = {"runtime/default": "RuntimeDefault", "unconfined": "Unconfined"}.get(value)
    return {"type": kind} if kind else None


def validate_profile_annotations(path: str, annotations: Mapping[str, str], spec: Obj) -> Errors:
    for key, value in annotations.items():
        at = f"{path}[{key}]"
        if key == SECCOMP_POD or key.startswith(SECCOMP_PREFIX):
            if value.startswith("localhost/"):
                yield from descending_path(f"{path}.{key}", value.removeprefix("localhost/"))
            elif value != "docker/default" and profile_of_annotation(value) is None:
                yield field.invalid(f"{path}.{key}", value, "must be a valid seccomp profile")
        elif key.startswith(APPARMOR_PREFIX):
            name = key.removeprefix(APPARMOR_PREFIX)
            if all(container["name"] != name for container in all_containers(spec)):
                yield field.invalid(at, name, "container not found")
            if value and profile_of_annotation(value) is None:
                yield field.invalid(at, value, f"invalid AppArmor profile name: {field.quote(value)}")
