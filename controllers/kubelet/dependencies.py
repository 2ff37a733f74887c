"""The ConfigMaps, Secrets and claims that a pod cannot start without, and the kubelet's words for their absence."""

from collections.abc import Callable, Iterator

from fakeapi.helpers.attachment import attachment_name, needs_attaching
from fakeapi.helpers.resource_claim import claim_names, is_for, is_reserved
from fakeapi.meta.objects import Obj, dig, name_of, namespace_of, uid_of
from fakeapi.resources.core.volume.persistentvolumeclaim import claim_name

Find = Callable[[str, str], Obj | None]
"""From a kind and a name to that object in the pod's namespace, or in none."""

_TOKEN_VOLUME = "kube-api-access-"
_MISSING_ITEM = {
    "ConfigMap": "configmap references non-existent config key",
    "Secret": "references non-existent secret key",
}


def _used_volumes(spec: Obj) -> Iterator[Obj]:
    """A volume that no container uses is never mounted."""
    for volume in spec.get("volumes", ()):
        if not volume["name"].startswith(_TOKEN_VOLUME) and any(
            use["name"] == volume["name"]
            for container in (*spec["containers"], *spec.get("initContainers", ()))
            for use in (*container.get("volumeMounts", ()), *container.get("volumeDevices", ()))
        ):
            yield volume


def awaits_attachment(pod: Obj, find: Find) -> bool:
    """The kubelet waits for this without an Event. The attach/detach controller says what is wrong."""
    for name in filter(None, (claim_name(pod, volume) for volume in _used_volumes(pod["spec"]))):
        volume = find("PersistentVolume", dig(find("PersistentVolumeClaim", name), "spec", "volumeName", default=""))
        if volume and "csi" in volume["spec"] and needs_attaching(find("CSIDriver", volume["spec"]["csi"]["driver"])):
            attachment = find("VolumeAttachment", attachment_name(volume, pod["spec"]["nodeName"]))
            if not dig(attachment, "status", "attached"):
                return True
    return False


def device_problem(pod: Obj, find: Find) -> str:
    """Only a pod that names its node can get here without its resource claims."""
    for reference, name in claim_names(pod):
        if name is None:
            return f'pod "{namespace_of(pod)}/{name_of(pod)}": ResourceClaim not created yet'
        if (claim := find("ResourceClaim", name)) is None:
            return f'fetch ResourceClaim {name}: resourceclaims.resource.k8s.io "{name}" not found'
        if not is_for(claim, reference, pod) or not is_reserved(claim, pod):
            return f"pod {name_of(pod)} ({uid_of(pod)}) is not allowed to use ResourceClaim {name} ({uid_of(claim)})"
    return ""


def mount_problems(pod: Obj, find: Find) -> Iterator[str]:
    for volume in _used_volumes(pod["spec"]):
        if claim := claim_name(pod, volume):
            if problem := _claim_problem(claim, find):
                lists = "unmounted volumes=[{0}], unattached volumes=[], failed to process volumes=[{0}]"
                cause = f"error processing PVC {namespace_of(pod)}/{claim}: {problem}"
                yield f"Unable to attach or mount volumes: {lists.format(volume['name'])}: {cause}"
        elif problem := _volume_problem(volume, find):
            yield f'MountVolume.SetUp failed for volume "{volume["name"]}" : {problem}'


def _claim_problem(name: str, find: Find) -> str:
    if (claim := find("PersistentVolumeClaim", name)) is None:
        return f'failed to fetch PVC from API server: persistentvolumeclaims "{name}" not found'
    return "" if claim["status"].get("phase") == "Bound" else "PVC is not bound"


def _volume_problem(volume: Obj, find: Find) -> str:
    for source in volume.get("projected", {}).get("sources") or (volume,):
        for kind, reference in (("ConfigMap", source.get("configMap")), ("Secret", source.get("secret"))):
            if reference is None or reference.get("optional"):
                continue
            name = reference.get("secretName") or reference.get("name", "")
            if (found := find(kind, name)) is None:
                return _not_found(kind, name)
            for item in reference.get("items", ()):
                if item["key"] not in found.get("data", ()) and item["key"] not in found.get("binaryData", ()):
                    return f"{_MISSING_ITEM[kind]}: {item['key']}"
    return ""


def environment_problem(container: Obj, namespace: str, find: Find) -> str:
    sources = [*container.get("envFrom", ()), *(v["valueFrom"] for v in container.get("env", ()) if "valueFrom" in v)]
    for source in sources:
        for kind, prefix in (("ConfigMap", "configMap"), ("Secret", "secret")):
            reference = source.get(f"{prefix}Ref") or source.get(f"{prefix}KeyRef")
            if reference is None or reference.get("optional"):
                continue
            name = reference.get("name", "")
            if (found := find(kind, name)) is None:
                return _not_found(kind, name)
            if "key" in reference and reference["key"] not in found.get("data", ()):
                return f"couldn't find key {reference['key']} in {kind} {namespace}/{name}"
    return ""


def _not_found(kind: str, name: str) -> str:
    return f'{kind.lower()} "{name}" not found'
