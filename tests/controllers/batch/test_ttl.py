import pytest

HOOK = """
apiVersion: batch/v1
kind: Job
metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}
spec:
  ttlSecondsAfterFinished: 0
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
"""


@pytest.mark.fakeapi(frozen=True)
def test_a_helm_hook_stays_until_helm_can_have_seen_it(fake_cluster):
    fake_cluster.apply(HOOK)
    assert fake_cluster.condition("job/hook", "Complete")["status"] == "True"
    fake_cluster.clock.advance(5)
    assert fake_cluster.list("jobs") == []
