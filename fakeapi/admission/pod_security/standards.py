"""The Pod Security Standards: what the levels `baseline` and `restricted` forbid, version by version.

Upstream: k8s.io/pod-security-admission/policy.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig
from fakeapi.resources.core.podspec.walk import PROBES, all_containers

_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
_VOLUME_TYPES = {
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image"),
    *("persistentVolumeClaim", "projected", "secret"),
}
# What is allowed, with the minor version from which on it is.
_SELINUX_TYPES = {"container_t": 0, "container_init_t": 0, "container_kvm_t": 0, "container_engine_t": 31}
_SYSCTLS = {
    "kernel.shm_rmid_forced": 0,
    **dict.fromkeys(("net.ipv4.ip_local_port_range", "net.ipv4.ip_unprivileged_port_start"), 0),
    **dict.fromkeys(("net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range"), 0),
    "net.ipv4.ip_local_reserved_ports": 27,
    **dict.fromkeys((f"net.ipv4.tcp_keepalive_{part}" for part in ("time", "intvl", "probes")), 29),
    "net.ipv4.tcp_fin_timeout": 29,
    **dict.fromkeys(("net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem"), 32),
}
_CONFINED = ("RuntimeDefault", "Localhost")
_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"


class Violation(NamedTuple):
    reason: str
    detail: str


class Found(NamedTuple):
    """A value, and the container that has it. The pod itself has no name here."""

    container: str | None
    value: Any


class Subject:
    """A pod or a template, to be held against the standards of one minor version."""

    def __init__(self, pod: Obj, minor: float) -> None:
        self.spec: Obj = pod["spec"]
        self.annotations: dict[str, str] = dig(pod, "metadata", "annotations", default={})
        self.minor = minor
        self.containers = all_containers(self.spec)

    def settings(self, *path: str, but: Iterable[object] = ()) -> list[Found]:
        """Wherever a security context sets this field, to another value than these."""
        holders = [(None, self.spec), *((each["name"], each) for each in self.containers)]
        found = (Found(name, dig(holder, "securityContext", *path)) for name, holder in holders)
        return [each for each in found if each.value not in (None, *but)]

    def lacking(self, is_met: Callable[[Any], bool], *path: str) -> list[Found]:
        """The containers whose own value of a field does not do."""
        found = (Found(each["name"], dig(each, "securityContext", *path)) for each in self.containers)
        return [each for each in found if not is_met(each.value)]

    def unset(self, *path: str) -> list[Found]:
        """The containers that neither set a field nor inherit it."""
        is_inherited = dig(self.spec, "securityContext", *path) is not None
        return [] if is_inherited else self.lacking(lambda value: value is not None, *path)

    def added(self, allowed: Iterable[str]) -> list[Found]:
        extra = (Found(name, set(added).difference(allowed)) for name, added in self.settings("capabilities", "add"))
        return [each for each in extra if each.value]


def violations(pod: Obj, level: str, minor: float) -> list[Violation]:
    """In the order in which the real server lists them. Some restricted rules stand in for their baseline kin."""
    if level == "privileged":
        return []
    subject = Subject(pod, minor)
    rules = [rule for rule in _BASELINE if minor >= rule.since]
    if level == "restricted":
        stricter = [rule for rule in _RESTRICTED if minor >= rule.since]
        is_windows = minor >= 25 and dig(subject.spec, "os", "name") == "windows"
        rules = [rule for rule in rules if all(rule.check is not each.replaces for each in stricter)]
        rules += [rule for rule in stricter if not (is_windows and rule.linux_only)]
    return [violation for rule in rules for violation in rule.check(subject)]


def _plural(noun: str, count: int) -> str:
    return noun + "s" * (count > 1)


def _quoted(values: Iterable[str]) -> str:
    return ", ".join(map(quote, values))


def _named(noun: str, names: list[str]) -> str:
    return f"{_plural(noun, len(names))} {_quoted(names)}"


def _who(found: list[Found], *others: str) -> str:
    names = [each.container for each in found if each.container is not None]
    parts = ["pod"] * (len(names) < len(found)) + [_named("container", names)] * bool(names)
    return " and ".join([*parts, *others])


def _distinct(found: list[Found]) -> list[str]:
    return sorted({each.value for each in found})


def _all_of(found: list[Found]) -> list[str]:
    return sorted({value for each in found for value in each.value})


def _uses(count: int) -> str:
    return "use" if count > 1 else "uses"


def _app_armor(pod: Subject) -> Iterator[Violation]:
    fields = pod.settings("appArmorProfile", "type", but=_CONFINED)
    annotations = sorted(
        f"{key}={quote(value)}"
        for key, value in pod.annotations.items()
        if key.startswith(_APPARMOR_ANNOTATION) and not _is_confined(value, "", "runtime/default")
    )
    if values := [*_distinct(fields), *annotations]:
        who = _who(fields, *[_plural("annotation", len(annotations))] * bool(annotations))
        shown = ", ".join(f'"{value}"' for value in values)
        yield Violation(
            _plural("forbidden AppArmor profile", len(values)), f"{who} must not set AppArmor profile type to {shown}"
        )


def _is_confined(annotation: str, *defaults: str) -> bool:
    return annotation in defaults or annotation.startswith("localhost/")


def _must_not_add(found: list[Found]) -> str:
    return f"{_who(found)} must not include {_quoted(_all_of(found))} in securityContext.capabilities.add"


def _default_capabilities(pod: Subject) -> Iterator[Violation]:
    if found := pod.added(_CAPABILITIES):
        yield Violation("non-default capabilities", _must_not_add(found))


def _host_namespaces(pod: Subject) -> Iterator[Violation]:
    if shared := [f"{name}=true" for name in ("hostNetwork", "hostPID", "hostIPC") if pod.spec.get(name)]:
        yield Violation("host namespaces", ", ".join(shared))


def _host_paths(pod: Subject) -> Iterator[Violation]:
    if names := [volume["name"] for volume in pod.spec.get("volumes", ()) if "hostPath" in volume]:
        yield Violation("hostPath volumes", _named("volume", names))


def _host_ports(pod: Subject) -> Iterator[Violation]:
    ports = (
        Found(each["name"], [str(port["hostPort"]) for port in each.get("ports", ()) if "hostPort" in port])
        for each in pod.containers
    )
    if found := [each for each in ports if each.value]:
        numbers = _all_of(found)
        shown = f"{_plural('hostPort', len(numbers))} {', '.join(numbers)}"
        yield Violation("hostPort", f"{_who(found)} {_uses(len(found))} {shown}")


def _handler_hosts(pod: Subject) -> Iterator[Violation]:
    found = []
    for container in pod.containers:
        handlers = [*map(container.get, PROBES), *container.get("lifecycle", {}).values()]
        hosts = [dig(handler, action, "host") for handler in handlers for action in ("httpGet", "tcpSocket")]
        if named := [host for host in hosts if host]:
            found.append(Found(container["name"], named))
    if found:
        who = _who(sorted(found))
        yield Violation(
            "probe or lifecycle host", f"{who} {_uses(len(found))} {_named('probe or lifecycle host', _all_of(found))}"
        )


def _privileged(pod: Subject) -> Iterator[Violation]:
    if found := pod.settings("privileged", but=[False]):
        yield Violation("privileged", f"{_who(found)} must not set securityContext.privileged=true")


def _proc_mount(pod: Subject) -> Iterator[Violation]:
    if found := pod.settings("procMount", but=["Default"]):
        values = _quoted(_distinct(found))
        yield Violation("procMount", f"{_who(found)} must not set securityContext.procMount to {values}")


def _selinux(pod: Subject) -> Iterator[Violation]:
    allowed = [name for name, since in _SELINUX_TYPES.items() if pod.minor >= since]
    types = pod.settings("seLinuxOptions", "type", but=allowed)
    others = {name: pod.settings("seLinuxOptions", name) for name in ("user", "role")}
    culprits = {each.container for found in (types, *others.values()) for each in found}
    if found := [each for each in pod.settings("seLinuxOptions") if each.container in culprits]:
        faults = [_named("type", _distinct(types))] * bool(types)
        faults += [f"{name} may not be set" for name, found_there in others.items() if found_there]
        detail = f"{_who(found)} set forbidden securityContext.seLinuxOptions: {'; '.join(faults)}"
        yield Violation("seLinuxOptions", detail)


def _unconfined_seccomp(pod: Subject) -> Iterator[Violation]:
    if pod.minor < 19:
        keys = [f"container.seccomp.security.alpha.kubernetes.io/{each['name']}" for each in pod.containers]
        given = {key: pod.annotations.get(key) for key in ("seccomp.security.alpha.kubernetes.io/pod", *keys)}
        if shown := sorted(
            f"{key}={quote(value)}"
            for key, value in given.items()
            if value is not None and not _is_confined(value, "runtime/default", "docker/default")
        ):
            yield Violation("seccompProfile", f"forbidden {_plural('annotation', len(shown))} {', '.join(shown)}")
    elif found := pod.settings("seccompProfile", "type", but=_CONFINED):
        values = _quoted(_distinct(found))
        yield Violation("seccompProfile", f"{_who(found)} must not set securityContext.seccompProfile.type to {values}")


def _sysctls(pod: Subject) -> Iterator[Violation]:
    names = [each["name"] for each in dig(pod.spec, "securityContext", "sysctls", default=())]
    if unsafe := [name for name in names if name not in _SYSCTLS or pod.minor < _SYSCTLS[name]]:
        yield Violation("forbidden sysctls", ", ".join(unsafe))


def _host_process(pod: Subject) -> Iterator[Violation]:
    if found := pod.settings("windowsOptions", "hostProcess", but=[False]):
        yield Violation("hostProcess", f"{_who(found)} must not set securityContext.windowsOptions.hostProcess=true")


def _escalation(pod: Subject) -> Iterator[Violation]:
    if found := pod.lacking(lambda value: value is False, "allowPrivilegeEscalation"):
        detail = f"{_who(found)} must set securityContext.allowPrivilegeEscalation=false"
        yield Violation("allowPrivilegeEscalation != false", detail)


def _no_capabilities(pod: Subject) -> Iterator[Violation]:
    faults = []
    if keeping := pod.lacking(lambda dropped: "ALL" in (dropped or ()), "capabilities", "drop"):
        faults.append(f'{_who(keeping)} must set securityContext.capabilities.drop=["ALL"]')
    if adding := pod.added(["NET_BIND_SERVICE"]):
        faults.append(_must_not_add(adding))
    if faults:
        yield Violation("unrestricted capabilities", "; ".join(faults))


def _volume_types(pod: Subject) -> Iterator[Violation]:
    if volumes := [each for each in pod.spec.get("volumes", ()) if _VOLUME_TYPES.isdisjoint(each)]:
        types = sorted({name for volume in volumes for name in volume} - {"name"})
        who = _named("volume", [volume["name"] for volume in volumes])
        yield Violation(
            "restricted volume types", f"{who} {_uses(len(volumes))} {_named('restricted volume type', types)}"
        )


def _non_root(pod: Subject) -> Iterator[Violation]:
    if found := pod.settings("runAsNonRoot", but=[True]):
        yield Violation("runAsNonRoot != true", f"{_who(found)} must not set securityContext.runAsNonRoot=false")
    elif found := pod.unset("runAsNonRoot"):
        yield Violation("runAsNonRoot != true", f"pod or {_who(found)} must set securityContext.runAsNonRoot=true")


def _root_user(pod: Subject) -> Iterator[Violation]:
    if found := [each for each in pod.settings("runAsUser") if each.value == 0]:
        yield Violation("runAsUser=0", f"{_who(found)} must not set runAsUser=0")


def _seccomp(pod: Subject) -> Iterator[Violation]:
    if unconfined := list(_unconfined_seccomp(pod)):
        yield from unconfined
    elif found := pod.unset("seccompProfile", "type"):
        wanted = 'securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"'
        yield Violation("seccompProfile", f"pod or {_who(found)} must set {wanted}")


_Check = Callable[[Subject], Iterator[Violation]]


class _Rule(NamedTuple):
    check: _Check
    since: int = 0
    replaces: _Check | None = None
    linux_only: bool = False


_BASELINE = (
    *map(_Rule, (_app_armor, _default_capabilities, _host_namespaces, _host_paths, _host_ports)),
    _Rule(_handler_hosts, since=34),
    *map(_Rule, (_privileged, _proc_mount, _selinux, _unconfined_seccomp, _sysctls, _host_process)),
)
_RESTRICTED = (
    _Rule(_escalation, since=8, linux_only=True),
    _Rule(_no_capabilities, since=22, replaces=_default_capabilities, linux_only=True),
    _Rule(_volume_types, replaces=_host_paths),
    _Rule(_non_root),
    _Rule(_root_user, since=23),
    _Rule(_seccomp, since=19, replaces=_unconfined_seccomp, linux_only=True),
)
