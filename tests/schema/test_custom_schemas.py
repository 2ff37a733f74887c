"""What no real cluster can show: rules that are skipped, and conditions. The conformance scenarios cover the rest."""

import subprocess
import sys

import pytest

from fakeapi.schema import cel, decode, structural

NUMBERS = {"type": "array", "items": {"type": "integer"}}


def schema(*rules, **properties):
    spec = {"type": "object", "properties": properties, "x-kubernetes-validations": [{"rule": rule} for rule in rules]}
    return {"type": "object", "properties": {"spec": spec}}


def messages(compiled, **spec):
    return [error.message for error in compiled.validate({"spec": spec})]


WITHOUT_THE_EXTRA = f"""
import sys
sys.modules["cel_expr_python"] = None
from fakeapi import Cluster

version = {{"name": "v1", "served": True, "storage": True}}
version["schema"] = {{"openAPIV3Schema": {schema("self.litres > 0", litres={"type": "integer"})}}}
spec = {{"group": "a.io", "scope": "Namespaced", "names": {{"plural": "casks", "kind": "Cask"}}, "versions": [version]}}
with Cluster(openshift=False) as cluster:
    kind = {{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}}
    cluster.apply(kind | {{"metadata": {{"name": "casks.a.io"}}, "spec": spec}})
    cask = "{{apiVersion: a.io/v1, kind: Cask, metadata: {{name: a}}, spec: {{litres: 0}}}}"
    import subprocess
    command = ["kubectl", "--kubeconfig", cluster.kubeconfig, "create", "--validate=false", "-f", "-"]
    subprocess.run(command, input="---\\n" + cask, text=True, check=True)
"""


def test_without_the_extra_a_rule_is_skipped_with_a_warning():
    done = subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], capture_output=True, text=True)
    assert done.stdout == "cask.a.io/a created\n", done.stderr
    assert 'fakeapi does not enforce the rule "self.litres > 0": CEL needs the extra kube-fakeapi[cel]' in done.stderr


@pytest.mark.parametrize(
    ("rule", "lacking"),
    [
        ("isSemver('a')", "isSemver"),
        ("format.dns1123Label().validate('a').hasValue()", "format.dns1123Label"),
        ("{'a': 1}.transformMap(k, v, v).size() == 0", "transformMap"),
    ],
)
def test_a_rule_with_a_function_that_is_lacking_is_skipped_alone(rule, lacking):
    props = schema(rule, "['semver('].all(format, format.size() == 0)")
    assert list(structural.problems("schema", props)) == []
    compiled = structural.Structural(props, "Cask")
    assert compiled.unenforced == [f'fakeapi does not enforce the rule "{rule}": it lacks {lacking}']
    assert messages(compiled) == ["Invalid value: \"object\": failed rule: ['semver('].all(format, format.size() == 0)"]


def test_a_rule_that_runs_too_long_is_skipped_with_a_warning():
    compiled = structural.Structural(schema("self.all.all(x, x > 0)", all=NUMBERS), "Cask")
    assert messages(compiled, all=[0]) and not compiled.unenforced
    assert messages(compiled, all=[1] * 20000) == []
    assert compiled.unenforced[0].endswith("it takes more than 10,000 iterations")


def test_maps_with_awkward_names_are_type_checked():
    names = ("a_b", "aB", "ABEntry", "_1", "x-y", "in", "1 a")
    maps = {name: {"type": "object", "additionalProperties": {"type": "integer"}} for name in names}
    errors = structural.problems("schema", schema("self.aB.k + self.x__dash__y.k > 0", "self.b.k > 0", **maps))
    assert [error.path for error in errors] == ["schema.properties[spec].x-kubernetes-validations[1].rule"]


def test_the_zero_object_has_no_defaults_and_large_integers_become_floats():
    props = schema(n=NUMBERS)
    props["properties"]["spec"]["default"] = {}
    shape = structural.Structural(props, "Cask").schema
    assert decode.zero(shape) == {"metadata": {}}
    assert decode.decode(shape, {"kind": "Cask"})["spec"] == {}
    numbers = decode.decode(shape, {"spec": {"n": [2**63 - 1, 2**63]}})["spec"]["n"]
    assert list(map(type, numbers)) == [int, float]


def test_a_condition_sees_the_request():
    holds = cel.condition("oldObject == null && request.userInfo.username in object.owners")
    request = {"request": {"userInfo": {"username": "ann"}}, "oldObject": None}
    assert holds(request | {"object": {"owners": ["ann"]}})
    assert not holds(request | {"object": {"owners": []}})
    with pytest.raises(cel.CelError, match="no such key: owners"):
        holds(request | {"object": {}})


@pytest.mark.parametrize(
    ("expression", "error"),
    [("1 +", cel.CelError), ("1", cel.CelError), ("other", cel.CelError), ("authorizer.path('/')", cel.Unavailable)],
)
def test_a_condition_that_cannot_be_made(expression, error):
    with pytest.raises(error):
        cel.condition(expression)
