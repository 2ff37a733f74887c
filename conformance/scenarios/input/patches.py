"""Patches that are malformed, or that make a malformed object."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS
from conformance.harness.manifests import config_map, with_metadata

DRY = {"dryRun": "All"}


@scenario()
def json_patches(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, with_metadata(config_map("a", k="1"), finalizers=["a.test/a"]))
    for body in ('{"data":{}}', "[", "", "null", "[]", "[1]", "[null]", "[{}]"):
        api.patch(CONFIG_MAPS, "a", body, "json", query=DRY)
    for operation in (
        {"op": "remove", "path": "/data/absent"},
        {"op": "test", "path": "/data/k", "value": 1},
        {"op": "swap", "path": "/data/k"},
        {"op": "add", "path": "data", "value": {}},
        {"op": "add", "path": 1, "value": {}},
        {"op": "add", "path": "/data/j"},
        {"op": "add", "path": "/data/k/0", "value": "x"},
        {"op": "test", "path": "/data/k/0", "value": "1"},
        {"op": "move", "path": "/data/j"},
        {"op": "move", "from": "/data", "path": "/data/j"},
        {"op": "remove", "path": ""},
        {"op": "test", "path": "/metadata/finalizers/00", "value": "a.test/a"},
        {"op": "replace", "path": "/metadata/finalizers/+0", "value": "a.test/b"},
        {"op": "add", "path": "/data/01", "value": "b"},
        {"op": "copy", "from": "/data/absent", "path": "/immutable"},
        {"op": "copy", "from": "/absent/absent", "path": "/immutable"},
        {"op": "move", "from": "/data/absent", "path": "/immutable"},
        {"op": "test", "path": "/data/absent", "value": None},
        {"op": "remove", "path": "/metadata/finalizers/-1"},
        {"op": "remove", "path": "/metadata/finalizers/1"},
        {"op": "add", "path": "/metadata/finalizers/-1", "value": "a.test/b"},
        {"op": "add", "path": "/metadata/finalizers/2", "value": "a.test/b"},
    ):
        api.patch(CONFIG_MAPS, "a", [operation], "json", query=DRY)
    for value in (1, 1.0, True):
        steps = [{"op": "add", "path": "/n", "value": 1}, {"op": "test", "path": "/n", "value": value}]
        api.patch(CONFIG_MAPS, "a", steps, "json", query=DRY)
    for count in (10_000, 10_001):
        api.patch(CONFIG_MAPS, "a", [{"op": "test", "path": "/data/k", "value": "1"}] * count, "json")
    api.quiet.patch(CONFIG_MAPS, "a", {"metadata": {"finalizers": None}})


@scenario()
def merge_patches(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("a", k="1"))
    for body in (
        '{"data":',
        "[]",
        '"x"',
        "",
        "null",
        '{"data":{"k":1}}',
        '{"data":[]}',
        '{"kind":"Secret","data":null}',
    ):
        api.patch(CONFIG_MAPS, "a", body, "merge")
        api.patch(CONFIG_MAPS, "a", body, "strategic")
    api.patch(CONFIG_MAPS, "absent", "{")


@scenario()
def wrong_types_in_a_strategic_patch(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("a"))
    for name in ("labels", "finalizers", "generateName", "generation", "ownerReferences"):
        for value in ("x", True, 1.5, ["x"], {"a": 1}):
            api.patch(CONFIG_MAPS, "a", {"metadata": {name: value}}, "strategic", query=DRY)


@scenario()
def options_of_a_write(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("a"))
    api.patch(CONFIG_MAPS, "a", config_map("a"), "apply")
    for query in ({"force": "true"}, {"dryRun": "Some"}, {"dryRun": ""}, {"fieldManager": "a" * 129}):
        api.patch(CONFIG_MAPS, "a", {}, query=query)
    api.replace(CONFIG_MAPS, config_map("a"), query={"fieldManager": "é\ta"})
