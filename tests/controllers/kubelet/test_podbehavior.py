"""A PodBehavior that does not say what its author meant is refused."""

import pytest

PATH = "/apis/fakeapi.test/v1/podbehaviors"


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"outcom": "Failed"}, 'unknown field "spec.outcom"; valid fields: match, outcome, startSeconds'),
        ({"match": {"images": "a"}}, 'unknown field "spec.match.images"; valid fields: image, repository, name'),
        ({"outcome": "Crash"}, 'Unsupported value: "Crash": supported values: "Running", "NeverReady"'),
        ({"runSeconds": -1}, "spec.runSeconds: Invalid value: -1"),
        ({"outcome": "Failed", "exitCode": 0}, "must not be 0 when `outcome` is Failed"),
        ({"exitCode": 256}, "must be between 0 and 255"),
    ],
)
def test_mistakes_are_refused_on_create_and_patch(http, spec, complaint):
    behavior = {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "rule"}}
    lenient = "?fieldValidation=Ignore&fieldManager=test"
    replies = [http.send("POST", PATH + lenient, behavior | {"spec": spec})]
    assert http.send("POST", PATH, behavior).code == 201
    for kind in ("merge-patch+json", "strategic-merge-patch+json", "apply-patch+yaml"):
        headers = {"Content-Type": f"application/{kind}"}
        replies.append(http.send("PATCH", f"{PATH}/rule{lenient}", behavior | {"spec": spec}, headers))
    for reply in replies:
        assert complaint in reply.body["message"]


def test_columns(bench):
    bench.behave(match={"image": "shop:*", "labels": {"app": "web"}}, outcome="Failed", exitCode=2)
    row = bench.kubectl("get", "podbehaviors", "--no-headers").split()
    assert row == ["rule", "image=shop:*,labels.app=web", "Failed", "exitCode=2", "0s"]
