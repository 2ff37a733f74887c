"""A shell script deploys with kubectl, and rolls back when the rollout fails."""

import subprocess
from pathlib import Path

SCRIPT = Path(__file__).with_name("deploy.sh")


def image_of(workload):
    return workload["spec"]["template"]["spec"]["containers"][0]["image"]


def test_a_bad_image_is_rolled_back(fake_cluster):
    fake_cluster.kubectl("create", "deployment", "shop", "--image=shop:1", "--replicas=3")
    fake_cluster.pod_behavior(image="shop:typo", outcome="ImagePullBackOff")

    script = subprocess.Popen(["sh", SCRIPT, "shop:typo"], stderr=subprocess.PIPE, text=True)
    fake_cluster.wait_for("deployment/shop", lambda shop: image_of(shop) == "shop:typo", timeout=30)
    fake_cluster.clock.advance(601)
    _, errors = script.communicate(timeout=60)

    assert script.returncode == 1
    assert "exceeded its progress deadline" in errors
    assert image_of(fake_cluster.get("deployment/shop")) == "shop:1"
    assert [pod["spec"]["containers"][0]["image"] for pod in fake_cluster.list("pods")] == ["shop:1"] * 3
