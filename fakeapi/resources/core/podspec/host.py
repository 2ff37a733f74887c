"""What a pod asks of its host: the operating system, namespaces, names and DNS."""

from collections.abc import Sequence

from fakeapi.meta import addresses, checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj, dig

from .walk import containers_at

_NOT_FOR_WINDOWS_PODS = (
    *("securityContext.appArmorProfile", "securityContext.seLinuxOptions", "hostUsers", "hostPID", "hostIPC"),
    *("securityContext.seccompProfile", "securityContext.fsGroup", "securityContext.fsGroupChangePolicy"),
    *("securityContext.sysctls", "shareProcessNamespace", "securityContext.runAsUser", "securityContext.runAsGroup"),
    *("securityContext.supplementalGroups", "securityContext.supplementalGroupsPolicy"),
    "securityContext.seLinuxChangePolicy",
)
_NOT_FOR_WINDOWS_CONTAINERS = (
    *("appArmorProfile", "seLinuxOptions", "seccompProfile", "capabilities", "readOnlyRootFilesystem", "privileged"),
    *("allowPrivilegeEscalation", "procMount", "runAsUser", "runAsGroup"),
)
_SEARCH_PART = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
_search_domain = names.rule(
    rf"{_SEARCH_PART}(\.{_SEARCH_PART})*",
    253,
    "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', '-' or '.', "
    "and must start and end with an alphanumeric character",
    "example.com",
)


def validate_os(path: str, spec: Obj) -> Errors:
    name = spec["os"]["name"]
    if not name:
        yield field.required(f"{path}.os.name")
    elif name == "linux":
        for at, holder in ((path, spec), *containers_at(path, spec)):
            if "windowsOptions" in holder.get("securityContext", NOTHING):
                detail = "windows options cannot be set for a linux pod"
                yield field.forbidden(f"{at}.securityContext.windowsOptions", detail)
    elif name == "windows":
        found = [f"{path}.{each}" for each in _NOT_FOR_WINDOWS_PODS if dig(spec, *each.split(".")) is not None]
        for at, container in containers_at(path, spec):
            context = container.get("securityContext", NOTHING)
            found += [f"{at}.securityContext.{each}" for each in _NOT_FOR_WINDOWS_CONTAINERS if each in context]
        yield from (field.forbidden(at, "cannot be set for a windows pod") for at in found)
    else:
        yield field.unsupported(f"{path}.os", name, ("linux", "windows"))


def validate_host_process(path: str, spec: Obj) -> Errors:
    of_pod, flags = dig(spec, "securityContext", "windowsOptions", "hostProcess"), []
    for at, container in containers_at(path, spec):
        flags.append(flag := dig(container, "securityContext", "windowsOptions", "hostProcess", default=of_pod))
        if of_pod is not None and flag != of_pod:
            detail = "pod hostProcess value must be identical if both are specified"
            shown = f"{detail}, was {field.show(of_pod)}"
            yield field.invalid(f"{at}.securityContext.windowsOptions.hostProcess", flag, shown)
    if any(flags) and not all(flags):
        detail = "If pod contains any hostProcess containers then all containers must be HostProcess containers"
        yield field.invalid(path, "", detail)
    if any(flags) and "hostNetwork" not in spec:
        detail = "hostNetwork must be true if pod contains any hostProcess containers"
        yield field.invalid(f"{path}.hostNetwork", False, detail)


def validate_own_users(path: str, spec: Obj) -> Errors:
    """Checks the rules for a pod with `hostUsers: false`."""
    for name, shown in (("hostNetwork", "hostNetwork"), ("hostPID", "HostPID"), ("hostIPC", "HostIPC")):
        if name in spec:
            yield field.forbidden(f"{path}.{shown}", "when `hostUsers` is false")
    for at, container in containers_at(path, spec):
        if "volumeDevices" in container:
            yield field.forbidden(f"{at}.volumeDevices", "when `hostUsers` is false")


def validate_host_network(path: str, spec: Obj, *, is_pod: bool) -> Errors:
    for index, container in enumerate(spec["containers"] or ()):
        for position, port in enumerate(container.get("ports", ())):
            at, host_port = f"{path}.containers[{index}].ports[{position}].hostPort", port.get("hostPort", 0)
            if (host_port or is_pod) and host_port != port["containerPort"]:
                yield field.invalid(at, host_port, "must match `containerPort` when `hostNetwork` is true")


def validate_dns_config(path: str, config: Obj | None, policy: str) -> Errors:
    if config is None:
        yield field.required(path, "must provide `dnsConfig` when `dnsPolicy` is None")
        return
    servers, searches = config.get("nameservers", []), config.get("searches", [])
    if policy == "None" and not servers:
        yield field.required(f"{path}.nameservers", "must provide at least one DNS nameserver when `dnsPolicy` is None")
        return
    if len(servers) > 3:
        yield field.invalid(f"{path}.nameservers", servers, "must not have more than 3 nameservers")
    for index, server in enumerate(servers):
        yield from checks.follows(addresses.ip, f"{path}.nameservers[{index}]", server)
    if len(searches) > 32:
        yield field.invalid(f"{path}.searches", searches, "must not have more than 32 search paths")
    if len(" ".join(searches)) > 2048:
        detail = "must not have more than 2048 characters (including spaces) in the search list"
        yield field.invalid(f"{path}.searches", searches, detail)
    for index, search in enumerate(searches):
        if search != ".":
            yield from checks.follows(_search_domain, f"{path}.searches[{index}]", search.removesuffix("."))
    for index, option in enumerate(config.get("options", ())):
        if "name" not in option:
            yield field.required(f"{path}.options[{index}]", "must not be empty")


def validate_host_aliases(path: str, aliases: Sequence[Obj]) -> Errors:
    for index, alias in enumerate(aliases):
        yield from checks.follows(addresses.ip, f"{path}[{index}].ip", alias["ip"])
        for position, hostname in enumerate(alias.get("hostnames", ())):
            yield from checks.follows(names.dns_subdomain, f"{path}[{index}].hostnames[{position}]", hostname)
