"""What one SecurityContextConstraints demands of the pods in one namespace, once the namespace's ranges are put in.

Upstream: CreateProviderFromConstraint in pkg/securitycontextconstraints/sccmatching of openshift/apiserver-library-go.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, annotations_of, name_of

from ..ranges import GROUPS, MCS, UID_RANGE, Range, parse_block


class Provider(NamedTuple):
    """None and the empty list stand for `RunAsAny`."""

    scc: Obj
    uids: Range | None
    selinux: Obj | None
    fs_groups: list[Range]
    supplemental_groups: list[Range]

    @property
    def name(self) -> str:
        return name_of(self.scc)


def check_namespace(namespace: Obj) -> None:
    """Raises ValueError if it has not been allotted its ranges."""
    for key in (UID_RANGE, MCS):
        if key not in annotations_of(namespace):
            raise ValueError(f"error fetching namespace {quote(name_of(namespace))}: unable to find annotation {key}")


def provider_of(scc: Obj, namespace: Obj) -> Provider:
    """Raises ValueError if either of the two is malformed. The namespace must have passed `check_namespace`."""
    annotations = annotations_of(namespace)

    @contextmanager
    def reading(what: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            purpose = f"for namespace {name_of(namespace)} while trying to configure SCC {name_of(scc)}"
            raise ValueError(f"unable to find pre-allocated {what} annotation {purpose}: {error}") from None

    def annotation(key: str) -> str:
        if not annotations[key]:
            raise ValueError(f"found annotation {key} but it was empty")
        return annotations[key]

    def groups(strategy: Obj, *, only_first: bool) -> list[Range]:
        if strategy.get("type") != "MustRunAs":
            return []
        if own := strategy.get("ranges"):
            return [Range(each.get("min", 0), each.get("max", 0)) for each in own]
        with reading("group"):
            if not (text := annotations.get(GROUPS, annotations[UID_RANGE])):
                raise ValueError(f"unable to find groups using {GROUPS} and {UID_RANGE} annotations")
            blocks = [parse_block(block) for block in text.split(",")]
        return [Range(blocks[0].first, blocks[0].first)] if only_first else blocks

    user, uids, selinux = scc["runAsUser"], None, None
    if user["type"] == "MustRunAsRange" and not user.keys() & {"uidRangeMin", "uidRangeMax"}:
        with reading("uid"):
            uids = parse_block(annotation(UID_RANGE))
    if scc["seLinuxContext"]["type"] == "MustRunAs":
        selinux = scc["seLinuxContext"].get("seLinuxOptions", {})
        if "level" not in selinux:
            with reading("mcs"):
                selinux = selinux | {"level": annotation(MCS)}
    fs_groups = groups(scc["fsGroup"], only_first=True)
    supplemental_groups = groups(scc["supplementalGroups"], only_first=False)
    return Provider(scc, uids or _own_uids(scc, namespace), selinux, fs_groups, supplemental_groups)


def _own_uids(scc: Obj, namespace: Obj) -> Range | None:
    user = scc["runAsUser"]
    if (
        ends := {"MustRunAs": ("uid", "uid"), "MustRunAsRange": ("uidRangeMin", "uidRangeMax")}.get(user["type"])
    ) is None:
        return None
    for end in ends:
        if end not in user:
            lack = f"{user['type']} requires a {end.replace('uid', 'UID')}"
            raise ValueError(
                f"error creating provider for SCC {name_of(scc)} in namespace {name_of(namespace)}: {lack}"
            )
    return Range(user[ends[0]], user[ends[1]])
