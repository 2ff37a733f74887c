"""Which ResourceClaims a pod uses. Upstream: k8s.io/dynamic-resource-allocation/resourceclaim."""

from collections.abc import Collection, Hashable, Iterator

from fakeapi.meta.objects import Obj, controller_of, dig, name_of, namespace_of, uid_of

DELETE_PROTECTION = "resource.kubernetes.io/delete-protection"


def claim_names(pod: Obj) -> Iterator[tuple[Obj, str | None]]:
    """Yields each of `spec.resourceClaims` with the name of its claim, or with None if that is yet to be made."""
    made = {each["name"]: each.get("resourceClaimName") for each in pod["status"].get("resourceClaimStatuses", ())}
    for reference in pod["spec"].get("resourceClaims", ()):
        if "resourceClaimName" in reference:
            yield reference, reference["resourceClaimName"]
        elif made.get(reference["name"], "") is not None:  # a status without a name says that no claim is needed
            yield reference, made.get(reference["name"])


def pods_by_resource_claim(pod: Obj) -> Collection[Hashable]:
    """An index of pods: under the key of each claim, and under None if they refer to any."""
    if "resourceClaims" not in pod["spec"]:
        return ()
    return {None, *((namespace_of(pod), name) for _, name in claim_names(pod) if name)}


def is_for(claim: Obj, reference: Obj, pod: Obj) -> bool:
    """A claim from a template serves only the pod that owns it."""
    return "resourceClaimName" in reference or dig(controller_of(claim), "uid") == uid_of(pod)


def is_reserved(claim: Obj, pod: Obj) -> bool:
    return any(user["uid"] == uid_of(pod) for user in claim["status"].get("reservedFor", ()))


def reserved_for(status: Obj, pod: Obj) -> Obj:
    """Returns a claim's status with the pod among its users."""
    users, user = status.get("reservedFor", []), {"resource": "pods", "name": name_of(pod), "uid": uid_of(pod)}
    return status if user in users else status | {"reservedFor": [*users, user]}
