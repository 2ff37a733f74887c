"""A whole pod spec or template. The parts are checked in the order in which the real server reports them."""

import re
from collections.abc import Mapping

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj

from . import host, placement, resources, security
from .containers import validate_containers
from .rules import MAX_INT32, between, chosen
from .volumes import validate_volumes
from .walk import all_containers

MIRROR = "kubernetes.io/config.mirror"
_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_RESTART_POLICIES = ("Always", "OnFailure", "Never")
_DNS_POLICIES = ("ClusterFirstWithHostNet", "ClusterFirst", "Default", "None")


def validate_template(path: str, template: Obj) -> Errors:
    """Checks a pod template, which must have its defaults already."""
    meta, spec = template.get("metadata", NOTHING), template["spec"]
    yield from checks.labels(f"{path}.labels", meta.get("labels", NOTHING))
    if annotations := meta.get("annotations"):
        yield from checks.annotations(f"{path}.annotations", annotations)
        yield from validate_annotations(f"{path}.annotations", annotations, spec)
    yield from validate_spec(f"{path}.spec", spec)
    if "ephemeralContainers" in spec:
        yield field.forbidden(f"{path}.spec.ephemeralContainers", "ephemeral containers not allowed in pod template")


def validate_annotations(path: str, annotations: Mapping[str, str], spec: Obj) -> Errors:
    """The annotations that mean something on a pod."""
    if MIRROR in annotations and "nodeName" not in spec:
        detail = "must set spec.nodeName if mirror pod annotation is set"
        yield field.invalid(f"{path}[{MIRROR}]", annotations[MIRROR], detail)
    cost = annotations.get(_DELETION_COST)
    if cost is not None and not (
        re.fullmatch("0|-0*[0-9]{1,10}|[1-9][0-9]{0,9}", cost) and -(2**31) <= int(cost) < 2**31
    ):
        yield field.invalid(f"{path}[{_DELETION_COST}]", cost, "must be a 32bit integer")
    yield from security.validate_profile_annotations(path, annotations, spec)


def validate_spec(path: str, spec: Obj, pod_name: str | None = None) -> Errors:
    """`pod_name` is None for a template."""
    volumes: dict[str, Obj] = {}
    if "volumes" in spec:
        yield from validate_volumes(f"{path}.volumes", spec["volumes"], pod_name or "", volumes)
    if "resourceClaims" in spec:
        yield from resources.validate_claims(f"{path}.resourceClaims", spec["resourceClaims"])
    yield from validate_containers(path, spec, volumes)
    if "resources" in spec:
        yield from resources.validate_pod_resources(path, spec)
    if "hostNetwork" in spec:
        yield from host.validate_host_network(path, spec, is_pod=pod_name is not None)
    yield from checks.one_of(f"{path}.restartPolicy", spec["restartPolicy"], _RESTART_POLICIES)
    yield from checks.one_of(f"{path}.dnsPolicy", spec["dnsPolicy"], _DNS_POLICIES)
    if "nodeSelector" in spec:
        yield from checks.labels(f"{path}.nodeSelector", spec["nodeSelector"])
    if spec["securityContext"] or "hostPID" in spec:
        yield from security.validate_pod_context(path, spec)
    if "affinity" in spec:
        yield from placement.validate_affinity(f"{path}.affinity", spec["affinity"])
    if "dnsConfig" in spec or spec["dnsPolicy"] == "None":
        yield from host.validate_dns_config(f"{path}.dnsConfig", spec.get("dnsConfig"), spec["dnsPolicy"])
    if "readinessGates" in spec or "schedulingGates" in spec:
        yield from _validate_gates(path, spec)
    if "topologySpreadConstraints" in spec:
        yield from placement.validate_spread(f"{path}.topologySpreadConstraints", spec["topologySpreadConstraints"])
    if any("windowsOptions" in holder.get("securityContext", NOTHING) for holder in (spec, *all_containers(spec))):
        yield from host.validate_host_process(path, spec)
    if spec.get("hostUsers") is False:
        yield from host.validate_own_users(path, spec)
    yield from _validate_rest(path, spec)


def _validate_gates(path: str, spec: Obj) -> Errors:
    for index, gate in enumerate(spec.get("readinessGates", ())):
        at = f"{path}.readinessGates[{index}].conditionType"
        yield from checks.follows(names.qualified_name, at, gate["conditionType"])
    seen: set[str] = set()
    for index, gate in enumerate(spec.get("schedulingGates", ())):
        yield from checks.follows(names.qualified_name, f"{path}.schedulingGates[{index}]", gate["name"])
        if gate["name"] in seen:
            yield field.duplicate(f"{path}.schedulingGates[{index}]", gate["name"])
        seen.add(gate["name"])


def _validate_rest(path: str, spec: Obj) -> Errors:
    for name in ("serviceAccountName", "nodeName"):
        if name in spec:
            yield from checks.follows(names.dns_subdomain, f"{path}.{name}", spec[name])
    if "activeDeadlineSeconds" in spec:
        yield from between(f"{path}.activeDeadlineSeconds", spec["activeDeadlineSeconds"], 1, MAX_INT32)
    for name in ("hostname", "subdomain"):
        if name in spec:
            yield from checks.follows(names.dns_label, f"{path}.{name}", spec[name])
    if "tolerations" in spec:
        yield from placement.validate_tolerations(f"{path}.tolerations", spec["tolerations"])
    if "hostAliases" in spec:
        yield from host.validate_host_aliases(f"{path}.hostAliases", spec["hostAliases"])
    for name in ("priorityClassName", "runtimeClassName"):
        if name in spec:
            yield from checks.follows(names.dns_subdomain, f"{path}.{name}", spec[name])
    if "preemptionPolicy" in spec:
        yield from chosen(f"{path}.preemptionPolicy", spec["preemptionPolicy"], ("PreemptLowerPriority", "Never"))
    if "overhead" in spec:
        yield from resources.validate_requirements(f"{path}.overhead", {"limits": spec["overhead"]}, spec)
    if "os" in spec:
        yield from host.validate_os(path, spec)
