"""The volume sources that name storage outside the cluster."""

import re
from collections.abc import Callable, Iterable

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from .rules import between, descending_path, required

Check = Callable[[str, Obj], Iterable[FieldError]]
_ISCSI_NAMES = {
    "iqn": r"iqn\.\d{4}-\d{2}\.[A-Za-z0-9.-]+:[^,;*&$|\s]+$",
    "eui": r"^eui.[A-Za-z0-9]{16}$",
    "naa": r"^naa.[A-Za-z0-9]{32}$",
}
_AZURE_DISK_URIS = {
    "/subscriptions/": (
        "/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}"
    ),
    "https://": "https://{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd",
}


def _needs(*fields: str) -> Check:
    return lambda path, source: required(path, source, *fields)


def _partitioned(disk: str) -> Check:
    def check(path: str, source: Obj) -> Errors:
        yield from required(path, source, disk)
        if source.get("partition"):
            yield from between(f"{path}.partition", source["partition"], 1, 255)

    return check


def _git_repo(path: str, source: Obj) -> Errors:
    yield from required(path, source, "repository")
    yield from descending_path(f"{path}.directory", source.get("directory", ""))


def _nfs(path: str, source: Obj) -> Errors:
    yield from required(path, source, "server", "path")
    if not source["path"].startswith("/"):
        yield field.invalid(f"{path}.path", source["path"], "must be an absolute path")


def _iscsi_name(path: str, name: str) -> Errors:
    if name[:3] not in _ISCSI_NAMES:
        yield field.invalid(path, name, "must be valid format starting with iqn, eui, or naa")
    elif not re.search(_ISCSI_NAMES[name[:3]], name):
        yield field.invalid(path, name, "must be valid format")


def _iscsi(path: str, source: Obj) -> Errors:
    yield from required(path, source, "targetPortal", "iqn")
    if source["iqn"]:
        yield from _iscsi_name(f"{path}.iqn", source["iqn"])
    yield from between(f"{path}.lun", source["lun"], 0, 255)
    if ("chapAuthDiscovery" in source or "chapAuthSession" in source) and "secretRef" not in source:
        yield field.required(f"{path}.secretRef")
    if "initiatorName" in source:
        yield from _iscsi_name(f"{path}.initiatorname", source["initiatorName"])


def _flocker(path: str, source: Obj) -> Errors:
    if not source:
        yield field.required(path, "one of datasetName and datasetUUID is required")
    elif len(source) > 1:
        yield field.invalid(path, "resource", "datasetName and datasetUUID can not be specified simultaneously")
    if "/" in source.get("datasetName", ""):
        yield field.invalid(f"{path}.datasetName", source["datasetName"], "must not contain '/'")


def _secret_ref(path: str, source: Obj) -> Errors:
    if "secretRef" in source:
        yield from required(f"{path}.secretRef", source["secretRef"], "name")


def _cinder(path: str, source: Obj) -> Errors:
    yield from required(path, source, "volumeID")
    yield from _secret_ref(path, source)


def _quobyte(path: str, source: Obj) -> Errors:
    detail = "must be a host:port pair or multiple pairs separated by commas"
    if not source["registry"]:
        yield field.required(f"{path}.registry", detail)
    elif len(source.get("tenant", "")) > 64:
        yield field.required(f"{path}.tenant", "must be a UUID and may not exceed a length of 64 characters")
    elif not all(re.fullmatch(r"(\[.*\]|[^:]*):[^:]*", pair) for pair in source["registry"].split(",")):
        yield field.invalid(f"{path}.registry", source["registry"], detail)
    yield from required(path, source, "volume")


def _fibre_channel(path: str, source: Obj) -> Errors:
    if "targetWWNs" not in source:
        if "wwids" not in source:
            yield field.required(f"{path}.targetWWNs", "must specify either targetWWNs or wwids, but not both")
        return
    if "wwids" in source:
        detail = "targetWWNs and wwids can not be specified simultaneously"
        yield field.invalid(f"{path}.targetWWNs", source["targetWWNs"], detail)
    if "lun" in source:
        yield from between(f"{path}.lun", source["lun"], 0, 255)
    else:
        yield field.required(f"{path}.lun", "lun is required if targetWWNs is specified")


def _flex(path: str, source: Obj) -> Errors:
    yield from required(path, source, "driver")
    for key in source.get("options", ()):
        if f".{key.partition('/')[0].lower()}".endswith((".kubernetes.io", ".k8s.io")):
            yield field.invalid(f"{path}.options[{key}]", key, "kubernetes.io and k8s.io namespaces are reserved")


def _azure_disk(path: str, source: Obj) -> Errors:
    yield from required(path, source, "diskName", "diskURI")
    yield from checks.one_of(f"{path}.cachingMode", source["cachingMode"], ("None", "ReadOnly", "ReadWrite"))
    yield from checks.one_of(f"{path}.kind", source["kind"], ("Dedicated", "Managed", "Shared"))
    start = "/subscriptions/" if source["kind"] == "Managed" else "https://"
    if not source["diskURI"].startswith(start):
        yield field.unsupported(f"{path}.diskURI", source["diskURI"], [_AZURE_DISK_URIS[start]])


def _storage_os(path: str, source: Obj) -> Errors:
    yield from required(path, source, "volumeName")
    for name in ("volumeName", "volumeNamespace"):
        if name in source:
            yield from checks.follows(names.dns_label, f"{path}.{name}", source[name])
    yield from _secret_ref(path, source)


def validate_driver_name(path: str, driver: str) -> Errors:
    if not driver:
        yield field.required(path)
    if len(driver) > 63:
        yield field.too_long(path, 63)
    for problem in names.dns_subdomain(driver.lower()):
        yield field.invalid(path, driver, problem)


def _csi(path: str, source: Obj) -> Errors:
    yield from validate_driver_name(f"{path}.driver", source["driver"])
    if (secret := source.get("nodePublishSecretRef")) is not None:
        yield from required(f"{path}.nodePublishSecretRef", secret, "name")
        if secret:
            yield from checks.follows(names.dns_subdomain, f"{path}.name", secret["name"])


SOURCES: dict[str, Check] = {
    "gitRepo": _git_repo,
    "gcePersistentDisk": lambda path, source: _partitioned("pdName")(
        path.removesuffix("gcePersistentDisk") + "persistentDisk", source
    ),
    "awsElasticBlockStore": _partitioned("volumeID"),
    "nfs": _nfs,
    "iscsi": _iscsi,
    "glusterfs": _needs("endpoints", "path"),
    "flocker": _flocker,
    "rbd": _needs("monitors", "image"),
    "cinder": _cinder,
    "cephfs": _needs("monitors"),
    "quobyte": _quobyte,
    "fc": _fibre_channel,
    "flexVolume": _flex,
    "azureFile": _needs("secretName", "shareName"),
    "vsphereVolume": _needs("volumePath"),
    "photonPersistentDisk": _needs("pdID"),
    "portworxVolume": _needs("volumeID"),
    "azureDisk": _azure_disk,
    "storageos": _storage_os,
    "scaleIO": _needs("gateway", "system", "volumeName"),
    "csi": _csi,
}
