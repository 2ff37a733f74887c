"""What no real cluster can show: rules that are skipped, and conditions. The conformance scenarios cover the rest."""

import subprocess
import sys

import pytest

from fakeapi.schema import decode, structural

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
    ("rule", "why"),
    [("'a'.reverse() == 'a'", "undeclared reference to 'reverse'"), ("0" + " + 1" * 40 + " == 0", "32 levels deep")],
)
def test_a_stored_rule_that_cannot_run_is_skipped_alone(rule, why):
    compiled = structural.Structural(schema(rule, "false"), "Cask")
    [warning] = compiled.unenforced
    assert warning.startswith(f'fakeapi does not enforce the rule "{rule}": ') and why in warning
    assert messages(compiled) == ['Invalid value: "object": failed rule: false']


def test_a_stored_rule_that_is_too_dear_to_be_created_still_runs():
    props = schema("self.all.all(x, x > 0 && x < 9)", all=NUMBERS)
    assert [error.reason for error in structural.problems("schema", props)] == ["FieldValueForbidden"]
    assert list(structural.problems("schema", props, is_new=False)) == []
    assert len(messages(structural.Structural(props, "Cask"), all=[1] * 20000 + [0])) == 1


def test_a_value_cannot_be_doubled_without_end():
    rule = "[dyn('aaaaaaaa')]" + ".map(x, x + x + x + x + x + x + x + x)" * 12 + ".size() == 1"
    [message] = messages(structural.Structural(schema(rule), "Cask"))
    assert "fakeapi makes no value of more than" in message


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
