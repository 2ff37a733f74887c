"""What the scenarios of this folder send."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Kind
from conformance.harness.manifests import container, parked_pod

LIMIT_RANGES = Kind("v1", "LimitRange", "limitranges")
QUOTAS = Kind("v1", "ResourceQuota", "resourcequotas")
CLAIMS = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
DRY = {"dryRun": "All"}


def sized(name: str = "main", requests: Obj | None = None, limits: Obj | None = None, **fields: Any) -> Obj:
    return container(name, resources={"requests": requests or {}, "limits": limits or {}}, **fields)


def pod_of(name: str, *containers: Obj, **spec: Any) -> Obj:
    return parked_pod(name, containers=list(containers) or [container()], automountServiceAccountToken=False, **spec)


def claim(name: str, size: str, **spec: Any) -> Obj:
    wanted = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}, "storageClassName": ""}
    return CLAIMS(name, spec=wanted | spec)


def resize(requests: Obj | None = None, limits: Obj | None = None) -> Obj:
    return {"spec": {"containers": [sized("main", requests, limits)]}}
