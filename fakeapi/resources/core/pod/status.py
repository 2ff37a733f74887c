"""What may be written to a pod's status."""

from fakeapi.helpers.pod_state import is_sidecar
from fakeapi.meta import addresses, checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj, dig, put

from ..podspec.defaults import round_resources, round_up
from ..podspec.rules import MAX_INT32, between

_SECTIONS = ("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses")
_SYSTEM_CONDITIONS = ("PodScheduled", "Ready", "Initialized", "ContainersReady", "PodReadyToStartContainers")


def default_status(status: Obj) -> None:
    _align_pod_ips(status)
    for section in _SECTIONS:
        for container in status.get(section, ()):
            if "allocatedResources" in container:
                round_up(container["allocatedResources"])
            if container.get("resources"):
                round_resources(container["resources"])


def _align_pod_ips(status: Obj) -> None:
    """`podIP` is the first of `podIPs`, and wins where they disagree."""
    listed = status["podIPs"][0].get("ip") if status.get("podIPs") else None
    if "podIP" not in status:
        put(status, "podIP", listed)
    elif listed != status["podIP"]:
        status["podIPs"] = [{"ip": status["podIP"]}]


def keep_unsent(status: Obj, old: Obj) -> None:
    """A client that does not know a field cannot clear it. Fields of features that are off are dropped."""
    status.pop("extendedResourceClaimStatus", None)
    for section in _SECTIONS:
        for container in status.get(section, ()):
            if "allocatedResourcesStatus" in container:
                del container["allocatedResourcesStatus"]
    for name in ("qosClass", "observedGeneration"):
        if name in old:
            status.setdefault(name, old[name])
    if unobserved := [each for each in status.get("conditions", ()) if "observedGeneration" not in each]:
        observed = {each["type"]: each for each in old.get("conditions", ()) if "observedGeneration" in each}
        for condition in unobserved:
            if condition["type"] in observed:
                condition["observedGeneration"] = observed[condition["type"]]["observedGeneration"]


def validate_status(new: Obj, old: Obj) -> Errors:
    status, before, spec = new["status"], old["status"], old["spec"]
    for index, condition in enumerate(status.get("conditions", ())):
        if condition["type"] not in _SYSTEM_CONDITIONS:
            yield from checks.follows(names.qualified_name, f"status.conditions[{index}].Type", condition["type"])
        if (observed := condition.get("observedGeneration", 0)) < 0:
            at = f"status.conditions[{index}].observedGeneration"
            yield field.invalid(at, observed, "must be a non-negative integer")
    if (nominated := status.get("nominatedNodeName")) and nominated != before.get("nominatedNodeName"):
        yield from checks.follows(names.dns_subdomain, "status.nominatedNodeName", nominated)
    if (observed := status.get("observedGeneration", 0)) < 0:
        yield field.invalid("status.observedGeneration", observed, "must be a non-negative integer")
    yield from checks.unchanged("status.qosClass", status.get("qosClass"), before.get("qosClass"))
    for section in _SECTIONS:
        if section in before:
            yield from _validate_no_revival(section, status.get(section, []), before[section], spec)
        for index, container in enumerate(status.get(section, ())):
            if linux := container.get("user", NOTHING).get("linux"):
                yield from _validate_user(f"status.{section}[{index}].user.linux", linux, spec)
    if "resourceClaimStatuses" in status:
        yield from _validate_claims(status["resourceClaimStatuses"], spec)
    for name in ("podIPs", "hostIPs"):
        if name in status and (status[name] != before.get(name) or status.get("hostIP") != before.get("hostIP")):
            yield from _validate_ips(name, status)


def _validate_user(path: str, user: Obj, spec: Obj) -> Errors:
    if dig(spec, "os", "name") == "windows":
        yield field.forbidden(path, "cannot be set for a windows pod")
        return
    groups = {f"supplementalGroups[{index}]": group for index, group in enumerate(user.get("supplementalGroups", ()))}
    for name, number in ({"uid": user["uid"], "gid": user["gid"]} | groups).items():
        if not 0 <= number <= MAX_INT32:
            yield from between(f"{path}.{name}", number, 0, MAX_INT32)


def _validate_claims(statuses: list[Obj], spec: Obj) -> Errors:
    declared = {claim["name"] for claim in spec.get("resourceClaims", ())}
    seen: set[str] = set()
    for index, claim in enumerate(statuses):
        at, name = f"status.resourceClaimStatuses[{index}]", claim["name"]
        if name not in declared:
            yield field.invalid(f"{at}.name", name, "must match the name of an entry in `spec.resourceClaims`")
        if name in seen:
            yield field.duplicate(f"{at}.name", name)
        seen.add(name)
        if "resourceClaimName" in claim:
            yield from checks.follows(names.dns_subdomain, f"{at}.name", claim["resourceClaimName"])


def _validate_no_revival(section: str, statuses: list[Obj], before: list[Obj], spec: Obj) -> Errors:
    """A container that has ended stays so, unless its policy restarts it."""
    policy = "Never" if section == "ephemeralContainerStatuses" else spec["restartPolicy"]
    if policy == "Always":
        return
    ended = {
        status["name"]
        for status in before
        if (end := status["state"].get("terminated")) and (policy == "Never" or end["exitCode"] == 0)
    } - {container["name"] for container in spec.get("initContainers", ()) if is_sidecar(container)}
    for index, status in enumerate(statuses):
        if status["name"] in ended and "terminated" not in status["state"]:
            yield field.forbidden(f"status.{section}[{index}].state", "may not be transitioned to non-terminated state")


def _validate_ips(name: str, status: Obj) -> Errors:
    path, ips = f"status.{name}", [entry.get("ip", "") for entry in status[name]]
    if name == "hostIPs" and ips[0] != status.get("hostIP", ""):
        yield field.invalid(f"{path}[0].ip", ips[0], "must be equal to `hostIP`")
    for index, ip in enumerate(ips):
        yield from checks.follows(addresses.ip, f"{path}[{index}]", ip)
    if len(ips) == 1:
        return
    families = [addresses.family(ip) for ip in ips]
    if not all(families):
        index = [bool(family) for family in families].index(False)
        detail = f"failed to check for dual stack with error:invalid IP[{index}]: {ips[index]}"
        yield field.internal(path, detail)
    if not (all(families) and len(set(families)) == len(ips)):
        yield field.invalid(path, [{"IP": ip} for ip in ips], "may specify no more than one IP for each IP family")
