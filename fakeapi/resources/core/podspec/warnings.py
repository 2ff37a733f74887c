"""The `Warning` headers for a pod spec that is valid, but probably not what its author meant."""

import posixpath
from collections.abc import Iterator, Mapping

from fakeapi.meta import addresses, names
from fakeapi.meta.field import quote
from fakeapi.meta.objects import NOTHING, Obj, dig

from .claim import claim_spec_warnings, fractional_bytes
from .placement import PREFERRED, REQUIRED, pod_terms
from .security import APPARMOR_PREFIX, SECCOMP_POD, SECCOMP_PREFIX, profile_of_annotation
from .walk import containers_at

OLD_NODE_LABELS = {
    "beta.kubernetes.io/arch": 'deprecated since v1.14; use "kubernetes.io/arch" instead',
    "beta.kubernetes.io/os": 'deprecated since v1.14; use "kubernetes.io/os" instead',
    "failure-domain.beta.kubernetes.io/region": 'deprecated since v1.17; use "topology.kubernetes.io/region" instead',
    "failure-domain.beta.kubernetes.io/zone": 'deprecated since v1.17; use "topology.kubernetes.io/zone" instead',
    "beta.kubernetes.io/instance-type": 'deprecated since v1.17; use "node.kubernetes.io/instance-type" instead',
    "node-role.kubernetes.io/master": 'use "node-role.kubernetes.io/control-plane" instead',
}
_ANNOTATIONS = {
    "scheduler.alpha.kubernetes.io/critical-pod": 'non-functional in v1.16+; use the "priorityClassName" field instead',
    "security.alpha.kubernetes.io/sysctls": 'non-functional in v1.11+; use the "sysctls" field instead',
    "security.alpha.kubernetes.io/unsafe-sysctls": 'non-functional in v1.11+; use the "sysctls" field instead',
}
OLD_VOLUMES = {
    "photonPersistentDisk": "deprecated in v1.11, non-functional in v1.16+",
    "gitRepo": "deprecated in v1.11, and disabled by default in v1.33+",
    "scaleIO": "deprecated in v1.16, non-functional in v1.22+",
    "flocker": "deprecated in v1.22, non-functional in v1.25+",
    "storageos": "deprecated in v1.22, non-functional in v1.25+",
    "quobyte": "deprecated in v1.22, non-functional in v1.25+",
    "glusterfs": "deprecated in v1.25, non-functional in v1.26+",
    "cephfs": "deprecated in v1.28, non-functional in v1.31+",
    "rbd": "deprecated in v1.28, non-functional in v1.31+",
}
_APPARMOR = 'deprecated since v1.30; use the "appArmorProfile" field instead'
_SECCOMP = 'non-functional in v1.27+; use the "seccompProfile" field instead'


def template_warnings(path: str, template: Obj) -> list[str]:
    """Yields the warnings about a pod template. For a pod itself, the path is empty."""
    root = f"{path}." if path else ""
    at, spec, annotations = f"{root}spec", template["spec"], dig(template, "metadata", "annotations", default=NOTHING)
    return [
        *_placement(at, spec),
        *(f"{root}metadata.annotations[{key}]: {why}" for key, why in _ANNOTATIONS.items() if key in annotations),
        *_volumes(at, spec),
        *_repeats(at, spec),
        *_containers(root, spec, annotations),
        *_ports(at, spec),
        *_rest(at, spec),
    ]


def _placement(path: str, spec: Obj) -> Iterator[str]:
    for key in spec.get("nodeSelector", ()):
        if key in OLD_NODE_LABELS:
            yield f"{path}.nodeSelector[{key}]: {OLD_NODE_LABELS[key]}"
    at, by_node = f"{path}.affinity.nodeAffinity", dig(spec, "affinity", "nodeAffinity", default=NOTHING)
    required = by_node.get(REQUIRED, NOTHING).get("nodeSelectorTerms") or ()
    terms = [(f"{at}.{REQUIRED}.nodeSelectorTerms[{index}]", term) for index, term in enumerate(required)]
    for index, term in enumerate(by_node.get(PREFERRED, ())):
        terms.append((f"{at}.{PREFERRED}[{index}].preference", term["preference"]))
    for at, term in terms:
        for index, requirement in enumerate(term.get("matchExpressions", ())):
            if (key := requirement["key"]) in OLD_NODE_LABELS:
                yield f"{at}.matchExpressions[{index}].key: {key} is {OLD_NODE_LABELS[key]}"
            for position, value in enumerate(requirement.get("values", ())):
                for problem in names.label_value(value):
                    yield f"{at}.matchExpressions[{index}].values[{position}]: {value} is invalid, {problem}"
    for index, constraint in enumerate(spec.get("topologySpreadConstraints", ())):
        at = f"{path}.topologySpreadConstraints[{index}]"
        if (key := constraint["topologyKey"]) in OLD_NODE_LABELS:
            yield f"{at}.topologyKey: {key} is {OLD_NODE_LABELS[key]}"
        yield from _null_selector(at, constraint)


def _null_selector(path: str, term: Obj) -> Iterator[str]:
    if "labelSelector" not in term:
        yield f"{path}.labelSelector: a null labelSelector results in matching no pod"


def old_sources(path: str, holder: Obj) -> Iterator[str]:
    """Warns of deprecated sources in a pod's volume or in a PersistentVolume."""
    for kind in holder:
        if kind in OLD_VOLUMES:
            yield f"{path}.{'storageOS' if kind == 'storageos' else kind}: {OLD_VOLUMES[kind]}"


def _volumes(path: str, spec: Obj) -> Iterator[str]:
    for index, volume in enumerate(spec.get("volumes", ())):
        at = f"{path}.volumes[{index}]"
        yield from old_sources(at, volume)
        if claim := dig(volume, "ephemeral", "volumeClaimTemplate", "spec"):
            yield from claim_spec_warnings(f"{at}.ephemeral.volumeClaimTemplate.spec", claim)
    for volume in spec.get("volumes", ()):
        yield from _overlaps(volume)


def _overlaps(volume: Obj) -> Iterator[str]:
    """Files of one volume that have the same path, or where one is the folder of another."""
    label, files = "", []
    for kind, title in (("configMap", "ConfigMap"), ("secret", "Secret"), ("downwardAPI", "DownwardAPI")):
        if (source := volume.get(kind)) is not None:
            label = _titled(title, source)
            files = [(item["path"], "") for item in source.get("items", ())]
        for projection in dig(volume, "projected", "sources", default=()):
            source = projection.get(kind, NOTHING)
            files += [(item["path"], f" ({_titled(title, source)})") for item in source.get("items", ())]
    for projection in dig(volume, "projected", "sources", default=()):
        if not projection:
            yield f"volume {quote(volume['name'])} (Projected) has no sources provided"
        if "serviceAccountToken" in projection:
            files.append((projection["serviceAccountToken"]["path"], " (ServiceAccountToken)"))
    files = [(posixpath.normpath(file), origin) for file, origin in files]
    for index, (file, origin) in enumerate(files):
        for earlier, its_origin in files[:index]:
            if f"{file}/".startswith(f"{earlier}/") or earlier.startswith(f"{file}/"):
                both = [quote(earlier) + its_origin, quote(file) + origin]
                pair = " with ".join(reversed(both) if label else both)
                yield f"volume {quote(volume['name'])} ({label or 'Projected'}): overlapping paths: {pair}"


def _titled(title: str, source: Mapping[str, str]) -> str:
    name = source.get("name") or source.get("secretName")
    return f"{title} {quote(name)}" if name else title


def _repeats(path: str, spec: Obj) -> Iterator[str]:
    for section, key in (("hostAliases", "ip"), ("imagePullSecrets", "name")):
        seen: set[str] = set()
        for index, entry in enumerate(spec.get(section, ())):
            if (value := entry.get(key, "")) in seen:
                yield f"{path}.{section}[{index}].{key}: duplicate {key} {quote(value)}"
            seen.add(value)
    for index, secret in enumerate(spec.get("imagePullSecrets", ())):
        if not secret.get("name"):
            yield f'{path}.imagePullSecrets[{index}].name: invalid empty name ""'
    yield from _fractional_amounts(f"{path}.overhead", spec.get("overhead", NOTHING))


def _fractional_amounts(path: str, amounts: Mapping[str, str]) -> Iterator[str]:
    for name in ("memory", "ephemeral-storage"):
        yield from fractional_bytes(f"{path}[{name}]", amounts.get(name))


def _containers(root: str, spec: Obj, annotations: Mapping[str, str]) -> Iterator[str]:
    of_pod = spec.get("securityContext", NOTHING)
    if SECCOMP_POD in annotations and "seccompProfile" not in of_pod:
        yield f"{root}metadata.annotations[{SECCOMP_POD}]: {_SECCOMP}"
    for at, container in containers_at(f"{root}spec", spec):
        context = container.get("securityContext", NOTHING)
        if (key := SECCOMP_PREFIX + container["name"]) in annotations and "seccompProfile" not in context:
            yield f"{root}metadata.annotations[{key}]: {_SECCOMP}"
        if (key := APPARMOR_PREFIX + container["name"]) in annotations:
            inherited = of_pod.get("appArmorProfile")
            if inherited is None or inherited != profile_of_annotation(annotations[key]):
                yield f"{root}metadata.annotations[{key}]: {_APPARMOR}"
        for name in ("memory", "ephemeral-storage"):
            for section in ("limits", "requests"):
                yield from fractional_bytes(
                    f"{at}.resources.{section}[{name}]", dig(container, "resources", section, name)
                )
        yield from _hidden_variables(at, container.get("env", []))


def _hidden_variables(path: str, variables: list[Obj]) -> Iterator[str]:
    """Defining a name again is fine where it builds on the earlier value, as in `PATH=$(PATH):/bin`."""
    seen: set[str] = set()
    for index, variable in enumerate(variables):
        name, value = variable["name"], variable.get("value", "")
        if name in seen and (f"$({name})" not in value or value == f"$({name})"):
            hidden = f"hides previous definition of {quote(name)}"
            yield f"{path}.env[{index}]: {hidden}, which may be dropped when using apply"
        seen.add(name)


def _ports(path: str, spec: Obj) -> Iterator[str]:
    seen: dict[tuple[int, str], list[tuple[str, Obj]]] = {}
    named: dict[str, str] = {}
    for of_container, container in containers_at(path, spec):
        for index, port in enumerate(container.get("ports", ())):
            at, host_ip, host_port = f"{of_container}.ports[{index}]", port.get("hostIP", ""), port.get("hostPort", 0)
            if host_ip and not host_port:
                shown = f"Name:{port.get('name', '')} HostPort:0 ContainerPort:{port['containerPort']}"
                yield f"{at}: hostIP set without hostPort: {{{shown} Protocol:{port['protocol']} HostIP:{host_ip}}}"
            others = seen.setdefault((port["containerPort"], port["protocol"]), [])
            for where, other in others:
                same_port = host_port == other.get("hostPort", 0)
                if same_port and host_ip == other.get("hostIP", ""):
                    yield f"{at}: duplicate port definition with {where}"
                elif not host_port or "hostPort" not in other:
                    yield f"{at}: overlapping port definition with {where}"
                elif same_port and bool(host_ip) != ("hostIP" in other):
                    yield f"{at}: dangerously ambiguous port definition with {where}"
            others.append((at, port))
            if (name := port.get("name")) and (first := named.setdefault(name, at)) != at:
                outcome = f"services and probes that select ports by name will use {first}"
                yield f"{at}: duplicate port name {quote(name)} with {first}, {outcome}"


def _rest(path: str, spec: Obj) -> Iterator[str]:
    if spec.get("terminationGracePeriodSeconds", 0) < 0:
        why = "must be >= 0; negative values are invalid and will be treated as 1"
        yield f"{path}.terminationGracePeriodSeconds: {why}"
    for at, term in pod_terms(spec):
        yield from _null_selector(f"{path}.{at}", term)
    for index, server in enumerate(dig(spec, "dnsConfig", "nameservers", default=())):
        yield from addresses.ip_warnings(f"{path}.dnsConfig.nameservers[{index}]", server)
    for index, alias in enumerate(spec.get("hostAliases", ())):
        yield from addresses.ip_warnings(f"{path}.hostAliases[{index}].ip", alias["ip"])
