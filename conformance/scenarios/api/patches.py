"""JSON, merge and strategic patches."""

from conformance.harness import Obj, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS
from conformance.harness.manifests import config_map, container, deployment, template, with_metadata


def create_boat(api: Recorder) -> None:
    env = [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]
    containers = [container("main", env=env, args=["a", "b"]), container("oar"), container("sail")]
    pods = template("boat", containers=containers, nodeSelector={"deck": "top", "side": "port"})
    api.quiet.create(DEPLOYMENTS, deployment("boat", replicas=0, template=pods))


def note_patched_spec(api: Recorder, label: str, spec: Obj) -> None:
    """Record only the spec, since the controller is writing the rest."""
    api.note(label, api.quiet.patch(DEPLOYMENTS, "boat", {"spec": spec}, "strategic").body["spec"])


def in_pod(**spec: object) -> Obj:
    return {"template": {"spec": spec}}


@scenario()
def json_patch(api: Recorder) -> None:
    api.create(CONFIG_MAPS, config_map("settings", a="1", b="2"))
    operations = [
        {"op": "test", "path": "/data/a", "value": "1"},
        {"op": "replace", "path": "/data/a", "value": "one"},
        {"op": "copy", "from": "/data/a", "path": "/data/c"},
        {"op": "move", "from": "/data/b", "path": "/data/d"},
        {"op": "add", "path": "/metadata/labels", "value": {}},
        {"op": "add", "path": "/metadata/labels/example.com~1tier", "value": "web"},
    ]
    api.patch(CONFIG_MAPS, "settings", operations, "json")
    api.patch(CONFIG_MAPS, "settings", [{"op": "remove", "path": "/data/c"}], "json")


@scenario()
def failed_json_patch_changes_nothing(api: Recorder) -> None:
    api.create(CONFIG_MAPS, config_map("settings", a="1"))
    for failing in (
        {"op": "test", "path": "/data/a", "value": "2"},
        {"op": "remove", "path": "/data/absent"},
        {"op": "juggle", "path": "/data/a"},
    ):
        api.patch(CONFIG_MAPS, "settings", [{"op": "add", "path": "/data/b", "value": "2"}, failing], "json")
    api.patch(CONFIG_MAPS, "settings", {"data": {"b": "2"}}, "json")
    api.get(CONFIG_MAPS, "settings")


@scenario()
def merge_patch(api: Recorder) -> None:
    api.create(CONFIG_MAPS, with_metadata(config_map("settings", a="1", b="2"), finalizers=["example.com/a"]))
    api.patch(CONFIG_MAPS, "settings", {"data": {"a": None, "c": "3"}}, query={"fieldManager": "other"})
    api.patch(CONFIG_MAPS, "settings", {"metadata": {"finalizers": ["example.com/b"]}})
    api.patch(CONFIG_MAPS, "settings", {"data": None, "metadata": {"finalizers": None}})
    api.patch(CONFIG_MAPS, "settings", {"metadata": {"name": "renamed"}})
    api.patch(CONFIG_MAPS, "absent", {"data": {"a": "1"}})


@scenario()
def strategic_patch_merges_lists_by_key(api: Recorder) -> None:
    create_boat(api)
    note_patched_spec(api, "one image", in_pod(containers=[container("oar", "oar:2")]))
    note_patched_spec(api, "a new container", in_pod(containers=[container("flag")]))
    main = {"name": "main", "env": [{"name": "B", "value": "two"}, {"name": "C", "value": "3"}], "args": ["c"]}
    note_patched_spec(api, "nested lists", in_pod(containers=[main]))
    note_patched_spec(api, "a null", in_pod(nodeSelector={"side": None}))


@scenario()
def strategic_patch_directives(api: Recorder) -> None:
    create_boat(api)
    order = [{"name": name} for name in ("sail", "main", "oar")]
    note_patched_spec(api, "order", in_pod(**{"$setElementOrder/containers": order}))
    note_patched_spec(api, "delete an item", in_pod(containers=[{"name": "sail", "$patch": "delete"}]))
    note_patched_spec(api, "replace a map", in_pod(nodeSelector={"$patch": "replace", "hull": "oak"}))
    note_patched_spec(api, "replace a list", in_pod(containers=[{"$patch": "replace"}, container("raft")]))
    note_patched_spec(api, "retain keys", {"strategy": {"$retainKeys": ["type"], "type": "Recreate"}})


@scenario()
def strategic_patch_of_a_set(api: Recorder) -> None:
    api.create(CONFIG_MAPS, CONFIG_MAPS("held", metadata={"finalizers": ["example.com/a", "example.com/b"]}))
    for metadata in (
        {"finalizers": ["example.com/c", "example.com/a"]},
        {"$deleteFromPrimitiveList/finalizers": ["example.com/b"]},
        {"ownerReferences": [{"name": "lacks-its-merge-key"}]},
        {"finalizers": None},
    ):
        api.patch(CONFIG_MAPS, "held", {"metadata": metadata}, "strategic")
