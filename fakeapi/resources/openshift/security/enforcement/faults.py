"""Finds all that a constraint forbids in a pod that it has filled in. The order and the words are the real plugin's.

Upstream: the Validate methods of the provider in pkg/securitycontextconstraints/sccmatching, and its strategies.
"""

from collections.abc import Iterable

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import Verbatim, quote
from fakeapi.meta.objects import NOTHING, Obj, annotations_of, dig
from fakeapi.resources.core.podspec.walk import containers_at

from ..ranges import Range
from . import seccomp
from .filling import effective
from .provider import Provider

_HOST = {"Network": "network", "PID": "PID", "IPC": "IPC"}
_VOLUME_TYPES = {"cephfs": "cephFS", "vsphereVolume": "vsphere", "storageos": "storageOS"}
_TOKEN_BUNDLES = {"kube-root-ca.crt": "ca.crt", "openshift-service-ca.crt": "service-ca.crt"}
_SAFE_SYSCTLS = (
    "kernel.shm_rmid_forced",
    *(f"net.ipv4.{name}" for name in ("ip_local_port_range", "ip_unprivileged_port_start", "ping_group_range")),
    *(f"net.ipv4.tcp_{name}" for name in ("syncookies", "fin_timeout")),
    *(f"net.ipv4.tcp_keepalive_{name}" for name in ("time", "intvl", "probes")),
)


def faults(provider: Provider, pod: Obj) -> Errors:
    root = f"provider {provider.name}: "
    yield from _of_pod(provider, f"{root}.spec.securityContext", pod)
    with_ports = [(at, each) for at, each in containers_at("", pod["spec"]) if _host_ports(each)]
    for path, container in containers_at(root, pod["spec"]):
        yield from _of_container(provider, path, pod, container, with_ports)


def _of_pod(provider: Provider, path: str, pod: Obj) -> Errors:
    scc, spec = provider.scc, pod["spec"]
    context = spec["securityContext"]
    yield from _groups(f"{path}.fsGroup", provider.fs_groups, [context.get("fsGroup", 0)])
    yield from _groups(
        f"{path}.supplementalGroups", provider.supplemental_groups, context.get("supplementalGroups", [])
    )
    yield from _seccomp(scc, seccomp.OF_POD, annotations_of(pod).get(seccomp.OF_POD, ""))
    yield from _selinux(provider, path, context.get("seLinuxOptions"))
    yield from _host(scc, path, spec, *_HOST)
    if scc.get("userNamespaceLevel") == "RequirePodLevel" and spec.get("hostUsers", True):
        yield field.invalid(f"{path}.hostUsers", spec.get("hostUsers", "null"), "Host Users must be set to false")
    for index, sysctl in enumerate(context.get("sysctls", ())):
        at, name = f"pod.spec.securityContext.sysctls[{index}]", sysctl["name"]
        if any(covers(pattern, name) for pattern in scc.get("forbiddenSysctls", ())):
            yield field.forbidden(at, f"sysctl {quote(name)} is not allowed")
        elif not any(covers(pattern, name) for pattern in (*_SAFE_SYSCTLS, *scc.get("allowedUnsafeSysctls", ()))):
            yield field.forbidden(at, f"unsafe sysctl {quote(name)} is not allowed")
    yield from _volumes(scc, path, spec.get("volumes", []))


def _of_container(provider: Provider, path: str, pod: Obj, container: Obj, with_ports: list[tuple[str, Obj]]) -> Errors:
    scc, context = provider.scc, container.get("securityContext", NOTHING)
    yield from _user(provider, path, effective(pod, container, "runAsUser"), effective(pod, container, "runAsNonRoot"))
    yield from _selinux(provider, path, effective(pod, container, "seLinuxOptions"))
    key, annotations = seccomp.OF_CONTAINER + container["name"], annotations_of(pod)
    inherited = seccomp.as_name(pod["spec"]["securityContext"].get("seccompProfile")) or annotations.get(seccomp.OF_POD)
    own = context.get("seccompProfile")
    yield from _seccomp(scc, key, seccomp.as_name(own) if own else annotations.get(key, inherited or ""))
    if context.get("privileged") and not scc["allowPrivilegedContainer"]:
        yield field.invalid(f"{path}.privileged", True, "Privileged containers are not allowed")
    allowed = scc["allowedCapabilities"] or ()
    for name in () if "*" in allowed else dig(container, "securityContext", "capabilities", "add", default=()):
        if name not in allowed and name not in (scc["defaultAddCapabilities"] or ()):
            yield field.invalid(f"{path}.capabilities.add", name, "capability may not be added")
    yield from _host(scc, path, pod["spec"], "Network")
    for at, other in () if scc["allowHostPorts"] else with_ports:  # each container answers for the ports of all
        for port in _host_ports(other):
            yield field.invalid(f"{path}{at}.hostPort", port, "Host ports are not allowed to be used")
    yield from _host(scc, path, pod["spec"], "PID", "IPC")
    if scc["readOnlyRootFilesystem"] and not context["readOnlyRootFilesystem"]:
        yield field.invalid(f"{path}.readOnlyRootFilesystem", False, "ReadOnlyRootFilesystem must be set to true")
    if scc.get("allowPrivilegeEscalation") is False and context["allowPrivilegeEscalation"]:
        detail = "Allowing privilege escalation for containers is not allowed"
        yield field.invalid(f"{path}.allowPrivilegeEscalation", True, detail)


def covers(pattern: str, sysctl: str) -> bool:
    return sysctl.startswith(pattern[:-1]) if pattern.endswith("*") else sysctl == pattern


def _host_ports(container: Obj) -> list[int]:
    return [port["hostPort"] for port in container.get("ports", ()) if port.get("hostPort", 0) > 0]


def _host(scc: Obj, path: str, spec: Obj, *namespaces: str) -> Errors:
    for name in namespaces:
        if spec.get(f"host{name}") and not scc[f"allowHost{name}"]:
            yield field.invalid(f"{path}.host{name}", True, f"Host {_HOST[name]} is not allowed to be used")


def _groups(path: str, allowed: list[Range], groups: list[int]) -> Errors:
    if outside := [group for group in groups if allowed and not any(each.holds(group) for each in allowed)]:
        shown = Verbatim(f"[]int64{{{', '.join(map(str, groups))}}}")
        yield from (field.invalid(path, shown, f"{group} is not an allowed group") for group in outside)


def _user(provider: Provider, path: str, uid: int | None, non_root: bool | None) -> Errors:
    strategy, allowed = provider.scc["runAsUser"]["type"], provider.uids
    if allowed is not None and uid is not None and not allowed.holds(uid):
        wanted = f": {allowed.first}" if strategy == "MustRunAs" else f" in the ranges: {list(allowed)}"
        yield field.invalid(f"{path}.runAsUser", uid, f"must be{wanted}")
    elif strategy == "MustRunAsNonRoot" and non_root is False:
        yield field.invalid(f"{path}.runAsNonRoot", False, "must be true")
    elif strategy == "MustRunAsNonRoot" and uid == 0:
        yield field.invalid(f"{path}.runAsUser", 0, "running with the root UID is forbidden")


def _comparable(level: str) -> tuple[str, str, list[str]]:
    sensitivity, colon, categories = level.partition(":")
    return sensitivity, colon, sorted(categories.split(","))


def _selinux(provider: Provider, path: str, options: Obj | None) -> Errors:
    if provider.selinux is None or options is None or options == provider.selinux:
        return
    for part in ("level", "role", "type", "user"):
        wanted, found = provider.selinux.get(part, ""), options.get(part, "")
        if found != wanted and not (part == "level" and _comparable(found) == _comparable(wanted)):
            yield field.invalid(f"{path}.seLinuxOptions.{part}", found, f"must be {wanted}")


def _seccomp(scc: Obj, annotation: str, profile: str) -> Errors:
    path, listed = f"pod.metadata.annotations[{annotation}]", scc.get("seccompProfiles", ())
    spellings = seccomp.DEFAULTS if profile in seccomp.DEFAULTS else (profile,)
    if not listed and profile:
        yield field.forbidden(path, "seccomp may not be set")
    elif listed and not any(each in listed for each in ("*", *spellings)):
        yield field.forbidden(
            path, f"{profile} is not an allowed seccomp profile. Valid values are [{' '.join(listed)}]"
        )


def _volumes(scc: Obj, path: str, volumes: list[Obj]) -> Errors:
    allowed = scc["volumes"] or ()
    for index, volume in enumerate(() if "*" in allowed else volumes):
        member = next((name for name in volume if name != "name"), "emptyDir")
        kind = _VOLUME_TYPES.get(member, member)
        counts_as_secret = kind == "projected" and all(map(_is_token_source, volume[member].get("sources") or ()))
        if kind not in allowed and not (counts_as_secret and "secret" in allowed):
            yield field.invalid(f"spec.volumes[{index}]", kind, f"{kind} volumes are not allowed to be used")
    drivers = [each["driver"] for each in scc.get("allowedFlexVolumes", ())]
    for index, volume in enumerate(volumes if drivers else ()):
        if (driver := dig(volume, "flexVolume", "driver")) is not None and driver not in drivers:
            yield field.invalid(
                f"{path}.volumes[{index}].driver", driver, "Flexvolume driver is not allowed to be used"
            )


def _is_token_source(source: Obj) -> bool:
    """Whether it is among what the volume with a service account's token holds."""

    def files(member: str) -> Iterable[Obj]:
        return list(source[member].get("items", ()))

    if (token := source.get("serviceAccountToken")) is not None:
        return token["path"] == "token" and "audience" not in token
    if "configMap" in source:
        name = _TOKEN_BUNDLES.get(source["configMap"].get("name", ""))
        return [(each["key"], each["path"]) for each in files("configMap")] == [(name, name)]
    namespace = {"apiVersion": "v1", "fieldPath": "metadata.namespace"}
    return "downwardAPI" in source and all(
        each["path"] == "namespace" and each.get("fieldRef") == namespace for each in files("downwardAPI")
    )
