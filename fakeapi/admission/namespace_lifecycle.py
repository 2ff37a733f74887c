"""NamespaceLifecycle: content needs a living namespace, and the system's namespaces stay.

Upstream: k8s.io/apiserver/pkg/admission/plugin/namespace/lifecycle.
"""

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj, is_terminating
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Admission, Call

_IMMORTAL = ("default", "kube-system", "kube-public")


class NamespaceLifecycle(Admission):
    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        if not call.namespace or draft is None:
            return
        if (namespace := call.registry.find(NAMESPACES, ("", call.namespace))) is None:
            raise errors.not_found(NAMESPACES, call.namespace)
        if old is None and is_terminating(namespace):
            raise _terminating(call, call.name or draft["metadata"].get("generateName") or "Unknown")


def _terminating(call: Call, name: str) -> ApiError:
    why = f"unable to create new content in namespace {call.namespace} because it is being terminated"
    error = errors.forbidden(call.resource, name, why)
    message = f"namespace {call.namespace} is being terminated"
    cause = {"reason": "NamespaceTerminating", "message": message, "field": "metadata.namespace"}
    return ApiError(error.code, error.reason, error.message, (error.details or {}) | {"causes": [cause]})


class ImmortalNamespaces(Admission):
    resources = ("namespaces",)
    operations = ("DELETE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        if call.name in _IMMORTAL:
            raise errors.forbidden(call.resource, call.name, "this namespace may not be deleted")
