"""Containers: regular, init, sidecar and ephemeral."""

from collections.abc import Sequence

from fakeapi.helpers.pod_state import is_sidecar
from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from . import env, mounts, resources, security
from .probes import validate_hooks_and_probes
from .walk import PROBES

_PULL_POLICIES = ("Always", "IfNotPresent", "Never")
_MESSAGE_POLICIES = ("File", "FallbackToLogsOnError")
_NOT_FOR_EPHEMERAL = ("ports", "resources", "resizePolicy", *PROBES, "lifecycle")


def validate_containers(path: str, spec: Obj, volumes: dict[str, Obj]) -> Errors:
    """`path` is that of the spec."""
    taken: set[str] = set()
    if not spec["containers"]:
        yield field.required(f"{path}.containers")
    for index, container in enumerate(spec["containers"] or ()):
        at = f"{path}.containers[{index}]"
        yield from _validate_common(at, container, spec, volumes)
        if container["name"] in taken:
            yield field.duplicate(f"{at}.name", container["name"])
        taken.add(container["name"])
        yield from validate_hooks_and_probes(at, container, spec["terminationGracePeriodSeconds"])
    yield from _validate_host_ports(f"{path}.containers", spec["containers"] or ())
    for index, container in enumerate(spec.get("initContainers", ())):
        yield from _validate_init(f"{path}.initContainers", index, spec, volumes, taken)
        taken |= {container["name"]} - {""}
    targets = frozenset(taken)
    for index, container in enumerate(spec.get("ephemeralContainers", ())):
        at = f"{path}.ephemeralContainers[{index}]"
        yield from _validate_common(at, container, spec, volumes)
        yield from validate_image_spelling(at, container)
        if container["name"] in taken:
            yield field.duplicate(f"{at}.name", container["name"])
        taken.add(container["name"])
        yield from _validate_ephemeral(at, container, targets)


def validate_image_spelling(path: str, container: Obj) -> Errors:
    """A template may have padded images; a pod may not."""
    if (image := container.get("image", "")) != image.strip():
        yield field.invalid(f"{path}.image", image, "must not have leading or trailing whitespace")


def _validate_init(path: str, index: int, spec: Obj, volumes: dict[str, Obj], taken: set[str]) -> Errors:
    at, container = f"{path}[{index}]", spec["initContainers"][index]
    yield from _validate_common(at, container, spec, volumes)
    if container["name"] in taken:
        yield field.duplicate(f"{at}.name", container["name"])
    yield from _validate_host_ports(path, [container])
    if is_sidecar(container):
        yield from validate_hooks_and_probes(at, container, spec["terminationGracePeriodSeconds"])
        return
    for name in ("lifecycle", *PROBES):
        if name in container:
            yield field.forbidden(f"{at}.{name}", "may not be set for init containers without restartPolicy=Always")


def _validate_ephemeral(path: str, container: Obj, targets: frozenset[str]) -> Errors:
    if (target := container.get("targetContainerName")) and target not in targets:
        yield field.not_found(f"{path}.targetContainerName", target)
    detail = "cannot be set for an Ephemeral Container"
    for name in _NOT_FOR_EPHEMERAL:
        if container.get(name) or (name in container and name != "resources"):
            yield field.forbidden(f"{path}.{name}", detail)
    for index, mount in enumerate(container.get("volumeMounts", ())):
        for name in ("subPath", "subPathExpr"):
            if name in mount:
                yield field.forbidden(f"{path}.volumeMounts[{index}].{name}", detail)


def _validate_common(path: str, container: Obj, spec: Obj, volumes: dict[str, Obj]) -> Errors:
    if not (name := container["name"]):
        yield field.required(f"{path}.name")
    elif names.dns_label(name):
        yield from checks.follows(names.dns_label, f"{path}.name", name)
    if "image" not in container:
        yield field.required(f"{path}.image")
    if (policy := container["terminationMessagePolicy"]) not in _MESSAGE_POLICIES:
        yield field.unsupported(f"{path}.terminationMessagePolicy", policy, _MESSAGE_POLICIES)
    if "ports" in container:
        yield from _validate_ports(f"{path}.ports", container["ports"])
    if "env" in container:
        yield from env.validate_env(f"{path}.env", container["env"])
    if "envFrom" in container:
        yield from env.validate_env_from(f"{path}.envFrom", container["envFrom"])
    if "volumeMounts" in container:
        yield from mounts.validate_mounts(f"{path}.volumeMounts", container, volumes)
    if "volumeDevices" in container:
        yield from mounts.validate_devices(f"{path}.volumeDevices", container, volumes)
    if (policy := container["imagePullPolicy"]) not in _PULL_POLICIES:
        yield field.unsupported(f"{path}.imagePullPolicy", policy, _PULL_POLICIES)
    if container["resources"]:
        yield from resources.validate_requirements(f"{path}.resources", container["resources"], spec)
    if "resizePolicy" in container:
        at = f"{path}.resizePolicy"
        yield from resources.validate_resize_policy(at, container["resizePolicy"], spec["restartPolicy"])
    if "securityContext" in container:
        yield from security.validate_container_context(f"{path}.securityContext", container["securityContext"], spec)


def _validate_ports(path: str, ports: list[Obj]) -> Errors:
    taken: set[str] = set()
    for index, port in enumerate(ports):
        at = f"{path}[{index}]"
        if name := port.get("name"):
            yield from checks.follows(names.port_name, f"{at}.name", name) or (
                [field.duplicate(f"{at}.name", name)] if name in taken else ()
            )
            taken.add(name)
        if not port["containerPort"]:
            yield field.required(f"{at}.containerPort")
        for number in ("containerPort", "hostPort"):
            if port.get(number):
                yield from checks.follows(names.port_number, f"{at}.{number}", port[number])
        yield from checks.one_of(f"{at}.protocol", port["protocol"], ("SCTP", "TCP", "UDP"))


def _validate_host_ports(path: str, containers: Sequence[Obj]) -> Errors:
    taken: set[str] = set()
    for index, container in enumerate(containers):
        for position, port in enumerate(container.get("ports", ())):
            if "hostPort" in port:
                if (address := f"{port['protocol']}/{port.get('hostIP', '')}/{port['hostPort']}") in taken:
                    yield field.duplicate(f"{path}[{index}].ports[{position}].hostPort", address)
                taken.add(address)
