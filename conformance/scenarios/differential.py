"""Inputs on which the differential search once found fakeapi to differ, and their neighbours."""

from typing import Any, Literal

from conformance.differential.cases import Case, Player
from conformance.differential.sequences import History, Step, play_history
from conformance.harness import Recorder, scenario


def _case(verb: Literal["create", "update", "status"], seed: str, path: str, value: Any) -> Case:
    return Case(verb, seed, [(tuple(int(key) if key.isdigit() else key for key in path.split(".")), value)])


_USER_NAMES = (
    *("", "user", "NT AUTHORITY\\SYSTEM", "a.example.com\\user", "a\tb", "a\\b\\c", "\\user", ".a\\user", "a\\"),
    *("a" * 104, "a" * 105, "a." * 128 + "a\\user", ". .", "a@b"),
)
_WINDOWS_OPTIONS = (
    *({"runAsUserName": name} for name in _USER_NAMES),
    *({"gmsaCredentialSpecName": name} for name in ("", "Bad_Name", "good")),
    *({"gmsaCredentialSpec": "a" * size} for size in (0, 65536, 65537)),
)
_OWNER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": "a"}
_ZONE = "spec.nodeAffinity.required.nodeSelectorTerms.0.matchExpressions.0.key"

CASES = [
    *(_case("create", "pod", "spec.securityContext", {"windowsOptions": each}) for each in _WINDOWS_OPTIONS),
    _case("create", "pod", "spec.volumes", [{"name": "a", "secret": {}, "downwardAPI": {}}]),
    _case("create", "pod", "spec.containers.0.resources", {"limits": {"pods": "100m"}}),
    _case("create", "pod", "spec.runtimeClassName", "a/b"),
    _case("create", "pod", "spec.serviceAccountName", "a/b"),
    Case("create", "plugin-pod", []),
    _case("status", "pod", "status.containerStatuses", [{"user": {"linux": {"gid": -1, "supplementalGroups": [-1]}}}]),
    _case("status", "windows-pod", "status.containerStatuses", [{"user": {"linux": {}}}]),
    _case("status", "pod", "status.containerStatuses", [{"allocatedResourcesStatus": [{}]}]),
    _case("status", "pod", "status.resourceClaimStatuses", [{"name": "a"}, {"name": "a", "resourceClaimName": "A"}]),
    _case("status", "pod", "status.podIPs", [{"ip": "192.0.2.1"}, {}]),
    _case("create", "daemon-set", "spec.template.spec.containers.0.restartPolicy", "Never"),
    _case("update", "pod-template", "template.spec.hostnameOverride", "a"),
    _case("update", "cron-job", "spec.jobTemplate.spec.template.spec.hostnameOverride", "a"),
    _case("create", "stateful-set", "spec.template.spec.subdomain", "../a"),
    _case("update", "controller", "spec.template.spec.nodeSelector", {"beta.kubernetes.io/os": "linux"}),
    _case("create", "balancer", "spec.ports.0.nodePort", 101),
    _case("update", "balancer", "spec.healthCheckNodePort", -1),
    _case("update", "slice", "endpoints.0.deprecatedTopology", {"a": "b"}),
    _case("create", "ingress", "spec.defaultBackend", {"resource": {"name": "a"}}),
    _case("create", "tls-secret", "data", {"tls.crt": None}),
    _case("create", "config-map", "binaryData", {"b": None}),
    _case("create", "volume", "spec.flexVolume", {}),
    _case("update", "volume", "spec.csi.controllerExpandSecretRef", {}),
    _case("update", "local-volume", _ZONE, "region"),
    _case("create", "iscsi-volume", "spec.iscsi.secretRef", {}),
    _case("create", "azurefile-volume", "spec.azureFile.secretNamespace", ""),
    *(_case("create", "glusterfs-volume", "spec.glusterfs.endpointsNamespace", each) for each in ("", "a.b")),
    Case("create", "storageos-volume", []),
    _case("create", "storage-class", "allowedTopologies", [{}]),
    _case("update", "storage-class", "parameters", {}),
    _case("create", "priority", "preemptionPolicy", ""),
    _case("create", "limits", "spec.limits", []),
    Case("create", "limits", [(("metadata", "name"),)]),
    _case("create", "stateful-set", "spec.volumeClaimTemplates.0.spec.resources.requests.storage", "100m"),
    _case("create", "volume-pod", "spec.volumes.0.ephemeral", {"volumeClaimTemplate": {"metadata": {"uid": "a"}}}),
    _case("create", "budget", "metadata.finalizers", ["bare"]),
    _case("create", "budget", "metadata.generateName", ".."),
    _case("create", "account", "metadata.ownerReferences", [_OWNER, _OWNER]),
    *(
        _case("update", seed, "metadata.generateName", prefix)
        for seed in ("config-map", "deployment", "job", "role")
        for prefix in ("a/b", "A_")
    ),
]
HISTORIES = [
    History("role", [Step("create"), Step("delete"), Step("update")]),
    History("role", [Step("create"), Step("create", flags=["dry", "current"])]),
    History("account", [Step("apply", [(("secrets",), [{}])])]),
]


@scenario(covers=["errors/invalid"])
def mutated_manifests(api: Recorder) -> None:
    player = Player(api)
    for case in CASES:
        player.play(case)


@scenario(covers=["errors/conflict"])
def histories(api: Recorder) -> None:
    for number, history in enumerate(HISTORIES):
        play_history(api, history, f"object{number}")
