"""A container's environment and the downward API. Upstream: makeEnvironmentVariables in pkg/kubelet/kubelet_pods.go."""

import base64
import math
import re
from collections.abc import Iterator, Mapping

from fakeapi.meta import quantity
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig, name_of, namespace_of
from fakeapi.resources.core.service.service import SERVICES

from .ipam import host_address
from .sandbox import Sandbox


def expand(text: str, variables: Mapping[str, str]) -> str:
    """Replaces each `$(NAME)` that is defined. `$$` is one `$`."""
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[1] is None else variables.get(m[1], m[0]), text)


def hostname(pod: Obj) -> str:
    spec = pod["spec"]
    if spec.get("hostNetwork"):
        return str(spec["nodeName"])
    name = str(spec.get("hostnameOverride") or spec.get("hostname") or name_of(pod))[:63].rstrip("-.")
    return f"{name}.{domain(pod)}" if spec.get("setHostnameAsFQDN") and domain(pod) else name


def domain(pod: Obj) -> str:
    subdomain = pod["spec"].get("subdomain")
    return f"{subdomain}.{namespace_of(pod)}.svc.cluster.local" if subdomain else ""


def field_value(sandbox: Sandbox, path: str) -> str:
    if path.startswith("status."):
        return sandbox.address if "pod" in path else host_address(sandbox.node)
    if match := re.fullmatch(r"metadata\.(\w+)\['(.*)'\]", path):
        return str(dig(sandbox.pod, "metadata", match[1], match[2], default=""))
    value = dig(sandbox.pod, *path.split("."), default="")
    return value if isinstance(value, str) else "\n".join(f"{key}={quote(value[key])}" for key in sorted(value))


def resource_value(sandbox: Sandbox, selector: Obj, container: Obj) -> str:
    """A limit that is not set is what the node has."""
    spec = sandbox.pod["spec"]
    everyone = (*spec["containers"], *spec.get("initContainers", ()))
    container = next((each for each in everyone if each["name"] == selector.get("containerName")), container)
    section, _, resource = selector["resource"].partition(".")
    amount = quantity.parse(dig(container, "resources", section, resource, default="0"))
    if not amount and section == "limits":
        whole = dig(spec, "resources", "limits", resource) or dig(sandbox.node, "status", "allocatable", resource)
        amount = quantity.parse(whole or "0")
    return str(math.ceil(amount / (quantity.parse(selector.get("divisor", "0")) or 1)))


def _data(sandbox: Sandbox, source: Obj, suffix: str) -> tuple[Obj, dict[str, str]]:
    """Returns the reference to a ConfigMap or a Secret that a source has, and that object's values."""
    if reference := source.get(f"configMap{suffix}"):
        return reference, dig(sandbox.find("ConfigMap", reference.get("name", "")), "data", default={})
    reference = source.get(f"secret{suffix}", {})
    data = dig(sandbox.find("Secret", reference.get("name", "")), "data", default={})
    return reference, {key: base64.b64decode(value).decode(errors="replace") for key, value in data.items()}


def declared(sandbox: Sandbox, container: Obj, version: int) -> dict[str, str]:
    """Returns the variables that `envFrom` and `env` give at this moment."""
    variables: dict[str, str] = {}
    for source in container.get("envFrom", ()):
        variables |= {source.get("prefix", "") + key: value for key, value in _data(sandbox, source, "Ref")[1].items()}
    for entry in container.get("env", ()):
        name, source = entry["name"], entry.get("valueFrom")
        if not source:
            value = entry.get("value", "")
            variables[name] = expand(value, service_links(sandbox, version) | variables) if "$" in value else value
        elif "fieldRef" in source:
            variables[name] = field_value(sandbox, source["fieldRef"]["fieldPath"])
        elif "resourceFieldRef" in source:
            variables[name] = resource_value(sandbox, source["resourceFieldRef"], container)
        elif (found := _data(sandbox, source, "KeyRef"))[0].get("key") in found[1]:
            variables[name] = found[1][found[0]["key"]]
    return variables


def can_change(container: Obj) -> bool:
    """Says whether `declared` might give other values later on."""
    return "envFrom" in container or any("valueFrom" in entry for entry in container.get("env", ()))


def service_links(sandbox: Sandbox, version: int) -> dict[str, str]:
    """Returns the variables for the Services that existed at a resource version."""
    api = sandbox.api
    own = api.in_namespace(SERVICES, sandbox.key[0]) if sandbox.pod["spec"].get("enableServiceLinks", True) else []
    services = [api.find(SERVICES, ("default", "kubernetes")), *(each for each in own if api.birth(each) <= version)]
    return dict(pair for service in services if service for pair in _links(service))


def _links(service: Obj) -> Iterator[tuple[str, str]]:
    address, ports = service["spec"].get("clusterIP", "None"), service["spec"].get("ports")
    if address == "None" or not ports:
        return
    prefix = name_of(service).upper().replace("-", "_")
    yield f"{prefix}_SERVICE_HOST", address
    yield f"{prefix}_SERVICE_PORT", str(ports[0]["port"])
    for port in ports:
        number, protocol = str(port["port"]), port["protocol"].lower()
        url, stem = f"{protocol}://{address}:{number}", f"{prefix}_PORT_{number}_{port['protocol']}"
        if "name" in port:
            yield f"{prefix}_SERVICE_PORT_{port['name'].upper().replace('-', '_')}", number
        if port is ports[0]:
            yield f"{prefix}_PORT", url
        yield from ((stem, url), (f"{stem}_PROTO", protocol), (f"{stem}_PORT", number), (f"{stem}_ADDR", address))


def sub_path(mount: Obj, variables: Mapping[str, str]) -> str:
    """Raises ValueError, in the kubelet's words, for a `subPathExpr` that gives no good path."""
    if not (expression := mount.get("subPathExpr")):
        return str(mount.get("subPath", ""))
    if missing := {name for name in re.findall(r"\$\$|\$\(([^)]*)\)", expression) if name and not variables.get(name)}:
        raise ValueError(f"missing value for {', '.join(sorted(missing))}")
    if (path := expand(expression, variables)).startswith("/"):
        raise ValueError(f"error SubPath `{path}` must not be an absolute path")
    if ".." in path.split("/"):
        raise ValueError(f"unable to provision SubPath `{path}`: must not contain '..'")
    return path


def security(pod: Obj, container: Obj, name: str) -> int | None:
    """Returns a setting of the container's security context, or else of the pod's."""
    own: int | None = dig(container, "securityContext", name)
    return dig(pod, "spec", "securityContext", name) if own is None else own
