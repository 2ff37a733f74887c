"""ReplicationController. Upstream: pkg/registry/core/replicationcontroller."""

from collections.abc import Iterator

from fakeapi.meta import checks, field, selectors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.apps import workload
from fakeapi.resources.autoscaling.scale import ScaleREST, scale_subresource
from fakeapi.rest.columns import Column, selectable
from fakeapi.rest.interfaces import STATUS, Resource

from . import podspec


def _selector_text(controller: Obj) -> str:
    return str(selectors.of_labels(controller["spec"]["selector"]))


class ReplicationControllerStrategy(workload.WorkloadStrategy):
    default_propagation = "Orphan"
    rechecks_name_prefix = True

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        spec.setdefault("replicas", 1)
        if (template := spec.get("template")) is not None:
            podspec.default_spec(template["spec"])
            podspec.keep_refused_empties(draft, "spec", "template", "spec")
            if labels := template["metadata"].get("labels"):
                spec.setdefault("selector", dict(labels))
                draft["metadata"].setdefault("labels", dict(labels))

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        yield from checks.non_negative("spec.minReadySeconds", spec.get("minReadySeconds"))
        if "selector" not in spec:
            yield field.required("spec.selector")
        yield from checks.non_negative("spec.replicas", spec["replicas"])
        if "template" in spec:
            selector = selectors.of_labels(spec.get("selector", {}))
            yield from workload.validate_template(spec["template"], selector, "ReplicationController")
        else:
            yield field.required("spec.template")

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        """On an update the real server warns about the template that is being replaced."""
        return super().warnings(new if old is None else new | {"spec": old["spec"]}, old)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        return workload.validate_replica_status(new["status"])


REPLICATION_CONTROLLERS = Resource(
    api_version="v1",
    kind="ReplicationController",
    plural="replicationcontrollers",
    short_names=("rc",),
    categories=("all",),
    namespaced=True,
    strategy=ReplicationControllerStrategy(),
    subresources=(scale_subresource(ScaleREST(lambda obj: {"selector": _selector_text(obj)})), STATUS),
    columns=(*workload.REPLICA_COLUMNS, Column("Selector", lambda obj, now: _selector_text(obj), priority=1)),
    fields=selectable("status.replicas", missing="0"),
)
