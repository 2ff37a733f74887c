"""The user IDs, group IDs and SELinux level that a namespace is allotted, which its annotations hold.

Upstream: pkg/security/uid in openshift/library-go, and pkg/security/mcs in openshift/cluster-policy-controller.
"""

import math
import re
from typing import NamedTuple

from fakeapi.meta.objects import Obj, annotations_of, labels_of, name_of

UID_RANGE = "openshift.io/sa.scc.uid-range"
GROUPS = "openshift.io/sa.scc.supplemental-groups"
MCS = "openshift.io/sa.scc.mcs"
FIRST_UID, BLOCK_SIZE = 1_000_000_000, 10_000
_EXEMPT = ("default", "kube-system", "kube-public", "openshift", "openshift-infra", "openshift-node")
_BLOCK = re.compile(r" *([0-9]+)?(?:(.) *([0-9]+)?)?", re.DOTALL)


class Range(NamedTuple):
    """Both ends are part of it."""

    first: int
    last: int

    def holds(self, number: int) -> bool:
        return self.first <= number <= self.last


def is_exempt(namespace: Obj) -> bool:
    """Whether it is one of the namespaces that a cluster needs before OpenShift's own admission can work."""
    return name_of(namespace) in _EXEMPT or labels_of(namespace).get("openshift.io/run-level") in ("0", "1")


def parse_block(text: str) -> Range:
    """Reads `start/size` or `start-end`. Raises ValueError, in the words of Go's Sscanf."""
    separator, parts = "/" if "/" in text else "-", _BLOCK.match(text)
    assert parts is not None
    start, found, second = parts.groups()
    if start is not None and found != separator:
        raise ValueError("input does not match format" if found else "unexpected EOF")
    if start is None or second is None:
        raise ValueError("expected integer" if text.strip() and text.strip() != f"{start}{separator}" else "EOF")
    for digits in (start, second):
        if len(digits) > 20 or int(digits) >= 2**32:
            raise ValueError(f"unsigned integer overflow on token {digits}")
    return Range(int(start), (int(start) + int(second) - 1) % 2**32 if separator == "/" else int(second))


def allotment(number: int) -> dict[str, str]:
    """Returns the annotations of the namespace that gets this block. Block 65 has `s0:c26,c0`, as 26*25/2 = 5*65."""
    block = f"{FIRST_UID + BLOCK_SIZE * number}/{BLOCK_SIZE}"
    high = (1 + math.isqrt(1 + 40 * number)) // 2
    return {MCS: f"s0:c{high},c{5 * number - high * (high - 1) // 2}", GROUPS: block, UID_RANGE: block}


def with_usual_ranges(namespace: Obj) -> Obj:
    """Where no controller allots ranges, a namespace counts as having those of a typical first project."""
    return namespace | {
        "metadata": namespace["metadata"] | {"annotations": allotment(65) | dict(annotations_of(namespace))}
    }
