"""What the conformance scenarios cannot compare: the kubelet's part in resource claims, and a search without end."""

VERSION = "resource.k8s.io/v1"
CLAIMS = [{"name": "gpu", "resourceClaimName": "gpu"}]


def offer(bench, count):
    pool = {"name": "pool", "generation": 1, "resourceSliceCount": 1}
    spec = {"driver": "gpu.test", "nodeName": "node-2", "pool": pool}
    bench.create("DeviceClass", "gpu", VERSION, spec={})
    bench.create("ResourceSlice", "s", VERSION, spec=spec | {"devices": [{"name": f"gpu-{n}"} for n in range(count)]})


def claim(bench, *counts):
    requests = [{"name": f"r{n}", "exactly": {"deviceClassName": "gpu", "count": c}} for n, c in enumerate(counts)]
    bench.create("ResourceClaim", "gpu", VERSION, spec={"devices": {"requests": requests}})


def test_a_pod_that_names_its_node_waits_for_an_allocated_claim(bench):
    bench.run("named", nodeName="node-2", resourceClaims=CLAIMS)
    assert bench.summary("named") == ("Pending", "ContainerCreating", False)
    assert "FailedPrepareDynamicResources" in bench.reasons("named")
    offer(bench, 1)
    claim(bench, 1)
    assert bench.status("named")["phase"] == "Pending"

    bench.run("scheduled", resourceClaims=CLAIMS)
    assert [bench.status(name)["phase"] for name in ("named", "scheduled")] == ["Running", "Running"]


def test_a_hopeless_search_ends(bench):
    offer(bench, 31)
    claim(bench, 16, 16)
    bench.run(resourceClaims=CLAIMS)
    assert "3 cannot allocate all claims" in bench.cluster.condition("pod/p", "PodScheduled")["message"]
