"""The garbage collector."""

from typing import Any

from conformance.harness import Obj, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, EVENTS, NAMESPACES, SECRETS
from conformance.harness.manifests import owner_reference

HOLD = "example.com/hold"
NOBODY = {"apiVersion": "v1", "kind": "ConfigMap", "name": "nobody", "uid": "no-such-uid"}


def _make(api: Recorder, name: str, *owners: Obj, **metadata: Any) -> Obj:
    made: Obj = api.quiet.create(CONFIG_MAPS, CONFIG_MAPS(name, metadata={"ownerReferences": owners, **metadata})).body
    return made


def _blocking(owner: Obj) -> Obj:
    return owner_reference(owner, blockOwnerDeletion=True)


def _note_survivors(api: Recorder) -> None:
    api.note("left", [each["metadata"]["name"] for each in api.items(CONFIG_MAPS)])


@scenario()
def owner_cascade(api: Recorder) -> None:
    oak, elm = _make(api, "oak"), _make(api, "elm")
    _make(api, "leaf", owner_reference(_make(api, "branch", owner_reference(oak))))
    _make(api, "swing", owner_reference(oak), owner_reference(elm))
    api.delete(CONFIG_MAPS, "oak")
    api.wait_gone(CONFIG_MAPS, "leaf")
    api.wait(CONFIG_MAPS, "swing", lambda swing: len(swing["metadata"]["ownerReferences"]) == 1)
    api.get(CONFIG_MAPS, "swing")
    api.delete(CONFIG_MAPS, "elm", {"propagationPolicy": "Orphan"})
    api.wait_gone(CONFIG_MAPS, "elm")
    api.get(CONFIG_MAPS, "swing")
    _note_survivors(api)


@scenario()
def foreground_waits_only_for_blockers(api: Recorder) -> None:
    oak, elm = _make(api, "oak"), _make(api, "elm")
    _make(api, "leaf", _blocking(_make(api, "branch", _blocking(oak))), finalizers=[HOLD])
    _make(api, "moss", owner_reference(oak), finalizers=[HOLD])
    _make(api, "swing", _blocking(oak), owner_reference(elm))
    api.delete(CONFIG_MAPS, "oak", {"propagationPolicy": "Foreground"})
    for name in ("leaf", "moss"):
        api.wait(CONFIG_MAPS, name, lambda held: held["metadata"]["deletionTimestamp"])
    api.wait(CONFIG_MAPS, "swing", lambda swing: len(swing["metadata"]["ownerReferences"]) == 1)
    for name in ("oak", "branch", "leaf", "moss", "swing"):
        api.get(CONFIG_MAPS, name)
    api.quiet.patch(CONFIG_MAPS, "leaf", {"metadata": {"finalizers": None}})
    api.wait_gone(CONFIG_MAPS, "oak")
    _note_survivors(api)
    api.quiet.patch(CONFIG_MAPS, "moss", {"metadata": {"finalizers": None}})


@scenario()
def foreground_deletion_of_a_cycle(api: Recorder) -> None:
    third = _make(api, "third", _blocking(_make(api, "second", _blocking(_make(api, "first")))))
    api.quiet.patch(CONFIG_MAPS, "first", {"metadata": {"ownerReferences": [_blocking(third)]}})
    api.delete(CONFIG_MAPS, "first", {"propagationPolicy": "Foreground"})
    for name in ("first", "second", "third"):
        api.wait_gone(CONFIG_MAPS, name)
    _note_survivors(api)


@scenario()
def a_dependents_own_finalizer_stops_the_cascade(api: Recorder) -> None:
    branch = _make(api, "branch", owner_reference(_make(api, "oak")), finalizers=["orphan"])
    api.quiet.create(SECRETS, SECRETS("leaf", metadata={"ownerReferences": [owner_reference(branch)]}))
    api.delete(CONFIG_MAPS, "oak")
    api.wait_gone(CONFIG_MAPS, "branch")
    api.get(SECRETS, "leaf")


@scenario()
def references_that_lead_nowhere(api: Recorder) -> None:
    oak = owner_reference(_make(api, "oak"))
    unserved = {"apiVersion": "nowhere.example.com/v1", "kind": "Ghost", "name": "ghost", "uid": "ghost-uid"}
    _make(api, "unserved", unserved)
    _make(api, "unserved-and-dangling", unserved, NOBODY)
    _make(api, "half", oak, NOBODY)
    doomed = {
        "dangling": NOBODY,
        "wrong-name": oak | {"name": "elm"},
        "wrong-uid": oak | {"uid": "another-uid"},
        "wrong-kind": oak | {"kind": "Secret"},
    }
    for name, reference in doomed.items():
        _make(api, name, reference)
    for name in doomed:
        api.wait_gone(CONFIG_MAPS, name)
    api.wait(CONFIG_MAPS, "half", lambda half: len(half["metadata"]["ownerReferences"]) == 1)
    api.get(CONFIG_MAPS, "unserved-and-dangling")
    _note_survivors(api)


@scenario()
def owner_in_another_namespace(api: Recorder) -> None:
    other = api.unique("other")
    api.quiet.create(NAMESPACES, NAMESPACES(other))
    far = api.quiet.create(CONFIG_MAPS, CONFIG_MAPS("far"), namespace=other).body
    _make(api, "near", owner_reference(far))
    api.wait_gone(CONFIG_MAPS, "near")
    event = api.wait_items(EVENTS, bool)[0]
    api.note("event", {name: event[name] for name in ("type", "reason", "message", "source")})
    api.get(CONFIG_MAPS, "far", namespace=other)
