"""What the scenarios cannot show, as the real side has no OpenShift."""

from tests.openshift.configs import config

LOCKED = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}


def test_a_deployment_config_rolls_out_if_its_own_pods_meet_the_level(fake_cluster):
    fake_cluster.kubectl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
    locked, loose = config("locked"), config("loose")
    [container] = locked["spec"]["template"]["spec"]["containers"]
    container["securityContext"] = LOCKED
    hook = {"failurePolicy": "Abort", "execNewPod": {"containerName": container["name"], "command": ["true"]}}
    locked["spec"]["strategy"] = {"type": "Rolling", "rollingParams": {"pre": hook}}
    fake_cluster.apply([locked, loose])

    assert fake_cluster.condition("dc/locked", "Progressing")["reason"] == "NewReplicationControllerAvailable"
    assert "violates PodSecurity" in fake_cluster.condition("rc/loose-1", "ReplicaFailure")["message"]
