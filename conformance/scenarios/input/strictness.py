"""Unknown and duplicate fields, under each `fieldValidation`, for every verb and type of body."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS
from conformance.harness.manifests import config_map, deployment

from ._common import YAML, attempt, named

LEVELS = ("", "Warn", "Ignore", "Strict")
BOTH = '"data":{"k":"1","k":"2"},"colour":"red"'


@scenario()
def in_json(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("a"))
    for level in (*LEVELS, "strict"):
        query = {"fieldValidation": level, "dryRun": "All"}
        api.create(CONFIG_MAPS, named(BOTH).replace('"a"', '"b"'), query=query)
        api.replace(CONFIG_MAPS, named(BOTH), "a", query=query)
    for rest in ('"Data":{}', '"é\\n\\"":1', '"data":{"k":"\\u003a","k":"\\u003a"}', '"data":{"k":"\\ud800","k":""}'):
        api.replace(CONFIG_MAPS, named(rest), "a", query={"dryRun": "All"})


@scenario()
def in_the_order_of_the_body(api: Recorder) -> None:
    for rest in (
        '"colour":"red","data":{"k":"1","k":"2"},"size":1',
        '"data":{},"colour":{"a":1,"a":2},"data":{},"colour":1',
    ):
        for level in ("Warn", "Strict"):
            attempt(api, CONFIG_MAPS, named(rest), fieldValidation=level)


@scenario()
def in_yaml(api: Recorder) -> None:
    for level in LEVELS:
        for rest in ("colour: red\n", "data:\n  k: a\n  k: b\n", "colour: red\ndata: {}\ndata:\n  k: a\n  k: b\n"):
            attempt(api, CONFIG_MAPS, "metadata: {name: a}\n" + rest, YAML, fieldValidation=level)


@scenario()
def in_patches(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("a", k="0"))
    for level in LEVELS[1:]:
        query = {"fieldValidation": level, "dryRun": "All"}
        for body in ('{"colour":"red"}', '{"data":{"k":"1","k":"2"}}'):
            api.patch(CONFIG_MAPS, "a", body, "merge", query=query)
            api.patch(CONFIG_MAPS, "a", body, "strategic", query=query)
        for operation in ('"path":"/colour"', '"path":"/data/k","value":"1"', '"path":"/data/k","colour":"red"'):
            api.patch(CONFIG_MAPS, "a", f'[{{"op":"add",{operation},"value":"2"}}]', "json", query=query)
        twice = "apiVersion: v1\nkind: ConfigMap\ndata:\n  j: a\n  j: b\nmetadata: {name: a}\n"
        for body in (twice, named('"apiVersion":"v1","kind":"ConfigMap","data":{"j":"a","j":"b"}')):
            api.patch(CONFIG_MAPS, "a", body, "apply", query=query | {"fieldManager": "warp"})


@scenario()
def in_a_subresource(api: Recorder) -> None:
    api.quiet.create(DEPLOYMENTS, deployment("a", replicas=0))
    api.wait(DEPLOYMENTS, "a", lambda found: len(found["status"]["conditions"]) == 2)
    api.replace(DEPLOYMENTS, named('"spec":{"colour":1}'), "a", sub="scale", query={"fieldValidation": "Strict"})
