"""The spec of a PersistentVolume, which a VolumeAttachment may also hold inline."""

import posixpath

from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig

from ..podspec import volume_plugins
from ..podspec.claim import validate_access_modes, validate_amount
from ..podspec.placement import validate_node_selector
from ..podspec.rules import no_backsteps, required
from ..podspec.volumes import validate_host_path

# When a volume has several sources, the first in this order counts.
SOURCE_KINDS = (
    *("hostPath", "gcePersistentDisk", "awsElasticBlockStore", "glusterfs", "flocker", "nfs", "rbd", "quobyte"),
    *("cephfs", "iscsi", "cinder", "fc", "flexVolume", "azureFile", "vsphereVolume", "photonPersistentDisk"),
    *("portworxVolume", "azureDisk", "scaleIO", "local", "storageos", "csi"),
)
_INLINE = "in the context of inline volumes"


def source_of(spec: Obj) -> Obj:
    return {kind: spec[kind] for kind in SOURCE_KINDS if kind in spec}


def validate_volume_spec(path: str, spec: Obj) -> Errors:
    yield from _validate_modes(path, spec)
    yield from required(path, spec, "capacity")
    if list(capacity := spec.get("capacity", {})) != ["storage"]:
        yield field.unsupported(f"{path}.capacity", dict(sorted(capacity.items())) or None, ("storage",))
    for name, amount in capacity.items():
        yield from validate_amount(f"{path}.capacity[{name}]", amount)
        if quantity.parse(amount) <= 0:
            yield field.invalid(f"{path}.capacity[{name}]", amount, "must be greater than zero")
    at, policy = f"{path}.persistentVolumeReclaimPolicy", spec["persistentVolumeReclaimPolicy"]
    yield from checks.one_of(at, policy, ("Delete", "Recycle", "Retain"))
    if (selector := dig(spec, "nodeAffinity", "required")) is not None:
        yield from validate_node_selector(f"{path}.nodeAffinity.required", selector)
    elif "nodeAffinity" in spec:
        yield field.required(f"{path}.nodeAffinity.required", "must specify required node constraints")
    yield from _validate_source(path, spec)
    if policy == "Recycle" and posixpath.normpath(dig(spec, "hostPath", "path", default="")) in ("/", "//"):
        yield field.forbidden(at, "may not be 'recycle' for a hostPath mount of '/'")
    if "storageClassName" in spec:
        yield from checks.follows(names.dns_subdomain, f"{path}.storageClassName", spec["storageClassName"])
    yield from checks.one_of(f"{path}.volumeMode", spec["volumeMode"], ("Block", "Filesystem"))
    yield from _validate_attributes_class(path, spec)


def validate_inline_spec(path: str, spec: Obj) -> Errors:
    def absent(*fields: str) -> Errors:
        return (field.forbidden(f"{path}.{name}", f"may not be specified {_INLINE}") for name in fields if name in spec)

    yield from absent("claimRef", "capacity")
    if "csi" not in spec:
        yield field.required(f"{path}.csi", f"has to be specified {_INLINE}")
    yield from _validate_modes(path, spec)
    if spec.get("persistentVolumeReclaimPolicy", "Retain") != "Retain":
        yield field.forbidden(f"{path}.persistentVolumeReclaimPolicy", f"may only be Retain {_INLINE}")
    yield from absent("nodeAffinity")
    yield from _validate_source(path, spec)
    yield from absent("storageClassName")
    if spec.get("volumeMode", "Filesystem") != "Filesystem":
        yield field.forbidden(f"{path}.volumeMode", f"may not specify volumeMode other than Filesystem {_INLINE}")


def _validate_modes(path: str, spec: Obj) -> Errors:
    yield from required(path, spec, "accessModes")
    yield from validate_access_modes(f"{path}.accessModes", spec.get("accessModes", ()))


def _validate_attributes_class(path: str, spec: Obj) -> Errors:
    if (name := spec.get("volumeAttributesClassName")) is None:
        return
    if name:
        yield from checks.follows(names.dns_subdomain, f"{path}.volumeAttributesClassName", name)
    else:
        yield field.required(f"{path}.volumeAttributesClassName", "an empty string is disallowed")
    if "csi" not in spec:
        yield field.required(f"{path}.csi", "has to be specified when using volumeAttributesClassName")


def _validate_source(path: str, spec: Obj) -> Errors:
    if not (kinds := list(source_of(spec))):
        yield field.required(path, "must specify a volume type")
        return
    yield from _SOURCES[kinds[0]](f"{path}.{kinds[0]}", spec[kinds[0]])
    if kinds[0] == "local" and "nodeAffinity" not in spec:
        yield field.required(f"{path}.nodeAffinity", "Local volume requires node affinity")
    for extra in kinds[1:]:
        if extra == "flexVolume":  # the real server lets this one stand beside an earlier source
            yield from _SOURCES[extra](f"{path}.{extra}", spec[extra])
            continue
        shown = "cephFS" if extra == "cephfs" else extra
        yield field.forbidden(f"{path}.{shown}", "may not specify more than 1 volume type")


def _local(path: str, source: Obj) -> Errors:
    yield from required(path, source, "path")
    yield from no_backsteps(f"{path}.path", source["path"])


def _csi(path: str, source: Obj) -> Errors:
    yield from volume_plugins.validate_driver_name(f"{path}.driver", source["driver"])
    yield from required(path, source, "volumeHandle")
    for step in ("controllerPublish", "controllerExpand", "nodePublish", "nodeExpand"):
        if (secret := source.get(f"{step}SecretRef")) is None:
            continue
        at = f"{path}.{step}SecretRef"
        for name, rule in (("name", names.dns_subdomain), ("namespace", names.dns_label)):
            yield from (
                checks.follows(rule, f"{at}.{name}", secret[name]) if name in secret else required(at, secret, name)
            )


def _iscsi(path: str, source: Obj) -> Errors:
    """As in a pod, but the messages do not list the prefixes that a name may have."""
    for error in volume_plugins.SOURCES["iscsi"](path, source):
        yield error._replace(message=error.message.removesuffix(" starting with iqn, eui, or naa"))
    if "secretRef" in source:
        yield from required(f"{path}.secretRef", source["secretRef"], "name")


def _gluster(path: str, source: Obj) -> Errors:
    yield from volume_plugins.SOURCES["glusterfs"](path, source)
    at, namespace = f"{path}.endpointsNamespace", source.get("endpointsNamespace")
    if namespace == "":
        yield field.invalid(at, "", "if the endpointnamespace is set, it must be a valid namespace name")
    elif namespace:
        yield from checks.follows(names.dns_label, at, namespace)


def _azure_file(path: str, source: Obj) -> Errors:
    yield from volume_plugins.SOURCES["azureFile"](path, source)
    if source.get("secretNamespace") == "":
        yield field.required(f"{path}.secretNamespace")


def _with_secret_namespace(kind: str) -> volume_plugins.Check:
    def check(path: str, source: Obj) -> Errors:
        yield from volume_plugins.SOURCES[kind](path, source)
        if "secretRef" in source:
            yield from required(f"{path}.secretRef", source["secretRef"], "namespace")

    return check


_SOURCES: dict[str, volume_plugins.Check] = {
    **volume_plugins.SOURCES,
    **{kind: _with_secret_namespace(kind) for kind in ("cinder", "storageos")},
    "hostPath": validate_host_path,
    "iscsi": _iscsi,
    "glusterfs": _gluster,
    "azureFile": _azure_file,
    "local": _local,
    "csi": _csi,
}
