"""The taints that tell of a node's state. Upstream: k8s.io/api/core/v1/well_known_taints.go."""

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj

TAINT_PREFIX = "node.kubernetes.io/"
FAILURE_TAINTS = {"False": f"{TAINT_PREFIX}not-ready", "Unknown": f"{TAINT_PREFIX}unreachable"}
UNSCHEDULABLE = f"{TAINT_PREFIX}unschedulable"


def failure_of(node: Obj | None) -> str | None:
    """The key of the taint that a failed node earns. A node without a Ready condition counts as working."""
    ready = node and conditions.of(node, "Ready")
    return FAILURE_TAINTS.get(ready["status"]) if ready else None
