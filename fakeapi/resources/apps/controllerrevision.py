"""ControllerRevision: one past template of a StatefulSet or DaemonSet.

Upstream: pkg/registry/apps/controllerrevision.
"""

from fakeapi.meta import checks, errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, controller_of
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy


class ControllerRevisionStrategy(Strategy):
    def validate(self, obj: Obj) -> Errors:
        if obj.get("data") is None:
            yield field.required("data", "data is mandatory")
        elif not isinstance(obj["data"], dict):
            yield field.required("data", "data must be a valid JSON object")
        yield from checks.non_negative("revision", obj["revision"])

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from checks.non_negative("revision", new["revision"])
        yield from checks.unchanged("data", new.get("data"), old["data"])


def _controller(revision: Obj, now: float) -> str:
    if (owner := controller_of(revision)) is None:
        return "<none>"
    return f"{errors.qualified(owner['kind'].lower(), owner['apiVersion'].rpartition('/')[0])}/{owner['name']}"


CONTROLLER_REVISIONS = Resource(
    api_version="apps/v1",
    kind="ControllerRevision",
    plural="controllerrevisions",
    namespaced=True,
    strategy=ControllerRevisionStrategy(),
    columns=(
        NAME,
        Column("Controller", _controller),
        Column("Revision", lambda obj, now: obj["revision"]),
        AGE,
    ),
)
