"""One custom kind in several versions."""

from collections.abc import Callable

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.manifests import merged
from conformance.harness.webhook import Webhook

from .casks import INTEGER, STRING, casks, define, record, version

SUCCESS = {"result": {"status": "Success"}}


@scenario()
def without_a_webhook_only_the_version_changes(api: Recorder) -> None:
    newer = record(litres=INTEGER, hoops=INTEGER | {"default": 6})
    v1 = define(api, version(), version("v2", newer, storage=False), version("v3", storage=False, served=False))
    v2 = casks(api, "v2")
    api.create(v1, v1("a", spec={"litres": 1}))
    api.create(v2, v2("b", spec={"litres": 2}))
    api.list(v1)
    api.list(v2)
    api.patch(v2, "a", {"spec": {"litres": 3}})
    api.get(casks(api, "v3"), "a")


@scenario()
def deprecated_versions_warn(api: Recorder) -> None:
    old = version("v1beta1", storage=False, deprecated=True)
    worded = version("v1alpha1", storage=False, deprecated=True, deprecationWarning="move on")
    define(api, version(), old, worded, version("v2", storage=False, deprecated=True))
    for name in ("v1", "v1beta1", "v1alpha1", "v2"):
        api.get(casks(api, name), "missing")


def _renamed(request: Obj) -> Obj:
    """What v1 calls `wood`, v2 calls `timber`."""
    wanted = request["desiredAPIVersion"]
    old, new = ("wood", "timber") if wanted.endswith("v2") else ("timber", "wood")
    converted = [each | {"apiVersion": wanted, "spec": {new: each["spec"][old]}} for each in request["objects"]]
    return SUCCESS | {"convertedObjects": converted}


def _define(api: Recorder, hook: Webhook) -> tuple[Kind, Kind]:
    api.alias(hook.address, "webhook")
    webhook = {"clientConfig": hook.client_config(), "conversionReviewVersions": ["v1"]}
    second = version("v2", record(timber=STRING), storage=False, selectableFields=[{"jsonPath": ".spec.timber"}])
    conversion = {"strategy": "Webhook", "webhook": webhook}
    return define(api, version("v1", record(wood=STRING)), second, conversion=conversion), casks(api, "v2")


@scenario()
def a_webhook_converts_reads_writes_and_watches(api: Recorder) -> None:
    with Webhook(_renamed) as hook:
        v1, v2 = _define(api, hook)
        with api.watch(v2, fields="spec.timber=ash") as watch:
            api.create(v1, v1("a", spec={"wood": "oak"}))
            api.create(v2, v2("b", spec={"timber": "ash"}))
            api.list(v1)
            api.list(v2)
            api.list(v2, fields="spec.timber=oak")
            api.patch(v2, "b", {"spec": {"timber": "elm"}})
            watch.until_event("DELETED", "b")
        api.patch(v2, "a", {"spec": {"timber": "elm"}})
        api.quiet.delete_collection(v1)


@scenario()
def a_webhook_that_answers_badly(api: Recorder) -> None:
    def changing(change: Obj) -> Callable[[Obj], Obj]:
        return lambda request: (
            SUCCESS | {"convertedObjects": [merged(each, change) for each in _renamed(request)["convertedObjects"]]}
        )

    with Webhook(_renamed) as hook:
        v1, v2 = _define(api, hook)
        api.quiet.create(v1, v1("a", spec={"wood": "oak"}))
        api.get(v2, "a")
        for hook.answer in (
            lambda request: {"result": {"status": "Failure", "message": "no timber"}},
            lambda request: {},
            lambda request: SUCCESS,
            changing({"apiVersion": v1.api_version}),
            changing({"kind": "Keg"}),
            changing({"metadata": {"name": "b"}}),
            changing({"metadata": {"labels": {"a": "!"}}}),
            changing({"metadata": {"labels": {"a": "b"}, "finalizers": ["a.b/c"]}, "spec": {"extra": 1}}),
        ):
            api.get(v2, "a")
        hook.answer = lambda request: {}
        api.create(v2, v2("b", spec={"timber": "ash"}))
        hook.answer = _renamed
        api.quiet.delete_collection(v1)
