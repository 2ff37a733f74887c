"""Inputs on which the differential search once found fakeapi to differ, and their neighbours."""

import base64
from typing import Any, Literal

from conformance.client import Obj
from conformance.differential.cases import Case, Player
from conformance.differential.seeds import SEEDS
from conformance.differential.sequences import History, Step, play_history
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, CRDS
from conformance.harness.rollouts import condition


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
_WEBHOOKS = Kind(
    "admissionregistration.k8s.io/v1",
    "ValidatingWebhookConfiguration",
    "validatingwebhookconfigurations",
    namespaced=False,
)
_URLS = (
    *("a%", ":a", "1:a", "a:%", "https://a/%zz", "https://a/?%", "https://a/#%", "https://a b/", "https://a/b c"),
    *("https://a:b/", "https://a:/", "https://[::1/", "https://[::1]:a/", "https://a%41/", "https://a/\n#a"),
)
_RESOURCE_RULE = {"verbs": ["get"], "apiGroups": [""], "resources": ["a"], "namespaces": []}
_OWNER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": "a"}
_ISCSI = {"iqn": "iqn.2001-04.test.a:b", "initiatorName": "iqn.2001-04.test.a:c"}
_TINY = {"example.com/gpu": "0.0001"}
_ZONE = "spec.nodeAffinity.required.nodeSelectorTerms.0.matchExpressions.0.key"

_HUGE = ("100Ei", "-100Ei", "9223372036854775808", "9223372036854776", "1e19")

CASES = [
    *(
        _case("create", seed, "spec.iscsi", {"targetPortal": "a" * 64, "initiatorName": "a"})
        for seed in ("rbd-volume", "iscsi-volume", "cinder-volume")
    ),
    *(_case("create", "address", "metadata", {"generateName": prefix}) for prefix in ("*", "2001:db8:4::1")),
    *(_case("update", "headless", "spec.clusterIPs", [first, "None"]) for first in ("2001:db8::1", "10.0.0.1")),
    _case("status", "balancer", "status.loadBalancer.ingress", [{"ip": "01.2.3.4"}]),
    *(
        _case("create", "mutating-webhook", "webhooks.0.clientConfig.url", f"https://{host}/")
        for host in ("a:70000", "[a]", "[1.2.3.4]", "[::1]")
    ),
    *(_case("create", "node", "spec.podCIDRs", each) for each in (["*", "a"], ["010.0.0.0/24"], ["10.0.0.1/24"])),
    _case("create", "api-service", "metadata.generateName", "main"),
    _case("create", "api-service", "metadata.finalizers", ["bare"]),
    _case("create", "namespace", "metadata", {"generateName": "a%"}),
    *(
        Case("create", seed, [(("metadata", "name"), "a/b"), (("metadata", "labels"), {"a b": ""}), *more])
        for seed, fault in (
            ("signing-request", (("spec", "expirationSeconds"), 1)),
            ("event", (("involvedObject",), {})),
        )
        for more in ([], [fault])
    ),
    _case("create", "controller", "spec.template.spec.ephemeralContainers", [{"ports": [], "resizePolicy": []}]),
    Case("create", "external-name", [(("metadata",), {"generateName": "a\\b"})]),
    *(
        case
        for amount in _HUGE
        for case in (
            _case("create", "volume", "spec.capacity.storage", amount),
            _case("create", "quota", "spec.hard", {"pods": amount}),
            _case("create", "pod", "spec.containers.0.resources", {"limits": {"memory": amount}}),
            _case("create", "pod", "spec.containers.0.resources", {"limits": {"hugepages-2Mi": amount}}),
            _case("create", "limits", "spec.limits.0.maxLimitRequestRatio", {"cpu": amount}),
        )
    ),
    _case("create", "attachment", "spec.source", {"inlineVolumeSpec": {"volumeAttributesClassName": "A"}}),
    *(
        case
        for meta in ({"ownerReferences": []}, {"finalizers": [], "deletionGracePeriodSeconds": 0}, {"name": ""})
        for case in (
            _case("create", "device-template", "spec.metadata", meta),
            _case("create", "volume-pod", "spec.volumes.0.ephemeral", {"volumeClaimTemplate": {"metadata": meta}}),
        )
    ),
    *(
        _case("status", "admission-policy", "status.typeChecking", {"expressionWarnings": [{"fieldRef": each}]})
        for each in ("spec.a[0].b", " ", "../a", "1.2.3", "a[")
    ),
    _case("status", "device-claim", "status.allocation", {"devices": {"results": [{"adminAccess": True}]}}),
    _case("create", "device-claim", "spec.devices.requests", []),
    *(_case("create", f"admission-{seed}", "metadata.finalizers", ["bare"]) for seed in ("policy", "binding")),
    _case("status", "admission-policy", "status.conditions", [{"reason": "a"}]),
    _case("status", "attachment", "status.attachError", {"errorCode": 1}),
    _case("create", "device-slice", "spec.devices", []),
    _case("create", "device-slice", "spec.devices.0.attributes", {"a/": {"version": "1"}, "a-b": {"string": "a" * 65}}),
    _case("update", "device-slice", "spec.devices.0.allNodes", False),
    _case("update", "device-slice", "spec.nodeName", ""),
    _case("update", "device-template", "spec.metadata", {"name": "a"}),
    _case("create", "device-claim", "spec.devices.requests.0.exactly", {"adminAccess": True, "tolerations": [{}]}),
    _case("create", "device-claim", "spec.devices.constraints", [{"distinctAttribute": " a", "requests": ["A/b"]}]),
    _case("status", "device-claim", "status.devices", [{}, {}]),
    _case("status", "device-claim", "status.allocation", {"devices": {"results": [{}], "config": [{}]}}),
    _case("create", "pod", "spec.resources", {"claims": []}),
    *(_case("create", seed, "spec.template.spec.resources", {"claims": []}) for seed in ("daemon-set", "job")),
    *(_case("create", seed, "spec.securityContext.supplementalGroups", []) for seed in ("pod", "windows-pod")),
    _case("create", "pod", "spec.imagePullSecrets", [{}, {}]),
    _case("status", "pod", "status.podIPs", [{"ip": "010.0.0.1"}]),
    _case("create", "daemon-set", "spec.template.metadata.managedFields", [{"fieldsV1": 1}]),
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
    _case(
        "create",
        "indexed-job",
        "spec.template.spec.topologySpreadConstraints",
        [
            {
                "labelSelector": {"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "a"}]},
                "matchLabelKeys": ["a", "a"],
            }
        ],
    ),
    *(_case("create", f"{sort}-webhook", "metadata.finalizers", ["bare"]) for sort in ("mutating", "validating")),
    *(_case(verb, "csi-node", "spec.drivers.0.topologyKeys", []) for verb in ("create", "update")),
    *(_case("status", seed, "status.conditions", [{}]) for seed in ("flow-schema", "priority-level")),
    _case("create", "runtime-class", "scheduling", {"nodeSelector": {"beta.kubernetes.io/os": "a"}}),
    _case("create", "capacity", "nodeTopology", {"matchLabels": {"beta.kubernetes.io/os": "a"}}),
    _case(
        "create",
        "capacity",
        "nodeTopology",
        {"matchExpressions": [{"key": "beta.kubernetes.io/os", "operator": "Exists"}]},
    ),
    *(_case("create", "mutating-webhook", "webhooks.0.clientConfig.url", url) for url in _URLS),
    _case("create", "mutating-webhook", "webhooks.0.clientConfig", {"service": {"path": "é"}}),
    _case("update", "mutating-webhook", "webhooks.0.clientConfig.caBundle", ""),
    Case("create", "job", [(("metadata",), {"generateName": "a"})]),
    _case("update", "windows-pod", "spec.securityContext.supplementalGroups", []),
    _case("update", "csi-node", "spec.drivers", [{"name": "unused.test", "nodeID": "b", "topologyKeys": []}]),
    _case("create", "secret", "data", {"b": ["a"], "a": "!"}),
    _case("update", "headless", "spec.clusterIPs.1", "None"),
    _case("create", "flow-schema", "spec.rules.0.resourceRules.0", _RESOURCE_RULE | {"clusterScope": True}),
    Case(
        "create",
        "device-claim",
        [(("metadata", "name"), "A"), (("spec", "devices", "requests", 0, "exactly", "adminAccess"), True)],
    ),
    _case("create", "pod", "spec.overhead", {}),
    _case("create", "pod", "spec.volumes", [{"name": "A", "azureDisk": {}, "ephemeral": {}}]),
    _case("create", "pod", "spec.containers.0", {"name": 1, "livenessProbe": {"tcpSocket": {"port": True}}}),
    _case("create", "pod", "spec.containers.0", {"name": 1, "resources": {"limits": {"cpu": "a"}}}),
    _case("update", "tls-secret", "data", {"tls.crt": None, "tls.key": ""}),
    _case("update", "empty-secret", "data", {}),
    *(_case("update", "frozen-config-map", name, {}) for name in ("data", "binaryData")),
    *(_case("update", "network-policy", f"spec.{name}", []) for name in ("egress", "policyTypes", "unknown")),
    _case("update", "network-policy", "spec.podSelector.matchExpressions", []),
    *(
        _case("create", seed, f"spec.{strategy}", {"rollingUpdate": {"maxUnavailable": unavailable, "maxSurge": surge}})
        for seed, strategy in (("deployment", "strategy"), ("daemon-set", "updateStrategy"))
        for unavailable, surge in ((0, "-1%"), ("80", 0), ("200", "1"), ("-1%", "a"), (0, "9" * 30 + "%"))
    ),
    _case("create", "busy-pod", "spec.resources", {}),
    *(_case("create", "pod", "spec.containers.0.image", "a" * size) for size in (63, 64, 247, 248)),
    _case("create", "pod", "spec.volumes", [{"name": "a", "iscsi": _ISCSI | {"targetPortal": "a" * 62}}]),
    _case("create", "pod", "spec.volumes", [{"name": "ab", "iscsi": _ISCSI | {"targetPortal": "a" * 62}}]),
    _case("create", "iscsi-volume", "spec.iscsi", _ISCSI | {"targetPortal": "a" * 62}),
    _case("update", "placed-pod", "spec.schedulingGates", [{"name": "a"}, {"name": "a"}]),
    _case("update", "slice", "addressType", "IPv6"),
    _case("create", "stateful-set", "spec.volumeClaimTemplates.0.status", {"allocatedResources": _TINY}),
    _case("status", "pod", "status.containerStatuses", [{"allocatedResources": _TINY, "resources": {"limits": _TINY}}]),
    _case("status", "autoscaler", "status.currentMetrics", []),
    _case("create", "balancer", "spec.clusterIP", "01.2.3.4"),
    *(
        _case(
            "create",
            "balancer",
            "spec.ports",
            [{"name": f"p{at}", "port": 80 + at, "nodePort": each} for at, each in enumerate(ports)],
        )
        for ports in ((102, 101), (101, 0), (0, 101))
    ),
]

_ROOT = ("spec", "versions", 0, "schema", "openAPIV3Schema")
_BAD: Obj = {"id": "a", "x-kubernetes-map-type": "object", "x-kubernetes-validations": [{"fieldPath": "a"}]}
_ITEMS: list[Any] = ["seven", 1.5, [], [_BAD], {"type": "string", "unknown": 1}]
_KEYWORDS: list[Obj] = [
    {"dependencies": {}},
    {"anyOf": [{"dependencies": {}}], "definitions": {}, "patternProperties": {}},
    *({"items": each} for each in _ITEMS),
    *({name: {"a": _BAD}} for name in ("definitions", "dependencies", "patternProperties")),
    {"additionalItems": _BAD},
    {"additionalItems": []},
    {"additionalItems": False},
    *({"allOf": [{"additionalProperties": each}]} for each in (False, True, {"minLength": 1})),
    {"not": {"multipleOf": "a", "items": {"oneOf": [{"maximum": {}}]}}},
    {"format": "unknown", "default": {}},
    {"format": "unknown", "default": "a"},
    {"additionalProperties": {"maximum": "a"}},
    {"$ref": ""},
    {"$schema": "a", "nullable": True},
    {"default": {"a": 1}},
    {"x-kubernetes-validations": [{"fieldPath": "a"}], "id": "a"},
]
_SELECT: Obj = {"selectableFields": [{"jsonPath": ".spec"}]}


def _version(name: str, spec_type: str = "string", **more: Any) -> Obj:
    props = {"type": "object", "properties": {"spec": {"type": spec_type}}}
    return {"name": name, "served": True, "storage": name == "v1", "schema": {"openAPIV3Schema": props}, **more}


_VERSIONS: tuple[list[Obj], ...] = (
    [_version("v1", **_SELECT), _version("v2")],
    [_version("v1", **_SELECT), _version("v2", "integer", **_SELECT)],
    [_version("v1", **_SELECT), _version("v2", "integer")],
    [_version("v1", selectableFields=[{}], schema={"openAPIV3Schema": {"$schema": "a"}})],
    [_version("v1", subresources={"status": {}}, schema={"openAPIV3Schema": {"$schema": "a"}})],
    [_version("v1", subresources={"status": {}}, schema={"openAPIV3Schema": {"id": "a", "type": "string"}})],
    [{"selectableFields": [{}]}],
    [_version("v1", selectableFields=[{}, {"jsonPath": "a"}], schema={})],
)
DEFINITIONS = [
    *(
        _case(verb, "definition", "spec.conversion", {"strategy": "None", "webhook": {}})
        for verb in ("create", "update")
    ),
    *(
        Case("create", "definition", [((*place, name), value) for name, value in each.items()])
        for place in (_ROOT, (*_ROOT, "properties", "spec"))
        for each in _KEYWORDS
    ),
    *(_case("create", "definition", "spec.versions", each) for each in _VERSIONS),
    *(_case("create", "definition", "metadata.generateName", each) for each in ("main", "Bad_Name")),
    _case("create", "definition", "spec", {"versions": [{}], "preserveUnknownFields": True}),
    Case("create", "definition", [((*_ROOT, "not"), {"default": 1}), (("spec", "preserveUnknownFields"), True)]),
]
_HOLD = ("metadata", "finalizers"), ["example.com/a"]
HISTORIES = [
    History(
        "pod-template", [Step("create"), Step("strategic", [(("template", "spec", "containers", 0, "name"), None)])]
    ),
    History(  # c has no time at first, and the one that the empty list gives it moves it behind a
        "secret", [Step("apply"), Step("apply", [], "c"), Step("apply", [(("metadata", "finalizers"), [])], "c")]
    ),
    *(
        History(seed, [Step("apply", [(path, [item])], "c"), *(Step("update", [(path, each)], "b") for each in lists)])
        for seed, path, item, other in (
            ("account", ("secrets",), {"name": "a"}, {"name": "a", "uid": "a"}),
            ("pod-template", ("template", "spec", "containers", 0, "env"), {"name": "A", "value": "1"}, {"name": "A"}),
        )
        for lists in [([item, other], [other], [other, other], [item, other])]
    ),
    History("config-map", [Step("apply", [(("binaryData",), {"a": "!"})], flags=["other-uid"])]),
    History(
        "account", [Step("apply", [(("secrets",), [{"name": ""}])]), Step("update", [(("secrets", 0, "name"), "a")])]
    ),
    History(
        "network-policy", [Step("create"), Step("merge", [(("spec", "podSelector", "matchExpressions"), [])], "b")]
    ),
    History("role", [Step("apply", [_HOLD]), Step("delete"), Step("apply", [(("rules", 0),)])]),
    History("account", [Step("apply", [(("secrets",), [{"name": ""}])]), Step("json", manager="c")]),
    History("role", [Step("apply"), Step("json", [(("rules", 0, "nonResourceURLs"), [])], "c")]),
    *(History(seed, [Step("create"), Step("update", flags=["dry", "other-uid"])]) for seed in ("role", "ingress")),
    History("role", [Step("create"), Step("delete"), Step("update")]),
    History("role", [Step("create"), Step("create", flags=["dry", "current"])]),
    History("account", [Step("apply", [(("secrets",), [{}])])]),
    History("account", [Step("apply", [(("secrets",), [{"name": ""}])]), Step("apply")]),
    History(
        "account",
        [Step("create", [(("secrets",), [{}])]), Step("apply"), Step("update", [(("secrets",),)]), Step("apply")],
    ),
    History(
        "account", [Step("create", [(("secrets",), [{"name": "a"}])]), Step("merge", [(("secrets",), [{"uid": "a"}])])]
    ),
]


@scenario()
def mutated_manifests(api: Recorder) -> None:
    player = Player(api)
    for case in CASES:
        player.play(case)


@scenario()
def some_kinds_check_a_name_prefix_in_an_update(api: Recorder) -> None:
    player = Player(api)
    for seed in {kind.kind: seed for seed, (kind, _) in reversed(SEEDS.items())}.values():
        for prefix in ("a/b", "A_"):
            player.play(_case("update", seed, "metadata.generateName", prefix))


@scenario()
def mandatory_flow_control_objects_are_fixed(api: Recorder) -> None:
    for seed, name, spec in (
        ("flow-schema", "exempt", {"matchingPrecedence": 2}),
        ("flow-schema", "catch-all", {"distinguisherMethod": None}),
        ("priority-level", "catch-all", {"limited": {"lendablePercent": 1}}),
        ("priority-level", "exempt", {"exempt": {"lendablePercent": 101, "nominalConcurrencyShares": -1}}),
        ("priority-level", "exempt", {"limited": {"limitResponse": {"type": "Reject"}}}),
    ):
        api.wait(kind := SEEDS[seed][0], name)
        api.patch(kind, name, {"spec": spec}, query={"dryRun": "All"})


@scenario()
def mutated_definitions(api: Recorder) -> None:
    player = Player(api)
    for case in DEFINITIONS:
        player.play(case)


@scenario()
def a_served_definition_keeps_a_usable_ca_bundle(api: Recorder) -> None:
    player = Player(api)
    name = player.base("update", "definition")["metadata"]["name"]
    api.wait(
        CRDS, name, lambda crd: crd["status"]["conditions"] and condition(crd, "Established").get("status") == "True"
    )
    for text in ("junk", *(f"-----BEGIN {kind}-----\nYQ==\n-----END {kind}-----\n" for kind in ("CERTIFICATE", "KEY"))):
        config = {"url": "https://127.0.0.1/", "caBundle": base64.b64encode(text.encode()).decode()}
        webhook = {"clientConfig": config, "conversionReviewVersions": ["v1"]}
        player.play(_case("update", "definition", "spec.conversion", {"strategy": "Webhook", "webhook": webhook}))


@scenario()
def an_empty_list_is_a_new_generation_of_webhooks(api: Recorder) -> None:
    hook = {
        "name": "a.example.com",
        "clientConfig": {"url": "https://127.0.0.1/"},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    stored = api.create(_WEBHOOKS, _WEBHOOKS(api.unique("no-rules"), webhooks=[hook])).body
    api.replace(_WEBHOOKS, stored | {"webhooks": [hook]})
    api.replace(_WEBHOOKS, stored | {"webhooks": [hook | {"rules": []}]})


@scenario()
def a_template_whose_field_set_is_no_map(api: Recorder) -> None:
    templates = Kind("v1", "PodTemplate", "podtemplates")
    inner = {"metadata": {"managedFields": [{"fieldsV1": "x"}]}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    api.apply(templates, templates("a", template=inner), "warp")
    api.create(templates, templates("a", template=inner))
    api.apply(templates, templates("a"), "warp")


@scenario()
def histories(api: Recorder) -> None:
    for number, history in enumerate(HISTORIES):
        play_history(api, history, f"object{number}")


@scenario()
def accepted_differences(api: Recorder) -> None:
    """Inputs that show the entries of differences.yaml which otherwise only the random search needs."""
    player = Player(api)
    claims = [{"metadata": {"name": name}, "spec": {"accessModes": ["ReadWriteOnce"]}} for name in ("a", "b", "C_")]
    rule = {"x-kubernetes-validations": [{"rule": "self.size( > 1"}]}
    for case in (
        _case("create", "config-map", "data", {f"{number} ": "" for number in range(8)}),
        _case("create", "pod", "spec.restartPolicy", 1),
        _case("create", "stateful-set", "spec.volumeClaimTemplates", claims),
        _case("create", "definition", "spec.versions.0.schema.openAPIV3Schema", {"type": "object"} | rule),
    ):
        player.play(case)
    budgets = Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
    api.create(budgets, budgets("a", metadata={"labels": {"a b": ""}}, spec={"minAvailable": -1}))
    api.quiet.create(CONFIG_MAPS, CONFIG_MAPS("a"))
    api.patch(CONFIG_MAPS, "a", {"immutable": "yes", "data": {"a": "b"}})
    play_history(api, History("secret", [Step("create", [(("data", "a"), None)]), Step("update")]), "b")
