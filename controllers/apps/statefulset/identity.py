"""What an ordinal stands for: a pod's name and labels, its claims, and who owns those.

Upstream: pkg/controller/statefulset/stateful_set_utils.go.
"""

import re

from fakeapi.meta.objects import Obj, dig, labels_of, merged, name_of, namespace_of, owner_reference
from fakeapi.runtime.pod_control import pod_from_template

from ..history import REVISION_HASH, template_of

POD_NAME = "statefulset.kubernetes.io/pod-name"
POD_INDEX = "apps.kubernetes.io/pod-index"
NO_ORDINAL = -1
_NUMBERED = re.compile(r"(.*)-(0|[1-9][0-9]{0,9})")


def split_name(name: str) -> tuple[str, int]:
    """`db-2` is `db` and 2."""
    found = _NUMBERED.fullmatch(name)
    return (found[1], int(found[2])) if found else ("", NO_ORDINAL)


def ordinals(owner: Obj) -> range:
    start = dig(owner["spec"], "ordinals", "start", default=0)
    return range(start, start + owner["spec"]["replicas"])


def claim_prefixes(owner: Obj) -> dict[str, Obj]:
    """The claim templates, by the name of their claims less the ordinal."""
    return {f"{name_of(each)}-{name_of(owner)}": each for each in owner["spec"].get("volumeClaimTemplates", ())}


def claims_for(owner: Obj, ordinal: int) -> list[Obj]:
    selected = owner["spec"]["selector"].get("matchLabels", {})
    return [
        merged(
            template,
            {"metadata": {"name": f"{prefix}-{ordinal}", "namespace": namespace_of(owner), "labels": selected}},
        )
        for prefix, template in claim_prefixes(owner).items()
    ]


def pod_for(owner: Obj, ordinal: int, revision: Obj) -> Obj:
    name = f"{name_of(owner)}-{ordinal}"
    own = {
        "metadata": {"name": name, "labels": {REVISION_HASH: name_of(revision)}},
        "spec": {"hostname": name, "subdomain": owner["spec"]["serviceName"]},
    }
    return with_identity(owner, ordinal, merged(pod_from_template(owner, template_of(revision)), own))


def _claim_names(owner: Obj, ordinal: int) -> dict[str, str]:
    return {name_of(template): f"{prefix}-{ordinal}" for prefix, template in claim_prefixes(owner).items()}


def _mounts(pod: Obj, claims: dict[str, str]) -> bool:
    mounted = {each["name"]: dig(each, "persistentVolumeClaim", "claimName") for each in pod["spec"].get("volumes", ())}
    return claims.items() <= mounted.items()


def has_identity(owner: Obj, ordinal: int, pod: Obj) -> bool:
    return labels_of(pod).get(POD_NAME) == name_of(pod) and _mounts(pod, _claim_names(owner, ordinal))


def with_identity(owner: Obj, ordinal: int, pod: Obj) -> Obj:
    """With the labels of its ordinal, and a volume for each claim, which replaces any other of that name."""
    pod = dict(merged(pod, {"metadata": {"labels": {POD_NAME: name_of(pod), POD_INDEX: str(ordinal)}}}))
    if not _mounts(pod, claims := _claim_names(owner, ordinal)):
        volumes = [{"name": name, "persistentVolumeClaim": {"claimName": claim}} for name, claim in claims.items()]
        volumes += [each for each in pod["spec"].get("volumes", ()) if each["name"] not in claims]
        pod["spec"] = pod["spec"] | {"volumes": volumes}
    return pod


def _deletes(owner: Obj, occasion: str) -> bool:
    return bool(owner["spec"]["persistentVolumeClaimRetentionPolicy"][occasion] == "Delete")


def _references(claim: Obj) -> list[Obj]:
    return list(claim["metadata"].get("ownerReferences", ()))


def _names(reference: Obj, kind: str, name: str) -> bool:
    return (reference["kind"], reference["name"]) == (kind, name)


def is_doomed(owner: Obj, ordinal: int, claim: Obj) -> bool:
    """Whether the claim is about to follow the former pod of that ordinal. A new pod must wait for that."""
    name = f"{name_of(owner)}-{ordinal}"
    return _deletes(owner, "whenScaled") and any(_names(each, "Pod", name) for each in _references(claim))


def is_contested(owner: Obj, pod: Obj, claim: Obj) -> bool:
    """Whether another controller keeps the retention policy from applying."""
    ours = owner["metadata"]["uid"], pod["metadata"]["uid"]
    return (_deletes(owner, "whenScaled") or _deletes(owner, "whenDeleted")) and any(
        each.get("controller") and each["uid"] not in ours for each in _references(claim)
    )


def claim_owners(owner: Obj, ordinal: int, pod: Obj, claim: Obj) -> list[Obj] | None:
    """The owner references that carry out the retention policy, or None if the claim needs no change."""
    ours: list[Obj] = []
    others: list[Obj] = []
    for reference in _references(claim):
        named = [each for each in (owner, pod) if _names(reference, each["kind"], name_of(each))]
        if named and named[0]["metadata"]["uid"] != reference["uid"]:
            return None  # it belongs to a predecessor, and is the garbage collector's business
        (ours if named else others).append(reference)
    if is_contested(owner, pod, claim):
        wanted = []
    elif _deletes(owner, "whenScaled") and ordinal not in ordinals(owner):
        wanted = [owner_reference(pod)]
    else:
        wanted = [owner_reference(owner)] if _deletes(owner, "whenDeleted") else []
    same = [(each["uid"], each.get("controller")) for each in ours] == [(each["uid"], True) for each in wanted]
    return None if same else others + wanted
