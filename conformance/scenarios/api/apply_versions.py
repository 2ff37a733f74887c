"""Field ownership between managers that write an autoscaler in different versions."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario

from ..workload_kinds.autoscalers import AVERAGE, SHARE, SPEC, V1, V2, metric

CPU = "targetCPUUtilizationPercentage"
HITS = metric("Pods", AVERAGE)


def cpu(share: int) -> list[Obj]:
    return [metric("Resource", SHARE | {"averageUtilization": share})]


def note_owned(api: Recorder) -> None:
    """Without what the controller writes."""
    hpa = api.quiet.get(V2, "web").body
    entries = [entry for entry in hpa["metadata"]["managedFields"] if "subresource" not in entry]
    owners = {f"{entry['manager']} {entry['operation']} {entry['apiVersion']}": entry["fieldsV1"] for entry in entries}
    api.note("autoscaler", [hpa["spec"], owners])


def applied(api: Recorder, kind: Kind, manager: str, spec: Obj, *, force: bool = False) -> None:
    api.quiet.apply(kind, kind("web", spec=spec), manager, force=force)
    note_owned(api)


@scenario()
def a_conflict_is_found_in_the_owners_version(api: Recorder) -> None:
    applied(api, V1, "one", SPEC | {CPU: 50})
    api.apply(V2, V2("web", spec={"metrics": cpu(70)}), "two")
    api.apply(V2, V2("web", spec={"metrics": [metric("Pods", AVERAGE | {"averageValue": "x"})]}), "two")
    applied(api, V2, "two", {"metrics": cpu(50)})
    api.apply(V1, V1("web", spec=SPEC | {CPU: 60}), "one")
    applied(api, V2, "two", {"metrics": cpu(70)}, force=True)


@scenario()
def an_update_takes_fields_from_other_versions(api: Recorder) -> None:
    applied(api, V1, "one", SPEC | {CPU: 50})
    for kind, spec in ((V2, {"metrics": [*cpu(50), HITS]}), (V2, {"metrics": cpu(70)}), (V1, {CPU: 9})):
        api.quiet.patch(kind, "web", {"spec": spec}, query={"fieldManager": "editor"})
        note_owned(api)
    api.apply(V2, V2("web", spec={"metrics": cpu(70)}), "two")


@scenario()
def a_field_stays_while_any_version_holds_it(api: Recorder) -> None:
    applied(api, V1, "one", SPEC | {"minReplicas": 2, CPU: 50})
    applied(api, V2, "two", {"metrics": cpu(50)})
    applied(api, V1, "one", SPEC)
    applied(api, V1, "one", SPEC | {CPU: 50})
    applied(api, V2, "two", {"minReplicas": 1})
    applied(api, V1, "one", SPEC)


@scenario()
def an_applier_changes_its_version(api: Recorder) -> None:
    applied(api, V1, "one", SPEC | {"minReplicas": 2, CPU: 50})
    applied(api, V2, "one", SPEC)
    applied(api, V2, "one", SPEC | {"metrics": [*cpu(60), HITS], "behavior": {"scaleUp": {"selectPolicy": "Min"}}})
    applied(api, V1, "one", SPEC | {CPU: 40})
    applied(api, V2, "one", SPEC | {"metrics": [*cpu(30), HITS]})
    applied(api, V1, "one", SPEC)
