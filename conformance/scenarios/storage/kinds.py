"""What the API server does with the storage kinds: defaults, validation, warnings and tables."""

from collections.abc import Sequence

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.manifests import merged

from ._manifests import CLAIMS, CLASSES, CSI, VOLUMES, bound, claim, offer, volume

ATTRIBUTES = Kind("storage.k8s.io/v1", "VolumeAttributesClass", "volumeattributesclasses", namespaced=False)
DRIVERS = Kind("storage.k8s.io/v1", "CSIDriver", "csidrivers", namespaced=False)
CSI_NODES = Kind("storage.k8s.io/v1", "CSINode", "csinodes", namespaced=False)
CAPACITIES = Kind("storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities")
ATTACHMENTS = Kind("storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", namespaced=False)
DRY = {"dryRun": "All"}
BETA_CLASS = {"metadata": {"annotations": {"volume.beta.kubernetes.io/storage-class": "old"}}}
CLONE = {"kind": "PersistentVolumeClaim", "name": "source"}
OLD_ZONE = "failure-domain.beta.kubernetes.io/zone"


def under(name: str, *changes: Obj) -> list[Obj]:
    return [{name: change} for change in changes]


def affinity(key: str, value: str = "a") -> Obj:
    term = {"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}
    return {"nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}


def try_creating(api: Recorder, kind: Kind, manifest: Obj, changes: Sequence[Obj]) -> None:
    api.create(kind, kind(manifest["metadata"]["name"]), query=DRY)
    for change in ({}, *changes):
        api.create(kind, merged(manifest, change), query=DRY)


def try_changing(api: Recorder, kind: Kind, name: str, changes: Sequence[Obj]) -> None:
    api.table(kind, name, query={"includeObject": "None"})
    for change in changes:
        api.patch(kind, name, change, query=DRY, sub="status" if "status" in change else "")


def check(api: Recorder, kind: Kind, manifest: Obj, creations: Sequence[Obj], updates: Sequence[Obj]) -> None:
    try_creating(api, kind, manifest, creations)
    name = api.quiet.create(kind, manifest).body["metadata"]["name"]
    try_changing(api, kind, name, updates)
    api.delete(kind, name)


@scenario()
def claim_is_defaulted_and_validated(api: Recorder) -> None:
    specs = under(
        "spec",
        {"accessModes": ["Sideways", "ReadWriteOncePod", "ReadWriteOnce"], "volumeMode": "Tape"},
        {"resources": {"requests": {"storage": "0"}}, "selector": {"matchLabels": {"a": "b c"}}},
        {"resources": {"requests": {"storage": "1.00001"}, "limits": {"storage": "1500m"}}},
        {"storageClassName": "A B", "volumeAttributesClassName": "A B"},
        {"storageClassName": None},
        {"dataSource": CLONE},
        {"dataSource": {"kind": "Secret", "name": "dropped"}},
        {"dataSourceRef": {"kind": "Secret"}},
        {"dataSourceRef": {"apiGroup": "example.com", "kind": "Backup", "name": "b"}},
        {"dataSourceRef": {"apiGroup": "A B", "kind": "Backup", "name": "b"}},
        {"dataSourceRef": CLONE | {"namespace": "other"}},
        {"dataSource": CLONE, "dataSourceRef": CLONE | {"name": "other"}},
    )
    try_creating(api, CLAIMS, claim(api), [*specs, BETA_CLASS, {"status": {"phase": "Bound"}}])


@scenario()
def pending_claim_changes_little(api: Recorder) -> None:
    api.create(CLAIMS, claim(api, storageClassName=None, accessModes=["ReadWriteOncePod"], volumeMode="Block"))
    specs = under(
        "spec",
        {"volumeName": "disk"},
        {"storageClassName": "late"},
        {"volumeMode": "Filesystem"},
        {"resources": {"requests": {"storage": "2Gi"}}},
        {"volumeAttributesClassName": "fast"},
    )
    statuses = under(
        "status",
        {"capacity": {"storage": "-1"}},
        {"allocatedResources": {"storage": "-1"}},
        {"allocatedResources": {"cpu": "1"}},
        {"allocatedResourceStatuses": {"storage": "Thinking"}},
        {"phase": "Bound", "capacity": {"storage": "1Gi"}},
    )
    try_changing(api, CLAIMS, "data", [*specs, *statuses, BETA_CLASS])
    api.list(CLAIMS, fields="status.phase=Pending")


@scenario()
def bound_claim_without_an_expandable_class_keeps_its_size(api: Recorder) -> None:
    offer(api, volume(api))
    bound(api, claim(api))
    sizes = under("spec", *({"resources": {"requests": {"storage": size}}} for size in ("2Gi", "1Mi")))
    try_changing(api, CLAIMS, "data", [*sizes, {"spec": {"volumeName": "other"}}])


@scenario()
def volume_is_defaulted_and_validated(api: Recorder) -> None:
    sources: list[Obj] = [
        {"hostPath": {"path": "/"}, "persistentVolumeReclaimPolicy": "Recycle"},
        {"hostPath": {"path": "/data"}, "persistentVolumeReclaimPolicy": "Recycle"},
        {"hostPath": {"path": "/a/../b"}, "nfs": {"server": "s", "path": "/"}, "volumeAttributesClassName": ""},
        {"local": {"path": ""}},
        {"nfs": {"path": "relative"}},
        {"rbd": {"monitors": ["m"], "image": "i"}},
        {"cinder": {"secretRef": {}}},
        {"iscsi": {"targetPortal": "p", "iqn": "x", "lun": 300, "initiatorName": "y"}},
    ]
    specs = under(
        "spec",
        *({"csi": None} | source for source in sources),
        {"accessModes": ["Sideways"], "volumeMode": "Tape", "persistentVolumeReclaimPolicy": "Burn"},
        {"capacity": {"storage": "0"}, "storageClassName": "A B", "nodeAffinity": {}},
        {"capacity": {"storage": "-1"}},
        {"capacity": {"cpu": "1"}},
        {"capacity": {"storage": "1500m"}},
        {"csi": {"driver": "A B", "volumeHandle": "", "nodePublishSecretRef": {"name": "A B"}}},
        {"csi": {"nodeStageSecretRef": {}}},
        affinity(OLD_ZONE),
    )
    options = {"metadata": {"annotations": {"volume.beta.kubernetes.io/mount-options": "ro"}}}
    on_nfs = options | {"spec": {"csi": None, "nfs": {"server": "s", "path": "/"}}}
    try_creating(api, VOLUMES, volume(api), [*specs, BETA_CLASS, options, on_nfs])


@scenario()
def volume_keeps_its_source_mode_and_affinity(api: Recorder) -> None:
    name = offer(api, volume(api, volumeAttributesClassName="fast", **affinity(OLD_ZONE)))
    specs = under(
        "spec",
        {"csi": {"volumeHandle": "other"}},
        {"csi": {"controllerExpandSecretRef": {"name": "a", "namespace": "b"}}},
        {"volumeMode": "Block", "volumeAttributesClassName": None},
        {"capacity": {"storage": "2Gi"}, "persistentVolumeReclaimPolicy": "Delete"},
        {"nodeAffinity": None},
        affinity(OLD_ZONE, "b"),
        affinity("topology.kubernetes.io/zone"),
    )
    try_changing(api, VOLUMES, name, [*specs, {"status": {"phase": "Failed", "reason": "Gone"}}])


@scenario()
def storage_class_is_validated(api: Recorder) -> None:
    term = {"matchLabelExpressions": [{"key": OLD_ZONE, "values": ["a"]}]}
    faulty = {"matchLabelExpressions": [{"key": "a b", "values": ["a", "a"]}, {"key": "a b"}]}
    creations: list[Obj] = [
        {"provisioner": "A B", "reclaimPolicy": "Recycle", "volumeBindingMode": "Never", "parameters": {"": "a"}},
        *({"allowedTopologies": terms} for terms in ([term], [term, term], [faulty])),
    ]
    updates: list[Obj] = [
        {"provisioner": "other", "reclaimPolicy": "Retain", "parameters": {"a": "b"}},
        {"volumeBindingMode": "WaitForFirstConsumer"},
        {"allowVolumeExpansion": True, "mountOptions": ["ro"]},
    ]
    check(api, CLASSES, CLASSES(api.unique("class"), provisioner="example.com/disk"), creations, updates)


@scenario()
def attributes_class_is_validated_and_protected(api: Recorder) -> None:
    manifest = ATTRIBUTES(name := api.unique("fast"), driverName="disk.example.com", parameters={"iops": "1"})
    api.quiet.create(CLAIMS, claim(api, volumeAttributesClassName=name))
    changes: list[Obj] = [{"driverName": "A B"}, {"parameters": {"": "2"}}]
    check(api, ATTRIBUTES, manifest, changes, changes)
    api.quiet.delete(CLAIMS, "data")
    api.wait_gone(ATTRIBUTES, name)


@scenario()
def csi_driver_is_validated(api: Recorder) -> None:
    changes = under(
        "spec",
        {"fsGroupPolicy": "Some", "volumeLifecycleModes": ["Brief"]},
        {"tokenRequests": [{"audience": "a", "expirationSeconds": 1}, {"audience": "a"}]},
        {"attachRequired": False},
        {"podInfoOnMount": True, "storageCapacity": True},
        {"nodeAllocatableUpdatePeriodSeconds": 1},
        {"nodeAllocatableUpdatePeriodSeconds": 10},
    )
    check(api, DRIVERS, DRIVERS(api.unique("driver"), spec={}), changes, changes)


@scenario()
def csi_node_is_validated(api: Recorder) -> None:
    driver = {"name": "disk.example.com", "nodeID": "n"}
    faulty = {"name": "A B", "allocatable": {"count": -1}, "topologyKeys": ["a", "a", "", "Upper"]}
    lists: list[list[Obj]] = [
        [faulty],
        [driver, driver],
        [driver | {"nodeID": "n" * 257}],
        [driver | {"allocatable": {"count": 1}}],
        [],
    ]
    changes = under("spec", *({"drivers": drivers} for drivers in lists))
    check(api, CSI_NODES, CSI_NODES(api.unique("node"), spec={"drivers": [driver]}), changes, changes)


@scenario()
def csi_storage_capacity_is_validated(api: Recorder) -> None:
    changes: list[Obj] = [
        {"capacity": "-1", "storageClassName": "A B"},
        {"nodeTopology": {"matchLabels": {"a": "b c"}}},
        {"capacity": "2Gi"},
    ]
    check(api, CAPACITIES, CAPACITIES("room", storageClassName="fast", capacity="1Gi"), changes, changes)


@scenario()
def volume_attachment_is_validated(api: Recorder) -> None:
    spec = {"attacher": "disk.example.com", "nodeName": "nowhere", "source": {"persistentVolumeName": "disk"}}
    inline: list[Obj] = [
        {"csi": CSI, "accessModes": ["ReadWriteOnce"]},
        volume(api, csi=None, volumeMode="Block")["spec"],
    ]
    creations = under(
        "spec",
        {"attacher": "A B", "nodeName": "A B", "source": {"persistentVolumeName": ""}},
        {"source": {"inlineVolumeSpec": {}}},
        *({"source": {"persistentVolumeName": None, "inlineVolumeSpec": each}} for each in inline),
    )
    updates = [
        {"spec": {"nodeName": "elsewhere"}},
        *under("status", {"attached": True}, {"attachError": {"message": "x" * 1025}}),
    ]
    check(api, ATTACHMENTS, ATTACHMENTS(api.unique("attachment"), spec=spec), creations, updates)
