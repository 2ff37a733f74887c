"""What the conformance scenarios cannot compare: zones, whole workloads, provisioning, and retries."""

from collections import Counter

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
WEB = {"app": "web"}


def term(key=HOST, **fields):
    return {"labelSelector": {"matchLabels": WEB}, "topologyKey": key, **fields}


def replicate(bench, replicas, **spec):
    template = {"metadata": {"labels": WEB}, "spec": {"containers": [{"name": "app", "image": "shop:1"}], **spec}}
    spec = {"replicas": replicas, "selector": {"matchLabels": WEB}, "template": template}
    bench.create("ReplicaSet", "web", "apps/v1", spec=spec)


def nodes(bench):
    return Counter(pod["spec"].get("nodeName") for pod in bench.cluster.list("pods"))


def claim_spec(**fields):
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, **fields}


MOUNT = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
USE = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}


def test_pods_are_spread_over_zones_and_not_nodes(bench):
    bench.change("label", "node", "node-2", f"{ZONE}=zone-a", "--overwrite")
    replicate(bench, 8, topologySpreadConstraints=[term(ZONE, maxSkew=1, whenUnsatisfiable="DoNotSchedule")])
    assert nodes(bench) == {"node-1": 2, "node-2": 2, "node-3": 4}


def test_a_new_node_takes_the_pod_that_anti_affinity_left_out(bench):
    replicate(bench, 4, affinity={"podAntiAffinity": {REQUIRED: [term()]}})
    assert nodes(bench) == {"node-1": 1, "node-2": 1, "node-3": 1, None: 1}
    metadata, status = {"name": "new", "labels": {HOST: "new"}}, {"capacity": {"pods": "10"}}
    bench.cluster.apply({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status})
    assert nodes(bench)["new"] == 1


def test_a_change_of_labels_is_noticed(bench):
    bench.run("host", nodeName="node-3")
    bench.run("guest", affinity={"podAffinity": {REQUIRED: [term(namespaceSelector={"matchLabels": {"a": "b"}})]}})
    bench.change("label", "pod", "host", "app=web")
    assert nodes(bench) == {"node-3": 1, None: 1}
    bench.change("label", "namespace", "default", "a=b")
    assert nodes(bench) == {"node-3": 2}


def test_prefer_no_schedule_is_a_last_resort(bench):
    bench.change("taint", "node", "node-1", "node-2", "busy:PreferNoSchedule")
    replicate(bench, 3)
    bench.run(nodeSelector={HOST: "node-1"})
    assert nodes(bench) == {"node-3": 3, "node-1": 1}


def test_pods_that_wait_for_local_volumes_keep_their_distance(bench):
    late = {"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer"}
    bench.create("StorageClass", "local", "storage.k8s.io/v1", **late)
    for number, node in enumerate(["node-1", "node-1", "node-1", "node-2"]):
        terms = [{"matchExpressions": [{"key": HOST, "operator": "In", "values": [node]}]}]
        spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": "local"}
        spec |= {"local": {"path": "/disk"}, "nodeAffinity": {"required": {"nodeSelectorTerms": terms}}}
        bench.create("PersistentVolume", f"disk-{number}", spec=spec)
    volumes = [{"name": "data", "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec(storageClassName="local")}}}]
    replicate(bench, 3, volumes=volumes, affinity={"podAntiAffinity": {REQUIRED: [term()]}})
    assert nodes(bench) == {"node-1": 1, "node-2": 1, None: 1}
    assert Counter(claim["status"]["phase"] for claim in bench.cluster.list("pvc")) == {"Bound": 2, "Pending": 1}


def test_a_pod_starts_when_its_claim_comes(bench):
    bench.run("scheduled", USE, volumes=MOUNT)
    bench.run("named", USE, volumes=MOUNT, nodeName="node-1")
    assert bench.reasons("scheduled") == ["FailedScheduling"]
    assert bench.summary("named") == ("Pending", "ContainerCreating", False)
    assert bench.events("named")[0]["message"].endswith('persistentvolumeclaims "data" not found')
    bench.create("PersistentVolumeClaim", "data", spec=claim_spec(accessModes=["ReadWriteMany"]))
    assert bench.summary("scheduled") == bench.summary("named") == ("Running", "running", True)


def test_naming_a_node_makes_no_first_consumer(bench):
    late = {"provisioner": "example.com/disk", "volumeBindingMode": "WaitForFirstConsumer"}
    bench.create("StorageClass", "late", "storage.k8s.io/v1", **late)
    bench.create("PersistentVolumeClaim", "data", spec=claim_spec(storageClassName="late"))
    bench.run(container=USE, volumes=MOUNT, nodeName="node-1")
    assert bench.events()[0]["message"].endswith("error processing PVC default/data: PVC is not bound")
