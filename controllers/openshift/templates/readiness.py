"""Whether an object that a TemplateInstance waits for is ready (True), has failed (False) or is neither yet (None)."""

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj, dig, name_of, namespace_of
from fakeapi.resources.openshift.build import model
from fakeapi.resources.openshift.build.build import BUILDS
from fakeapi.rest.reader import Reader

_ROLLED_OUT = {"Deployment": "NewReplicaSetAvailable", "DeploymentConfig": "NewReplicationControllerAvailable"}


def readiness(reader: Reader, obj: Obj) -> bool | None:
    kind, status = obj["kind"], obj.get("status") or {}
    is_current = dig(status, "observedGeneration") == obj["metadata"].get("generation")
    if kind == "BuildConfig":
        latest = reader.find(BUILDS, (namespace_of(obj), f"{name_of(obj)}-{status['lastVersion']}"))
        return None if latest is None else readiness(reader, latest)
    if kind == "Build":
        return model.phase_of(obj) == "Complete" if model.phase_of(obj) in model.FINAL else None
    if kind in _ROLLED_OUT:
        progress = conditions.of(obj, "Progressing") if is_current else None
        if dig(progress, "status") == "False":
            return False
        return (dig(progress, "reason") == _ROLLED_OUT[kind] and conditions.is_true(obj, "Available")) or None
    if kind == "Job":
        return False if status.get("failed") else "completionTime" in status or None
    if kind == "StatefulSet":
        return (is_current and status.get("readyReplicas", 0) == obj["spec"]["replicas"]) or None
    return kind != "Route" or "host" in obj["spec"] or None
