"""Volumes are cluster-wide, so each run keeps its own apart with a class name of its own."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Kind, Recorder
from conformance.harness.manifests import merged

CLAIMS = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
VOLUMES = Kind("v1", "PersistentVolume", "persistentvolumes", namespaced=False)
CLASSES = Kind("storage.k8s.io/v1", "StorageClass", "storageclasses", namespaced=False)
CSI = {"driver": "disk.example.com", "volumeHandle": "disk-1"}


def claim(api: Recorder, name: str = "data", size: str = "1Gi", **spec: Any) -> Obj:
    base = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return CLAIMS(name, spec=merged(base | {"storageClassName": api.unique("class")}, spec))


def volume(api: Recorder, name: str = "disk", size: str = "1Gi", **spec: Any) -> Obj:
    base = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": size}, "csi": CSI}
    return VOLUMES(api.unique(name), spec=merged(base | {"storageClassName": api.unique("class")}, spec))


def in_phase(api: Recorder, kind: Kind, name: str, phase: str) -> Obj:
    return api.wait(kind, name, lambda obj: obj["status"]["phase"] == phase, extra=15)


def offer(api: Recorder, manifest: Obj) -> str:
    """Creates a volume and waits until a claim can have it."""
    name: str = api.quiet.create(VOLUMES, manifest).body["metadata"]["name"]
    in_phase(api, VOLUMES, name, "Available")
    return name


def bound(api: Recorder, manifest: Obj) -> Obj:
    api.quiet.create(CLAIMS, manifest)
    return in_phase(api, CLAIMS, manifest["metadata"]["name"], "Bound")
