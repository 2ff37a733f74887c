"""ComponentStatus. The control plane is this very process, so whoever gets an answer finds it healthy.

Upstream: pkg/registry/core/componentstatus.
"""

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj
from fakeapi.registry import reads
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Resource, Storage
from fakeapi.rest.options import Page, Query
from fakeapi.store.indexer import StoredObject

_COMPONENTS = ("controller-manager", "scheduler", "etcd-0")


def _healthy(name: str) -> Obj:
    condition = {"type": "Healthy", "status": "True", "message": "ok"}
    return {"kind": "ComponentStatus", "apiVersion": "v1", "metadata": {"name": name}, "conditions": [condition]}


class _Components(Storage):
    async def get(self, call: Call) -> Obj:
        if call.name not in _COMPONENTS:
            about = errors.details(call.name, "", "componentstatus")
            raise errors.ApiError(404, "NotFound", f"componentstatus {quote(call.name)} not found", about)
        return _healthy(call.name)

    async def list(self, call: Call, query: Query) -> Page:
        scope = reads.scope_of(call, query)
        return Page([StoredObject(each) for each in map(_healthy, _COMPONENTS) if scope.test(each)], {})


COMPONENT_STATUSES = Resource(
    api_version="v1",
    kind="ComponentStatus",
    plural="componentstatuses",
    short_names=("cs",),
    namespaced=False,
    verbs=("get", "list"),
    storage=_Components(),
    warning="v1 ComponentStatus is deprecated in v1.19+",
    columns=(
        NAME,
        Column("Status", lambda obj, now: "Healthy"),
        Column("Message", lambda obj, now: obj["conditions"][0]["message"]),
        Column("Error", lambda obj, now: ""),
    ),
)
