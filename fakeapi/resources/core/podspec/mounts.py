"""How a container uses the pod's volumes: as mounts and as block devices."""

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj

from .rules import descending_path, no_backsteps, required

_OPTIONS = frozenset(("subPath", "subPathExpr", "mountPropagation", "recursiveReadOnly"))


def validate_mounts(path: str, container: Obj, volumes: dict[str, Obj]) -> Errors:
    devices = {device["name"]: device["devicePath"] for device in container.get("volumeDevices", ())}
    taken: set[str] = set()
    for index, mount in enumerate(container["volumeMounts"]):
        name, target = mount["name"], mount["mountPath"]
        if not name:
            yield field.required(f"{path}[{index}].name")
        if name not in volumes:
            yield field.not_found(f"{path}[{index}].name", name)
        if not target:
            yield field.required(f"{path}[{index}].mountPath")
        if target in taken:
            yield field.invalid(f"{path}[{index}].mountPath", target, "must be unique")
        taken.add(target)
        if name in devices:
            yield field.invalid(f"{path}[{index}].name", name, "must not already exist in volumeDevices")
        if target in devices.values():
            yield field.invalid(
                f"{path}[{index}].mountPath", target, "must not already exist as a path in volumeDevices"
            )
        if not _OPTIONS.isdisjoint(mount):
            yield from _validate_options(path, index, mount, container)


def _validate_options(path: str, index: int, mount: Obj, container: Obj) -> Errors:
    yield from descending_path(f"{path}.subPath", mount.get("subPath", ""))
    if "subPathExpr" in mount and "subPath" in mount:
        detail = "subPathExpr and subPath are mutually exclusive"
        yield field.invalid(f"{path}[{index}].subPathExpr", mount["subPathExpr"], detail)
    yield from descending_path(f"{path}.subPathExpr", mount.get("subPathExpr", ""))
    at, propagation = f"{path}.mountPropagation", mount.get("mountPropagation", "None")
    yield from checks.one_of(at, propagation, ("Bidirectional", "HostToContainer", "None"))
    if propagation == "Bidirectional" and not container.get("securityContext", NOTHING).get("privileged"):
        yield field.forbidden(at, "Bidirectional mount propagation is available only to privileged containers")
    at, recursive = f"{path}.recursiveReadOnly", mount.get("recursiveReadOnly", "Disabled")
    yield from checks.one_of(at, recursive, ("Disabled", "Enabled", "IfPossible"))
    if recursive in ("Enabled", "IfPossible"):
        if "readOnly" not in mount:
            yield field.forbidden(at, "may only be specified when readOnly is true")
        if propagation != "None":
            yield field.forbidden(at, "may only be specified when mountPropagation is None or not specified")


def validate_devices(path: str, container: Obj, volumes: dict[str, Obj]) -> Errors:
    mounts = {mount["name"]: mount["mountPath"] for mount in container.get("volumeMounts", ())}
    used: set[str] = set()
    taken: set[str] = set()
    for index, device in enumerate(container["volumeDevices"]):
        at, name, target = f"{path}[{index}]", device["name"], device["devicePath"]
        yield from required(at, device, "name")
        if name in used:
            yield field.invalid(f"{at}.name", name, "must be unique")
        if name not in volumes:
            yield field.not_found(f"{at}.name", name)
        elif "persistentVolumeClaim" not in volumes[name] and "ephemeral" not in volumes[name]:
            detail = "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode"
            yield field.invalid(f"{at}.name", name, detail)
        yield from required(at, device, "devicePath")
        if target in taken:
            yield field.invalid(f"{at}.devicePath", target, "must be unique")
        if no_backsteps(at, target):
            yield field.invalid(f"{at}.devicePath", target, "can not contain backsteps ('..')")
        else:
            taken.add(target)
        if name in mounts:
            yield field.invalid(f"{at}.name", name, "must not already exist in volumeMounts")
        if target in mounts.values():
            yield field.invalid(f"{at}.devicePath", target, "must not already exist as a path in volumeMounts")
        if name:
            used.add(name)
