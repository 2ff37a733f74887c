"""Playing scenarios: a broken fake is caught, and a real control plane is left as it was found."""

from conformance.harness import differences, scenario
from conformance.harness.compare import compare
from conformance.harness.kinds import DEPLOYMENTS, NODES, PODS, Kind
from conformance.harness.manifests import deployment, pod
from conformance.harness.rollouts import is_ready, note_workload, rolled_out
from conformance.harness.runner import play_on_fake

CLUSTER_ROLES = Kind("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", namespaced=False)


def test_a_fake_without_a_controller_is_caught(real_side):
    @scenario()
    def deploys(api):
        api.create(DEPLOYMENTS, deployment("web"))
        rolled_out(api, "web")
        note_workload(api, "web")

    real = real_side.transcript(deploys)
    crippled = play_on_fake(deploys, patience=1, disable_controller=["deployment"])
    assert "waited 1 s for deployments/web" in compare(deploys.name, real, crippled, differences.load())


def test_an_exclusive_scenario_leaves_nothing_behind(real_side):
    @scenario(exclusive=True)
    def makes_a_mess(api):
        api.note("cordoned", [node["spec"].get("unschedulable", False) for node in api.items(NODES)])
        api.note("roles", len(api.items(CLUSTER_ROLES, labels="mess")))
        api.note("pods", len(api.items(PODS, namespace=None)))
        api.quiet.create(CLUSTER_ROLES, CLUSTER_ROLES(api.unique("mess"), metadata={"labels": {"mess": ""}}))
        api.quiet.create(PODS, pod("birch"))
        api.wait(PODS, "birch", is_ready)
        api.quiet.patch(NODES, "node-1", {"spec": {"unschedulable": True}})

    for _ in range(2):
        transcript = real_side.transcript(makes_a_mess)
        assert transcript.error is None
        assert [step["value"] for step in transcript.steps] == [[False] * 3, 0, 0]
