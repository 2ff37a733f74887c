"""The valid manifests that mutations start from. No workload among them runs a pod."""

import base64

from conformance.client import Obj
from conformance.harness import Kind, kinds
from conformance.harness.manifests import container, parked_pod, template, workload_spec

_RBAC, _NETWORKING, _STORAGE = "rbac.authorization.k8s.io", "networking.k8s.io/v1", "storage.k8s.io/v1"
_WEB = {"matchLabels": {"app": "web"}}
_CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, "storageClassName": "none"}
_VOLUME = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": "unclaimed"}
_RULES = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]
_BACKEND = {"service": {"name": "web", "port": {"number": 80}}}
_PORTS = [{"name": "http", "port": 80}]
_JOB = {"suspend": True, "template": template("web", restartPolicy="Never")}
_TERM = {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["a"]}]}
_BUSY_CONTAINER = container(
    ports=[{"name": "http", "containerPort": 80}],
    env=[{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
    resources={"requests": {"cpu": "100m"}, "limits": {"cpu": "1", "memory": "64Mi"}},
    volumeMounts=[{"name": "data", "mountPath": "/data"}],
    livenessProbe={"httpGet": {"port": "http"}},
    lifecycle={"preStop": {"sleep": {"seconds": 1}}},
    securityContext={"runAsUser": 1000, "windowsOptions": {}},
)
_PLACEMENT = {
    "affinity": {
        "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [_TERM]}},
        "podAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "a", "labelSelector": _WEB}]
        },
    },
    "tolerations": [{"key": "a", "operator": "Exists"}],
    "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule"}],
    "schedulingGates": [{"name": "wait"}],
}
_PROJECTED = [
    {"serviceAccountToken": {"path": "token"}},
    {"secret": {"name": "a", "items": [{"key": "a", "path": "a"}]}},
]

_SECRET_REF = {"secretRef": {"name": "a"}}
_PLUGINS: dict[str, Obj] = {
    "awsElasticBlockStore": {"volumeID": "a"},
    "azureDisk": {"diskName": "a", "diskURI": "https://a"},
    "azureFile": {"secretName": "a", "shareName": "a"},
    "cephfs": {"monitors": ["a"], **_SECRET_REF},
    "cinder": {"volumeID": "a"},
    "fc": {"targetWWNs": ["a"], "lun": 1},
    "flexVolume": {"driver": "a"},
    "flocker": {"datasetName": "a"},
    "gcePersistentDisk": {"pdName": "a"},
    "glusterfs": {"endpoints": "a", "path": "a"},
    "hostPath": {"path": "/"},
    "iscsi": {"targetPortal": "a", "iqn": "iqn.2001-04.com.example:disk", "lun": 1, **_SECRET_REF},
    "nfs": {"server": "a", "path": "/a"},
    "photonPersistentDisk": {"pdID": "a"},
    "portworxVolume": {"volumeID": "a"},
    "quobyte": {"registry": "a:1", "volume": "a"},
    "rbd": {"monitors": ["a"], "image": "a"},
    "scaleIO": {"gateway": "a", "system": "a", "volumeName": "a", **_SECRET_REF},
    "storageos": {"volumeName": "a"},
    "vsphereVolume": {"volumePath": "a"},
}

SEEDS: dict[str, tuple[Kind, Obj]] = {}


def _seed(name: str, kind: Kind, **fields: object) -> None:
    SEEDS[name] = kind, kind(name) | fields


def _pod(name: str, **spec: object) -> None:
    _seed(name, kinds.PODS, spec=parked_pod(name, automountServiceAccountToken=False)["spec"] | spec)


_pod("pod")
_pod("busy-pod", containers=[_BUSY_CONTAINER], volumes=[{"name": "data", "emptyDir": {}}], securityContext={})
_pod("init-pod", initContainers=[container("init"), container("side", restartPolicy="Always")], os={"name": "linux"})
_pod("placed-pod", **_PLACEMENT)
_pod("windows-pod", os={"name": "windows"}, hostNetwork=True, securityContext={"windowsOptions": {"hostProcess": True}})
_pod("plugin-pod", volumes=[{"name": kind.lower(), kind: source} for kind, source in _PLUGINS.items()])
_pod("volume-pod", volumes=[{"name": name} for name in ("a", "web", "data")])
_pod(
    "projected-pod",
    volumes=[
        {"name": "data", "projected": {"sources": _PROJECTED}},
        {"name": "a", "ephemeral": {"volumeClaimTemplate": {"spec": _CLAIM}}},
    ],
)
_seed("pod-template", Kind("v1", "PodTemplate", "podtemplates"), template=template("web"))
_seed("deployment", kinds.DEPLOYMENTS, spec=workload_spec("web", replicas=0, strategy={"rollingUpdate": {}}))
_seed("replica-set", kinds.REPLICA_SETS, spec=workload_spec("set", replicas=0))
_seed("controller", kinds.REPLICATION_CONTROLLERS, spec={"replicas": 0, "template": template("old")})
_seed(
    "stateful-set",
    kinds.STATEFUL_SETS,
    spec=workload_spec("db", replicas=0, volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": _CLAIM}]),
)
_seed("daemon-set", kinds.DAEMON_SETS, spec=workload_spec("a") | {"template": template("a", nodeSelector={"a": "b"})})
_seed("job", kinds.JOBS, spec=_JOB)
_seed(
    "indexed-job",
    kinds.JOBS,
    spec=_JOB
    | {
        "completionMode": "Indexed",
        "completions": 3,
        "successPolicy": {"rules": [{"succeededIndexes": "0-1"}]},
        "podFailurePolicy": {"rules": [{"action": "Ignore", "onExitCodes": {"operator": "In", "values": [1]}}]},
    },
)
_seed("cron-job", kinds.CRON_JOBS, spec={"schedule": "0 0 1 1 *", "suspend": True, "jobTemplate": {"spec": _JOB}})
_seed("revision", Kind("apps/v1", "ControllerRevision", "controllerrevisions"), revision=1, data={"a": 1})
_seed("service", kinds.SERVICES, spec={"ports": _PORTS, "selector": {"app": "none"}})
_seed("headless", kinds.SERVICES, spec={"clusterIP": "None"})
_seed("balancer", kinds.SERVICES, spec={"type": "LoadBalancer", "ports": _PORTS, "externalTrafficPolicy": "Local"})
_seed("external-name", kinds.SERVICES, spec={"type": "ExternalName", "externalName": "example.com"})
_seed(
    "endpoints", Kind("v1", "Endpoints", "endpoints"), subsets=[{"addresses": [{"ip": "192.0.2.1"}], "ports": _PORTS}]
)
_seed(
    "slice",
    Kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices"),
    addressType="IPv4",
    endpoints=[{"addresses": ["192.0.2.1"]}],
    ports=_PORTS,
)
_seed(
    "ingress",
    Kind(_NETWORKING, "Ingress", "ingresses"),
    spec={"rules": [{"host": "a.test", "http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": _BACKEND}]}}]},
)
_seed(
    "network-policy",
    Kind(_NETWORKING, "NetworkPolicy", "networkpolicies"),
    spec={"podSelector": _WEB, "ingress": [{"from": [{"ipBlock": {"cidr": "192.0.2.0/24"}}], "ports": [{"port": 80}]}]},
)
_seed("config-map", kinds.CONFIG_MAPS, data={"a": "b"})
_seed("secret", kinds.SECRETS, data={"a": "Yg=="})
_seed("tls-secret", kinds.SECRETS, type="kubernetes.io/tls", data={"tls.crt": "", "tls.key": ""}, immutable=True)
_seed("empty-secret", kinds.SECRETS, immutable=True)
_seed("frozen-config-map", kinds.CONFIG_MAPS, immutable=True)
_seed("account", kinds.SERVICE_ACCOUNTS)
_seed("claim", Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims"), spec=_CLAIM)
_VOLUMES = Kind("v1", "PersistentVolume", "persistentvolumes", namespaced=False)
_seed("volume", _VOLUMES, spec=_VOLUME | {"csi": {"driver": "example.com", "volumeHandle": "a"}})
_seed(
    "local-volume",
    _VOLUMES,
    spec=_VOLUME | {"local": {"path": "/a"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [_TERM]}}},
)
for _plugin in ("azureFile", "cinder", "glusterfs", "hostPath", "iscsi", "rbd", "scaleIO", "storageos"):
    _seed(f"{_plugin.lower()}-volume", _VOLUMES, spec=_VOLUME | {_plugin: _PLUGINS[_plugin]})
_seed("storage-class", Kind(_STORAGE, "StorageClass", "storageclasses", namespaced=False), provisioner="example.com/a")
_seed("driver", Kind(_STORAGE, "CSIDriver", "csidrivers", namespaced=False), spec={})
_seed("priority", Kind("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", namespaced=False), value=5)
_seed("role", Kind(f"{_RBAC}/v1", "Role", "roles"), rules=_RULES)
_seed("cluster-role", Kind(f"{_RBAC}/v1", "ClusterRole", "clusterroles", namespaced=False), rules=_RULES)
_seed(
    "binding",
    Kind(f"{_RBAC}/v1", "RoleBinding", "rolebindings"),
    roleRef={"kind": "Role", "name": "role"},
    subjects=[{"kind": "ServiceAccount", "name": "account"}],
)
_seed(
    "cluster-binding",
    Kind(f"{_RBAC}/v1", "ClusterRoleBinding", "clusterrolebindings", namespaced=False),
    roleRef={"kind": "ClusterRole", "name": "none"},
    subjects=[{"kind": "User", "name": "nobody"}],
)
_seed(
    "autoscaler",
    Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
    spec={
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "none"},
        "maxReplicas": 3,
        "metrics": [
            {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "AverageValue", "averageValue": "1"}}}
        ],
    },
)
_seed(
    "budget",
    Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"),
    spec={"minAvailable": 1, "selector": _WEB},
)
_seed("quota", Kind("v1", "ResourceQuota", "resourcequotas"), spec={"hard": {"pods": "5", "cpu": "1"}})
_seed(
    "limits",
    Kind("v1", "LimitRange", "limitranges"),
    spec={"limits": [{"type": "Container", "min": {"cpu": "100m"}, "max": {"cpu": "1"}}]},
)
_seed("lease", Kind("coordination.k8s.io/v1", "Lease", "leases"), spec={"holderIdentity": "a"})
_seed(
    "definition",
    kinds.CRDS,
    spec={
        "group": "differential.test",
        "scope": "Namespaced",
        "names": {"plural": "widgets", "kind": "Widget"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "string"}}}},
            }
        ],
    },
)

_DEVICES, _ADMISSION = "resource.k8s.io/v1", "admissionregistration.k8s.io/v1"
_SELECTORS = [{"cel": {"expression": "device.driver == 'unused.test'"}}]
_CONFIG = [{"opaque": {"driver": "unused.test", "parameters": {}}}]
_WISH = {"deviceClassName": "gpu", "selectors": _SELECTORS}
_REQUESTS = {
    "requests": [{"name": "a", "exactly": _WISH}, {"name": "web", "firstAvailable": [{"name": "a", **_WISH}]}],
    "constraints": [{"matchAttribute": "example.com/a"}],
    "config": _CONFIG,
}
_seed(
    "device-class",
    Kind(_DEVICES, "DeviceClass", "deviceclasses", namespaced=False),
    spec={"selectors": _SELECTORS, "config": _CONFIG},
)
_seed("device-claim", Kind(_DEVICES, "ResourceClaim", "resourceclaims"), spec={"devices": _REQUESTS})
_seed(
    "device-template",
    Kind(_DEVICES, "ResourceClaimTemplate", "resourceclaimtemplates"),
    spec={"spec": {"devices": _REQUESTS}},
)
_seed(
    "device-slice",
    Kind(_DEVICES, "ResourceSlice", "resourceslices", namespaced=False),
    spec={
        "driver": "unused.test",
        "nodeSelector": {"nodeSelectorTerms": [_TERM]},
        "pool": {"name": "a", "resourceSliceCount": 1},
        "devices": [{"name": "a", "attributes": {"a": {"version": "1.0.0"}}, "capacity": {"a": {"value": "1"}}}],
    },
)
_MATCH = {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["a"], "operations": ["CREATE"]}]}
_seed(
    "admission-policy",
    Kind(_ADMISSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies", namespaced=False),
    spec={"matchConstraints": _MATCH, "validations": [{"expression": "true"}]},
)
_seed(
    "admission-binding",
    Kind(_ADMISSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", namespaced=False),
    spec={"policyName": "absent", "validationActions": ["Deny"], "matchResources": _MATCH},
)
_seed(
    "attachment",
    Kind(_STORAGE, "VolumeAttachment", "volumeattachments", namespaced=False),
    spec={"attacher": "unused.test", "nodeName": "absent", "source": {"persistentVolumeName": "absent"}},
)

_HOOK = {
    "name": "a.example.com",
    "clientConfig": {"url": "https://127.0.0.1/"},
    "rules": [{"apiGroups": ["unused.test"], "apiVersions": ["v1"], "resources": ["a"], "operations": ["CREATE"]}],
    "sideEffects": "None",
    "admissionReviewVersions": ["v1"],
}
for _sort in ("Mutating", "Validating"):
    _seed(
        f"{_sort.lower()}-webhook",
        Kind(_ADMISSION, f"{_sort}WebhookConfiguration", f"{_sort.lower()}webhookconfigurations", namespaced=False),
        webhooks=[_HOOK],
    )
_seed(
    "ingress-class",
    Kind(_NETWORKING, "IngressClass", "ingressclasses", namespaced=False),
    spec={"controller": "unused.test/a", "parameters": {"kind": "A", "name": "a"}},
)
_seed("runtime-class", Kind("node.k8s.io/v1", "RuntimeClass", "runtimeclasses", namespaced=False), handler="a")
_seed(
    "csi-node",
    Kind(_STORAGE, "CSINode", "csinodes", namespaced=False),
    spec={"drivers": [{"name": "unused.test", "nodeID": "a"}]},
)
_seed("capacity", Kind(_STORAGE, "CSIStorageCapacity", "csistoragecapacities"), storageClassName="none", capacity="1Gi")
_seed(
    "attributes-class",
    Kind(_STORAGE, "VolumeAttributesClass", "volumeattributesclasses", namespaced=False),
    driverName="unused.test",
    parameters={"a": "b"},
)

_FLOW = "flowcontrol.apiserver.k8s.io/v1"
_seed(
    "flow-schema",
    Kind(_FLOW, "FlowSchema", "flowschemas", namespaced=False),
    spec={
        "priorityLevelConfiguration": {"name": "absent"},
        "rules": [
            {
                "subjects": [{"kind": "User", "user": {"name": "nobody"}}],
                "resourceRules": [{"verbs": ["get"], "apiGroups": [""], "resources": ["a"], "namespaces": ["a"]}],
                "nonResourceRules": [{"verbs": ["get"], "nonResourceURLs": ["/a"]}],
            }
        ],
    },
)
_seed(
    "priority-level",
    Kind(_FLOW, "PriorityLevelConfiguration", "prioritylevelconfigurations", namespaced=False),
    spec={"type": "Limited", "limited": {"nominalConcurrencyShares": 1, "limitResponse": {"type": "Reject"}}},
)

_seed("namespace", kinds.NAMESPACES)
_seed(  # This seed and `service-range` come with what a controller would add to their metadata.
    "node",
    kinds.NODES,
    metadata={"annotations": {"node.alpha.kubernetes.io/ttl": "0"}},
    spec={"unschedulable": True, "podCIDRs": ["10.250.0.0/24"]},
)
_seed("event", Kind("v1", "Event", "events"), involvedObject={"kind": "Pod", "name": "a"}, reason="Tried", count=1)
_seed(
    "new-event",
    Kind("events.k8s.io/v1", "Event", "events"),
    regarding={"kind": "Pod", "name": "a"},
    eventTime="2020-01-01T00:00:00.000000Z",
    action="Try",
    reason="Tried",
    type="Normal",
    reportingController="example.com/a",
    reportingInstance="a",
)
_REQUEST = b"""-----BEGIN CERTIFICATE REQUEST-----
MIGQMEQCAQAwETEPMA0GA1UEAwwGc2FtcGxlMCowBQYDK2VwAyEA+BPtnTwMgJEq
OZ5QhrI596GW4RFiwmq252Zn2nY3X6mgADAFBgMrZXADQQAXxZqkt7bvtmxxjZVA
uI9DStSkjA2QAWoZwd1KF3Mh9qdg18YqfGK/ekz9CDCz1WuPu7cIj4A80WZW99LX
3x0A
-----END CERTIFICATE REQUEST-----
"""
_seed(
    "signing-request",
    Kind("certificates.k8s.io/v1", "CertificateSigningRequest", "certificatesigningrequests", namespaced=False),
    spec={"signerName": "unused.test/a", "usages": ["client auth"], "request": base64.b64encode(_REQUEST).decode()},
)
_seed(
    "service-range",
    Kind(_NETWORKING, "ServiceCIDR", "servicecidrs", namespaced=False),
    metadata={"finalizers": ["networking.k8s.io/service-cidr-finalizer"]},
    spec={"cidrs": ["2001:db8:2::/112"]},
)
_seed(
    "address",
    Kind(_NETWORKING, "IPAddress", "ipaddresses", namespaced=False),
    spec={"parentRef": {"group": "unused.test", "resource": "a", "name": "a"}},
)
_seed(
    "api-service",
    Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", namespaced=False),
    spec={"version": "v1", "groupPriorityMinimum": 100, "versionPriority": 10},
)
