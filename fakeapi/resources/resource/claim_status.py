"""The rules for a ResourceClaim's status. Upstream: pkg/apis/resource/validation."""

import ipaddress
from collections.abc import Collection

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, is_terminating

from ..core.podspec.placement import validate_node_selector
from ..core.podspec.rules import required
from ..core.podspec.volume_plugins import validate_driver_name
from .devices import (
    validate_config,
    validate_each,
    validate_json,
    validate_pool_name,
    validate_reference,
    validate_references,
)

_TOO_LATE = "new entries may not be added while `deallocationRequested` or `deletionTimestamp` are set"
_OPAQUE_ID: Obj = {"Driver": {}, "Pool": {}, "Device": {}, "ShareID": {}}
"""All that the real server's messages show of a device's identity."""


def validate_status(new: Obj, old: Obj, requests: Collection[str]) -> Errors:
    status, before = new["status"], old["status"]
    users = status.get("reservedFor", [])
    yield from validate_each("status.reservedFor", users, 256, _validate_user, "uid")
    allocated = set(map(_identity, dig(status, "allocation", "devices", "results", default=())))
    seen = set()
    for index, device in enumerate(status.get("devices", ())):
        yield from _validate_device_status(at := f"status.devices[{index}]", device)
        if _identity(device) not in allocated:
            yield field.invalid(at, _OPAQUE_ID, "must be an allocated device in the claim")
        if _identity(device) in seen:
            yield field.duplicate(f"{at}.deviceID", _OPAQUE_ID)
        seen.add(_identity(device))
    if users and "allocation" not in status:
        yield field.forbidden("status.reservedFor", "may not be specified when `allocated` is not set")
    elif is_terminating(new) and any(user not in before.get("reservedFor", ()) for user in users):
        yield field.forbidden("status.reservedFor", _TOO_LATE)
    if "allocation" in status and "allocation" in before:
        yield from checks.unchanged("status.allocation", status["allocation"], before["allocation"])
    elif "allocation" in status:
        yield from _validate_allocation("status.allocation", status["allocation"], requests)


def _identity(device: Obj) -> str:
    return "{driver}/{pool}/{device}".format_map(device)


def _validate_user(path: str, user: Obj) -> Errors:
    yield from required(path, user, "resource", "name", "uid")


def _validate_identity(path: str, device: Obj) -> Errors:
    yield from validate_driver_name(f"{path}.driver", device["driver"])
    yield from validate_pool_name(f"{path}.pool", device["pool"])
    yield from checks.follows(names.dns_label, f"{path}.device", device["device"])


def _validate_device_status(path: str, device: Obj) -> Errors:
    yield from _validate_identity(path, device)
    if len(conditions := device.get("conditions") or []) > 8:
        yield field.too_many(f"{path}.conditions", len(conditions), 8)
    yield from checks.conditions(f"{path}.conditions", conditions)
    if device.get("data") is not None:
        yield from validate_json(f"{path}.data", device["data"])
    network = device.get("networkData", {})
    for name, limit in (("interfaceName", 256), ("hardwareAddress", 128)):
        if len(network.get(name, "").encode()) > limit:
            yield field.too_long(f"{path}.networkData.{name}", limit)
    yield from validate_each(f"{path}.networkData.ips", network.get("ips"), 16, _validate_address, "")


def _validate_address(path: str, address: str) -> Errors:
    try:
        canonical = str(ipaddress.ip_interface(address)) if "/" in address else None
    except ValueError:
        canonical = None
    if canonical is None:
        yield field.invalid(path, address, "must be a valid address in CIDR form, (e.g. 10.9.8.7/24 or 2001:db8::1/64)")
    elif canonical != address:
        yield field.invalid(path, address, f"must be in canonical form ({field.quote(canonical)})")


def _validate_allocation(path: str, allocation: Obj, requests: Collection[str]) -> Errors:
    def validate_result(at: str, result: Obj) -> Errors:
        yield from validate_reference(f"{at}.request", result["request"], requests)
        yield from _validate_identity(at, result)

    def validate_source(at: str, config: Obj) -> Errors:
        yield from required(at, config, "source")
        if config["source"]:
            yield from checks.one_of(f"{at}.source", config["source"], ("FromClaim", "FromClass"))
        yield from validate_references(at, config, requests)
        yield from validate_config(at, config)

    devices = allocation["devices"]
    yield from validate_each(f"{path}.devices.results", devices.get("results"), 32, validate_result)
    yield from validate_each(f"{path}.devices.config", devices.get("config"), 64, validate_source)
    if "nodeSelector" in allocation:
        yield from validate_node_selector(f"{path}.nodeSelector", allocation["nodeSelector"])
