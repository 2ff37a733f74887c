"""What the server fills in and drops in a pod spec."""

import re
from fractions import Fraction
from functools import lru_cache

from fakeapi.helpers.image import qualified
from fakeapi.helpers.pod_state import containers_total, is_pod_level_resource, is_sidecar
from fakeapi.meta import quantity
from fakeapi.meta.objects import NOTHING, Obj, dig, put
from fakeapi.rest.draft import as_sent

from .walk import PROBES, all_containers

# The parts of an image reference, which OpenShift's pull specs share.
HOST_PART = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
PATH_PART = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_IMAGE = (
    rf"(?a)(?:(?:{HOST_PART}(?:\.{HOST_PART})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?/)?{PATH_PART}(?:/{PATH_PART})*"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?P<digest>@sha(?:256:[0-9a-f]{64}|384:[0-9a-f]{96}|512:[0-9a-f]{128}))?"
)
_SPEC: Obj = {
    "restartPolicy": "Always",
    "terminationGracePeriodSeconds": 30,
    "dnsPolicy": "ClusterFirst",
    "schedulerName": "default-scheduler",
}
_PROBE: Obj = {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}
_FILE_MODE: Obj = {"defaultMode": 0o644}
_SOURCES: dict[str, Obj] = {
    "secret": _FILE_MODE,
    "configMap": _FILE_MODE,
    "downwardAPI": _FILE_MODE,
    "projected": _FILE_MODE,
    "hostPath": {"type": ""},
    "iscsi": {"iscsiInterface": "default"},
    "rbd": {"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"},
    "azureDisk": {"cachingMode": "ReadWrite", "fsType": "ext4", "readOnly": False, "kind": "Shared"},
    "scaleIO": {"storageMode": "ThinProvisioned", "fsType": "xfs"},
}


def default_template(template: Obj) -> None:
    """Also drops disabled fields. A kind that keeps them until their owner is recorded calls the two steps itself."""
    spec = template.setdefault("spec", {"containers": None})
    default_spec(spec)
    drop_disabled(spec)


def default_spec(spec: Obj) -> None:
    _fill(spec, _SPEC)
    spec.setdefault("securityContext", {})
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account
    for container in all_containers(spec):
        _default_container(container)
    for volume in spec.get("volumes", ()):
        _default_volume(volume)
    if "overhead" in spec:
        round_up(spec["overhead"])
    if "resources" in spec:
        round_resources(spec["resources"])


def default_pod_spec(spec: Obj) -> None:
    """Defaults the spec of a pod, which gets some defaults that a template does not."""
    default_spec(spec)
    spec.setdefault("enableServiceLinks", True)
    if spec["terminationGracePeriodSeconds"] < 0:
        spec["terminationGracePeriodSeconds"] = 1
    for container in (*(spec["containers"] or ()), *spec.get("initContainers", ())):
        resources = container["resources"]
        if "limits" in resources:
            resources["requests"] = resources["limits"] | resources.get("requests", {})
        for port in container.get("ports", ()) if "hostNetwork" in spec else ():
            put(port, "hostPort", port.get("hostPort") or port["containerPort"])
    if spec.get("resources"):
        _default_pod_resources(spec, spec["resources"])


def drop_disabled(spec: Obj) -> None:
    """Drops the fields of features that are off in a default cluster."""
    spec.pop("hostnameOverride", None)
    for container in (*(spec["containers"] or ()), *spec.get("ephemeralContainers", ())):
        container.pop("restartPolicy", None)
    for container in spec.get("initContainers", ()):
        if not is_sidecar(container):
            container.pop("restartPolicy", None)
    for container in all_containers(spec):
        container.pop("restartPolicyRules", None)
        if "stopSignal" in container.get("lifecycle", NOTHING):
            del container["lifecycle"]["stopSignal"]
            put(container, "lifecycle", container["lifecycle"])
        for variable in container.get("env", ()):
            if "valueFrom" in variable:
                variable["valueFrom"].pop("fileKeyRef", None)
    for volume in spec.get("volumes", ()):
        for source in volume.get("projected", NOTHING).get("sources") or ():
            source.pop("clusterTrustBundle", None)
            source.pop("podCertificate", None)
    if images := {volume["name"] for volume in spec.get("volumes", ()) if "image" in volume}:
        put(spec, "volumes", [volume for volume in spec["volumes"] if "image" not in volume])
        for container in all_containers(spec):
            mounts = container.get("volumeMounts", ())
            put(container, "volumeMounts", [mount for mount in mounts if mount["name"] not in images])


def _fill(draft: Obj, defaults: Obj) -> None:
    for name, value in defaults.items():
        if name not in draft:
            draft[name] = value


@lru_cache(maxsize=1024)
def _pull_policy(image: str) -> str:
    parts = None if re.fullmatch("[a-f0-9]{64}", image) else re.fullmatch(_IMAGE, image)  # that is an image's ID
    if parts is None or len(qualified(image)[1].partition(":")[0]) > 255:
        return "IfNotPresent"
    is_latest = parts["tag"] == "latest" or not (parts["tag"] or parts["digest"])
    return "Always" if is_latest else "IfNotPresent"


def _default_container(container: Obj) -> None:
    container.setdefault("terminationMessagePath", "/dev/termination-log")
    container.setdefault("terminationMessagePolicy", "File")
    if "imagePullPolicy" not in container:
        container["imagePullPolicy"] = _pull_policy(container.get("image", ""))
    for port in container.get("ports", ()):
        port.setdefault("protocol", "TCP")
    for variable in container.get("env", ()):
        if "valueFrom" in variable:
            _default_field_ref(variable["valueFrom"])
    if resources := container.setdefault("resources", {}):
        round_resources(resources)
    for name in PROBES:
        if name in container:
            _fill(container[name], _PROBE)
            _default_handler(container[name])
    for name in ("postStart", "preStop") if "lifecycle" in container else ():
        _default_handler(container["lifecycle"].get(name, {}))


def _default_handler(handler: Obj) -> None:
    if "httpGet" in handler:
        _fill(handler["httpGet"], {"path": "/", "scheme": "HTTP"})
    if "grpc" in handler:
        handler["grpc"]["service"] = handler["grpc"].get("service") or ""


def _default_field_ref(holder: Obj) -> None:
    if "fieldRef" in holder:
        holder["fieldRef"].setdefault("apiVersion", "v1")


def _default_volume(volume: Obj) -> None:
    if len(volume) == 1:
        volume["emptyDir"] = {}
    default_sources(volume)
    for source in (volume, *(volume.get("projected", NOTHING).get("sources") or ())):
        for item in source.get("downwardAPI", NOTHING).get("items", ()):
            _default_field_ref(item)
        if "serviceAccountToken" in source:
            source["serviceAccountToken"].setdefault("expirationSeconds", 3600)
    if "ephemeral" in volume and (claim := dig(volume, "ephemeral", "volumeClaimTemplate", "spec")):
        default_claim_spec(claim)


def default_sources(holder: Obj) -> None:
    """Defaults the source of a pod's volume or of a PersistentVolume."""
    for kind, source in holder.items():
        if kind in _SOURCES:
            _fill(source, _SOURCES[kind])


def default_claim_spec(spec: Obj) -> None:
    spec.setdefault("volumeMode", "Filesystem")
    round_resources(spec.setdefault("resources", {}))


def default_claim_status(status: Obj) -> None:
    status.setdefault("phase", "Pending")
    for name in ("capacity", "allocatedResources"):
        round_up(status.get(name, {}))


def round_resources(resources: Obj) -> None:
    for section in ("limits", "requests"):
        round_up(resources.get(section, {}))


def round_up(amounts: Obj) -> None:
    """Rounds to whole thousandths, away from zero."""
    for name, amount in amounts.items():
        if 1000 % (value := quantity.parse(amount)).denominator:
            amounts[name] = quantity.render(Fraction(quantity.millis(amount) - (value < 0), 1000), amount)


def _default_pod_resources(spec: Obj, resources: Obj) -> None:
    """A pod with limits of its own requests what its containers do, or else those limits."""
    limits, requests = resources.get("limits", {}), resources.get("requests", {})
    if not limits and not requests:
        return
    for name, amount in total_quantities(spec, "limits").items():
        if name.startswith("hugepages-") and name not in requests:
            limits.setdefault(name, amount)
    if limits:
        summed = total_quantities(spec, "requests")
        inherited = {name: amount for name, amount in limits.items() if is_pod_level_resource(name)}
        inherited |= {name: summed[name] for name in ("cpu", "memory") if name in summed}
        resources["limits"] = limits
        put(resources, "requests", inherited | requests)


def total_quantities(spec: Obj, section: str) -> dict[str, str]:
    """The containers' `requests` or `limits` together, each in the notation of the first that names it."""
    notation: dict[str, str] = {}
    for container in reversed((*(spec["containers"] or ()), *spec.get("initContainers", ()))):
        notation |= container["resources"].get(section, {})
    totals = containers_total(spec, section)
    return {name: quantity.render(Fraction(total, 1000), notation[name]) for name, total in totals.items()}


def keep_refused_empties(draft: Obj, *path: str) -> None:
    """Puts back, into the pod spec at `path`, the empty lists that decoding drops but that validation refuses."""
    sent, spec = dig(as_sent(draft), *path), dig(draft, *path)
    if dig(sent, "resources", "claims") == []:
        spec["resources"]["claims"] = []
    if dig(sent, "securityContext", "supplementalGroups") == [] and dig(spec, "os", "name") == "windows":
        spec["securityContext"]["supplementalGroups"] = []
    ephemeral = (dig(each, "ephemeralContainers", default=()) for each in (sent, spec))
    for given, container in zip(*ephemeral, strict=False):
        container |= {name: [] for name in ("ports", "resizePolicy") if dig(given, name) == []}
    for given, volume in zip(dig(sent, "volumes", default=()), dig(spec, "volumes", default=()), strict=False):
        if template := dig(volume, "ephemeral", "volumeClaimTemplate"):
            keep_empty_metadata(dig(given, "ephemeral", "volumeClaimTemplate"), template)


def keep_empty_metadata(sent: Obj | None, template: Obj) -> None:
    """Does the same for the metadata of a claim's template."""
    for name in ("finalizers", "ownerReferences", "managedFields"):
        if dig(sent, "metadata", name) == []:
            template["metadata"][name] = []
