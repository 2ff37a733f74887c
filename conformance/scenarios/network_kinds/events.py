"""Events in the events.k8s.io form, beside the core form."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.manifests import merged

from ..workload_kinds.trials import DRY, STAMP, show_table
from .networking import try_changes

CORE, EVENTS = Kind("v1", "Event", "events"), Kind("events.k8s.io/v1", "Event", "events")
MOMENT = "2020-01-01T00:00:00.000001Z"
SERIES = {"count": 2, "lastObservedTime": MOMENT}
CHANGES: list[Obj] = [
    *({name: None} for name in ("eventTime", "reportingController", "reportingInstance", "action", "reason", "type")),
    *({name: "x" * 129} for name in ("reportingController", "reportingInstance", "action", "reason", "type", "note")),
    {"note": "x" * 1025},
    *({"series": series} for series in (SERIES, {}, SERIES | {"count": 1})),
    {"regarding": None},
    {"regarding": {"namespace": "other", "uid": "u", "apiVersion": "v1"}},
    {"related": {"name": "node-1", "kind": "Node"}},
    {"deprecatedCount": 1, "deprecatedSource": {"host": "a"}},
    {"deprecatedFirstTimestamp": STAMP, "deprecatedLastTimestamp": STAMP},
    {"metadata": {"labels": {"-": "a"}}},
]


def event(api: Recorder, name: str) -> Obj:
    return EVENTS(
        name,
        eventTime=MOMENT,
        regarding={"kind": "Pod", "name": "web", "namespace": api.namespace},
        reportingController="example.com/shop",
        reportingInstance="shop-1",
        action="Sync",
        reason="Synced",
        type="Normal",
        note="all is well",
    )


def core_event(api: Recorder, name: str) -> Obj:
    about = {"kind": "Service", "name": "db", "namespace": api.namespace}
    return CORE(name, involvedObject=about, message="old", count=3, source={"component": "a"}, firstTimestamp=STAMP)


@scenario()
def new_events_are_validated(api: Recorder) -> None:
    api.create(EVENTS, EVENTS("bare"), query=DRY)
    for change in (*CHANGES, {"metadata": {"name": "A:b"}}, {"metadata": {"finalizers": ["bare"]}}):
        api.create(EVENTS, merged(event(api, "one"), change), query=DRY)


@scenario()
def only_the_series_of_an_event_changes(api: Recorder) -> None:
    api.create(EVENTS, event(api, "one"))
    api.create(EVENTS, event(api, "one"))
    try_changes(api, EVENTS, "one", *CHANGES)
    api.get(EVENTS, "one")


@scenario()
def both_forms_show_the_same_events(api: Recorder) -> None:
    with api.watch(EVENTS) as watch:
        api.create(CORE, core_event(api, "old") | {"series": {}})
        api.create(EVENTS, event(api, "new") | {"series": SERIES})
        watch.until_event("ADDED", "new")
    for kind in (CORE, EVENTS):
        api.list(kind)
        show_table(api, kind)
    for fields in (
        *("regarding.kind=Pod", "regarding.name!=web", "regarding.uid=", "reportingController=example.com/shop"),
        *("reason=Synced", "type=", "metadata.name=old", "source=a", "involvedObject.name=web"),
    ):
        api.list(EVENTS, fields=fields)
    api.kubectl("events", "--for", "pod/web")
    api.delete_collection(EVENTS, fields="regarding.kind=Pod")
    api.list(CORE)


@scenario()
def a_write_forgets_the_other_forms_managers(api: Recorder) -> None:
    api.apply(EVENTS, event(api, "one") | {"series": SERIES}, "one")
    api.apply(CORE, CORE("one", message="changed"), "two")
    api.apply(CORE, CORE("one", message="all is well", count=4), "two")
    api.apply(EVENTS, merged(event(api, "one"), {"note": None}), "one")
    api.patch(CORE, "one", {"reportingComponent": "example.com/other"})
    api.apply(EVENTS, event(api, "one"), "one")
    api.apply(CORE, CORE("one"), "two")
    api.get(EVENTS, "one")
