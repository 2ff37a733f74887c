"""Templates, beyond what the recordings show."""

import json
import re

import pytest

from fakeapi import Cluster
from tests.openshift.replay import Api

GROUP = "/apis/template.openshift.io/v1/namespaces/default"


def template(*objects, parameters=(), **rest):
    head = {"apiVersion": "template.openshift.io/v1", "kind": "Template", "metadata": {"name": "shop"}}
    return head | {"objects": list(objects), "parameters": list(parameters)} | rest


def generated(expression):
    return {"name": "P", "generate": "expression", "from": expression}


def process(api, *objects, **rest):
    return api.request("POST", f"{GROUP}/processedtemplates", template(*objects, **rest))


@pytest.fixture(scope="module")
def api():
    with Cluster(frozen=True, seed=1, controllers=False) as cluster:
        yield Api(cluster)


@pytest.mark.parametrize(
    ("expression", "pattern"),
    [
        ("admin[A-C0-2]{40}-[0-1]{3}", "admin[ABC012]{40}-[01]{3}"),
        (r"[\w]{255}", r"\w{255}"),
        (r"[\d]{50}", r"\d{50}"),
        (r"[\a]{255}", "[a-zA-Z0-9]{255}"),
        (r"[\A]{50}", r"[^a-zA-Z0-9\s]{50}"),
        ("[a-z] as it is", r"\[a-z\] as it is"),
    ],
)
def test_an_expression_generates_a_value(api, expression, pattern):
    assert re.fullmatch(pattern, process(api, parameters=[generated(expression)])[1]["parameters"][0]["value"])


def test_the_seed_decides_generated_values():
    def value(seed):
        with Cluster(frozen=True, seed=seed, controllers=False) as cluster:
            return process(Api(cluster), parameters=[generated("[a-z]{16}")])[1]["parameters"][0]["value"]

    assert value(1) == value(1) != value(2)


@pytest.mark.parametrize(
    ("text", "value", "result"),
    [
        ("${{P}}", '{"a": [true]}', {"a": [True]}),
        ("${{P}}", "not JSON", "not JSON"),
        ("${{OTHER}}", "1", "${{OTHER}}"),
        ("${P}", "1", "1"),
        ("${P}${P}", r"\1$", r"\1$\1$"),
        ("${P}", "${P}", "${P}"),
    ],
)
def test_a_given_value_is_substituted(api, text, value, result):
    _, processed = process(api, {"kind": "Any", "at": [text]}, parameters=[generated("[a-z]{9}") | {"value": value}])

    assert processed["objects"] == [{"kind": "Any", "at": [result]}]


def test_objects_keep_a_chosen_namespace_and_gain_labels_and_their_group(api):
    sent = {"apiVersion": "v1", "kind": "Route", "metadata": {"namespace": "${P}", "labels": {"a": "own", "b": "own"}}}
    _, processed = process(api, sent, parameters=[{"name": "P", "value": "a"}], labels={"${P}": "added"})

    metadata = {"namespace": "a", "labels": {"a": "added", "b": "own"}}
    assert processed["objects"] == [{"apiVersion": "route.openshift.io/v1", "kind": "Route", "metadata": metadata}]
    assert api.request("GET", f"{GROUP}/templates")[1]["items"] == []


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"parameters": [generated("[a-z]{256}")]}, "range must be within [1-255] characters (256)"),
        ({"parameters": [generated("[z-a]{2}")]}, "invalid range specified: z-a"),
        ({"parameters": [generated("[abc]{2}")]}, "malformed expresion syntax: [abc]"),
        ({"parameters": [{"name": "P", "generate": "dice"}]}, "Unknown generator name 'dice' for parameter P"),
        ({"parameters": [{"name": "a-b"}]}, 'parameters[0].name: Invalid value: "a-b": does not match'),
        ({"objects": [{"apiVersion": "v1"}]}, "Object 'Kind' is missing"),
        ({"objects": ["text"]}, "item[0].objects"),
    ],
)
def test_a_bad_template_is_refused(api, parts, message):
    code, status = api.request("POST", f"{GROUP}/processedtemplates", template() | parts)

    assert code == 422
    assert message in status["message"]


def test_expansion_is_bounded(api):
    code, status = process(api, message="${P}" * 1000, parameters=[{"name": "P", "value": "x" * 100_000}])

    assert (code, status["reason"]) == (413, "RequestEntityTooLarge")


def test_processed_objects_can_be_applied(fake_cluster):
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "shop"}, "data": {"word": "${P}"}}
    fake_cluster.apply(template(config_map, parameters=[generated("[a-z]{8}")]))
    assert "1 (1 generated)" in fake_cluster.oc("get", "templates")

    fake_cluster.oc("apply", "-f", "-", input=fake_cluster.oc("process", "shop"))

    assert re.fullmatch("[a-z]{8}", fake_cluster.get("configmap/shop")["data"]["word"])


def test_a_template_instance_names_its_requester_and_cannot_change(api):
    sent = {"metadata": {"name": "shop"}, "spec": {"template": template()}}
    with api.open("POST", f"{GROUP}/templateinstances", sent) as connection:
        reply = connection.getresponse()
        assert reply.getheader("Warning") is None
        assert json.load(reply)["spec"]["requester"]["username"]

    changed = {"spec": {"template": {"message": "new"}}}
    assert api.request("PATCH", f"{GROUP}/templateinstances/shop", changed)[0] == 422
