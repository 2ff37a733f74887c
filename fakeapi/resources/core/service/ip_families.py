"""The cluster IPs and IP families of a Service, on a cluster that has IPv4 alone. Each function takes specs."""

from collections.abc import Collection

from fakeapi.meta import addresses, checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from .service_types import has_cluster_ip, is_headless

FAMILIES = ("IPv4", "IPv6")
_POLICY = "spec.ipFamilyPolicy"
_LISTS = {"clusterIPs": ("cluster IP", "cluster IPs"), "ipFamilies": ("IP family", "IP families")}


def validate(spec: Obj, former_ips: Collection[str]) -> Errors:
    if not has_cluster_ip(spec):
        return
    ips, families = spec.get("clusterIPs", []), spec.get("ipFamilies", [])
    if "clusterIP" in spec:
        if ips[:1] != [spec["clusterIP"]]:
            yield field.invalid("spec.clusterIPs", ips, "first value must match `clusterIP`")
    elif ips:
        yield field.invalid("spec.clusterIPs", ips, "must be empty when `clusterIP` is not specified")
    for index, family in enumerate(families):
        yield from checks.one_of(f"spec.ipFamilies[{index}]", family, FAMILIES)
        if family in families[:index]:
            yield field.duplicate(f"spec.ipFamilies[{index}]", family)
    if "ipFamilyPolicy" in spec:
        yield from checks.one_of(
            _POLICY, spec["ipFamilyPolicy"], ("PreferDualStack", "RequireDualStack", "SingleStack")
        )
    yield from _validate_ips(ips, families, former_ips)


def _validate_ips(ips: list[str], families: list[str], former_ips: Collection[str]) -> Errors:
    malformed: list[FieldError] = []
    for index, ip in enumerate(ips):
        if index or ip != "None":
            malformed += () if ip in former_ips else checks.follows(addresses.ip, f"spec.clusterIPs[{index}]", ip)
        elif len(ips) > 1:
            malformed.append(field.invalid("spec.clusterIPs", ips, "'None' must be the first and only value"))
    yield from malformed
    if len(ips) > 2:
        yield field.invalid("spec.clusterIPs", ips, "may only hold up to 2 values")
    if malformed or ips == ["None"]:
        return
    found = list(map(addresses.family, ips))
    if "" in found:  # the "None" of a headless Service, which the update has moved
        cause = f"invalid IP[{found.index('')}]: {ips[found.index('')]}"
        yield field.internal("spec.clusterIPs", f"failed to check for dual stack with error:{cause}")
    if len(ips) > 1 and set(found) != set(FAMILIES):
        yield field.invalid("spec.clusterIPs", ips, "may specify no more than one IP for each IP family")
    for index, (ip, family) in enumerate(zip(ips, families, strict=False)):
        if family in FAMILIES and (addresses.family(ip) or "IPv4") != family:
            detail = f"expected an {family} value as indicated by `ipFamilies[{index}]`"
            yield field.invalid(f"spec.clusterIPs[{index}]", ip, detail)


def validate_change(spec: Obj, old: Obj) -> Errors:
    if not has_cluster_ip(spec) or not has_cluster_ip(old):
        return
    fixed = ["clusterIPs"]
    if is_headless(spec) == is_headless(old) and not is_headless(spec):
        fixed.append("ipFamilies")
    for name in fixed:
        if (values := spec.get(name, []))[:1] != old[name][:1]:
            yield field.invalid(f"spec.{name}[0]", values, "may not change once set")


def settle(spec: Obj, old: Obj) -> list[FieldError]:
    """Fills in the policy and the families, or says why this cluster cannot serve them. On create, `old` is empty."""
    if not has_cluster_ip(spec):
        return []
    if problems := list(validate(spec, old.get("clusterIPs", ()))):
        return problems
    # Nothing is allocated or selected for such a Service, so it may have families that the cluster lacks.
    unbound = is_headless(spec) and "selector" not in spec
    usual = old.get("ipFamilyPolicy", "RequireDualStack" if unbound else "SingleStack")
    policy = spec.setdefault("ipFamilyPolicy", usual)
    if problems := [*_fit_to_policy(spec, old), *_infer_families(spec)]:
        return problems
    families = spec.setdefault("ipFamilies", ["IPv4"])
    if unbound:
        if policy != "SingleStack":
            spec["ipFamilies"] = list(dict.fromkeys([*families, *FAMILIES]))
        return []
    if policy == "RequireDualStack":
        problems.append(field.invalid(_POLICY, policy, "this cluster is not configured for dual-stack services"))
    if "IPv6" in families:
        path = f"spec.ipFamilies[{families.index('IPv6')}]"
        problems.append(field.invalid(path, "IPv6", "not configured on this cluster"))
    return problems


def _fit_to_policy(spec: Obj, old: Obj) -> Errors:
    policy = spec["ipFamilyPolicy"]
    for name, (one, many) in _LISTS.items():
        values, before = spec.get(name, []), old.get(name, [])
        if policy != "SingleStack":
            if 0 < len(values) < len(before):
                yield field.invalid(_POLICY, policy, f"must be 'SingleStack' to release the secondary {one}")
        elif len(values) == 2 and values == before:
            spec[name] = values[:1]
        elif len(values) == 2:
            detail = f"must be 'RequireDualStack' or 'PreferDualStack' when multiple {many} are specified"
            yield field.invalid(_POLICY, policy, detail)


def _infer_families(spec: Obj) -> Errors:
    ips = [] if is_headless(spec) else spec.get("clusterIPs", [])
    for index in range(len(spec.get("ipFamilies", ())), len(ips)):
        if (family := addresses.family(ips[index])) != "IPv4":
            yield field.invalid(f"spec.clusterIPs[{index}]", ips, f"{family} is not configured on this cluster")
        spec["ipFamilies"] = [*spec.get("ipFamilies", ()), family]
