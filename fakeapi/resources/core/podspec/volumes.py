"""The volumes of a pod."""

from collections.abc import Callable, Iterable

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import NOTHING, Obj

from . import env, volume_plugins
from .claim import validate_claim_spec
from .rules import descending_path, no_backsteps, required

_HOST_PATH_TYPES = ("", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket")
# When a volume has several sources, the first in this order counts.
_KINDS = (
    *("emptyDir", "hostPath", "gitRepo", "gcePersistentDisk", "awsElasticBlockStore", "secret", "nfs", "iscsi"),
    *("glusterfs", "flocker", "persistentVolumeClaim", "rbd", "cinder", "cephfs", "quobyte", "downwardAPI", "fc"),
    *("flexVolume", "configMap", "azureFile", "vsphereVolume", "photonPersistentDisk", "portworxVolume", "azureDisk"),
    *("storageos", "projected", "scaleIO", "csi", "ephemeral"),
)
_SHOWN_AS = {"cephfs": "cephFS", "downwardAPI": "downwarAPI"}  # as the real server spells them


def token_projection() -> Obj:
    """Returns the source of the volume that admission adds to nearly every pod."""
    namespace = {"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}
    sources = [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
        {"downwardAPI": {"items": [namespace]}},
    ]
    return {"sources": sources, "defaultMode": 0o644}


_KNOWN_TO_BE_VALID = token_projection()


def validate_volumes(path: str, volumes: list[Obj], pod_name: str, usable: dict[str, Obj]) -> Errors:
    """Files the valid ones in `usable`, by name. `pod_name` is empty for a template."""
    generated = {f"{pod_name}-{volume['name']}" for volume in volumes if pod_name and "ephemeral" in volume}
    for index, volume in enumerate(volumes):
        at, name = f"{path}[{index}]", volume["name"]
        problems = list(_validate_source(at, volume))
        if pod_name and name and volume.keys() == {"name", "ephemeral"}:
            claim = f"{pod_name}-{name}"
            problems += [
                field.invalid(f"{at}.name", name, f"PVC name {field.quote(claim)}: {problem}")
                for problem in names.dns_subdomain(claim)
            ]
        problems += checks.follows(names.dns_label, f"{at}.name", name) if name else [field.required(f"{at}.name")]
        if name in usable:
            problems.append(field.duplicate(f"{at}.name", name))
        if not problems:
            usable[name] = volume
        yield from problems
        if (claim := volume.get("persistentVolumeClaim", NOTHING).get("claimName", "")) in generated:
            detail = "must not reference a PVC that gets created for an ephemeral volume"
            yield field.invalid(f"{at}.persistentVolumeClaim.claimName", claim, detail)


def _validate_source(path: str, volume: Obj) -> Errors:
    kinds = sorted((kind for kind in volume if kind != "name"), key=_KINDS.index)
    if not kinds:
        yield field.required(path, "must specify a volume type")
        return
    yield from _SOURCES[kinds[0]](f"{path}.{kinds[0]}", volume[kinds[0]])
    if kinds[0] == "iscsi":
        yield from validate_iscsi_length(f"{path}.name", volume["name"], volume["name"], volume["iscsi"])
    for extra in kinds[1:]:
        yield field.forbidden(f"{path}.{_SHOWN_AS.get(extra, extra)}", "may not specify more than 1 volume type")


def validate_iscsi_length(path: str, blamed: str, volume_name: str, source: Obj) -> Errors:
    if "initiatorName" in source and len(f"{volume_name}:{source['targetPortal']}".encode()) > 64:
        length = "Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters"
        yield field.invalid(path, blamed, f"{length} if iscsi.initiatorName is specified.")


def _empty_dir(path: str, source: Obj) -> Errors:
    if source.get("sizeLimit", "").startswith("-"):
        yield field.forbidden(f"{path}.sizeLimit", "SizeLimit field must be a valid resource quantity")


def validate_host_path(path: str, source: Obj) -> Errors:
    if not source["path"]:
        yield field.required(f"{path}.path")
        return
    yield from no_backsteps(f"{path}.path", source["path"])
    yield from checks.one_of(f"{path}.type", source["type"], _HOST_PATH_TYPES)


def _mode(path: str, holder: Obj, name: str) -> list[FieldError]:
    if 0 <= holder.get(name, 0) <= 0o777:
        return []
    return [
        field.invalid(f"{path}.{name}", holder[name], "must be a number between 0 and 0777 (octal), both inclusive")
    ]


def _file_path(path: str, value: str) -> Iterable[FieldError]:
    if not value:
        return [field.required(f"{path}.path")]
    if value[0] != "/" and ".." not in value:
        return ()
    problems = list(descending_path(f"{path}.path", value))
    if value.startswith("..") and not value.startswith("../"):
        problems.append(field.invalid(f"{path}.path", value, "must not start with '..'"))
    return problems


def _key_items(path: str, source: Obj) -> Errors:
    for index, item in enumerate(source.get("items", ())):
        at = f"{path}.items[{index}]"
        yield from required(at, item, "key")
        yield from _file_path(at, item["path"])
        yield from _mode(at, item, "mode")


def _secret(path: str, source: Obj) -> list[FieldError]:
    return [*required(path, source, "secretName"), *_mode(path, source, "defaultMode"), *_key_items(path, source)]


def _config_map(path: str, source: Obj) -> list[FieldError]:
    return [*required(path, source, "name"), *_mode(path, source, "defaultMode"), *_key_items(path, source)]


def _downward_api(path: str, source: Obj) -> Errors:
    yield from _mode(path, source, "defaultMode")
    for item in source.get("items", ()):
        yield from _file_path(path, item["path"])
        if "fieldRef" in item:
            yield from env.validate_field_ref(f"{path}.fieldRef", item["fieldRef"], env.VOLUME_FIELDS)
            if "resourceFieldRef" in item:
                yield field.invalid(
                    path, "resource", "fieldRef and resourceFieldRef can not be specified simultaneously"
                )
        elif "resourceFieldRef" in item:
            yield from env.validate_resource_ref(f"{path}.resourceFieldRef", item["resourceFieldRef"], in_volume=True)
        else:
            yield field.required(path, "one of fieldRef and resourceFieldRef is required")
        yield from _mode(path, item, "mode")


def _projected(path: str, volume: Obj) -> Errors:
    if volume == _KNOWN_TO_BE_VALID:
        return
    yield from _mode(path, volume, "defaultMode")
    taken: set[str] = set()
    for index, source in enumerate(volume["sources"] or ()):
        at = f"{path}.sources[{index}]"
        for kind in ("secret", "configMap", "downwardAPI"):
            if (part := source.get(kind)) is None:
                continue
            yield from (_downward_api if kind == "downwardAPI" else _config_map)(f"{at}.{kind}", part)
            for item in part.get("items", ()):
                if item["path"] and item["path"] in taken:
                    shown = item["path"] if kind == "downwardAPI" else part.get("name", "")
                    yield field.invalid(path, shown, "conflicting duplicate paths")
                taken.add(item["path"])
        if token := source.get("serviceAccountToken"):
            if not 600 <= (seconds := token["expirationSeconds"]) <= 2**32:
                bound = "less than 10 minutes" if seconds < 600 else "larger than 2^32 seconds"
                detail = f"may not specify a duration {bound}"
                yield field.invalid(f"{at}.serviceAccountToken.expirationSeconds", seconds, detail)
            yield from _file_path(path, token["path"])
        if len(source) > 1:
            yield field.forbidden(at, "may not specify more than 1 volume type per source")


def _ephemeral(path: str, source: Obj) -> Errors:
    at = f"{path}.volumeClaimTemplate"
    if (template := source.get("volumeClaimTemplate")) is None:
        yield field.required(at)
        return
    yield from checks.template_metadata(f"{at}.metadata", template["metadata"])
    yield from validate_claim_spec(f"{at}.spec", template["spec"])


_SOURCES: dict[str, Callable[[str, Obj], Iterable[FieldError]]] = {
    "emptyDir": _empty_dir,
    "hostPath": validate_host_path,
    "secret": _secret,
    "configMap": _config_map,
    "downwardAPI": _downward_api,
    "projected": _projected,
    "ephemeral": _ephemeral,
    "persistentVolumeClaim": lambda path, source: required(path, source, "claimName"),
    **volume_plugins.SOURCES,
}
