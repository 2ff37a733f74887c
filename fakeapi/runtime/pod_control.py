"""How a workload's controller makes and deletes pods, and the events that tell of it.

Upstream: pkg/controller/controller_utils.go.
"""

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj, name_of, namespace_of, owner_reference
from fakeapi.resources.core.pod.pod import PODS

from .controller import Controller


def pod_from_template(owner: Obj, template: Obj) -> Obj:
    metadata = {
        name: part for name in ("labels", "annotations", "finalizers") if (part := template["metadata"].get(name))
    }
    metadata |= {
        "generateName": f"{name_of(owner)}-"[:253],
        "namespace": namespace_of(owner),
        "ownerReferences": [owner_reference(owner)],
    }
    return {"metadata": metadata, "spec": template["spec"]}


def is_namespace_terminating(error: ApiError) -> bool:
    """Controllers pass over this refusal in silence: they are about to be deleted themselves."""
    return any(cause.get("reason") == "NamespaceTerminating" for cause in (error.details or {}).get("causes", ()))


async def create_pod(controller: Controller, owner: Obj, pod: Obj) -> Obj:
    try:
        created = await controller.api.create(PODS, pod)
    except ApiError as error:
        if not is_namespace_terminating(error):
            controller.events.warning(owner, "FailedCreate", f"Error creating: {error}")
        raise
    controller.events.normal(owner, "SuccessfulCreate", f"Created pod: {name_of(created)}")
    return created


async def delete_pod(controller: Controller, owner: Obj, pod: Obj) -> None:
    try:
        await controller.api.delete(PODS, pod)
    except ApiError as error:
        controller.events.warning(owner, "FailedDelete", f"Error deleting: {error}")
        raise ApiError(error.code, error.reason, f"unable to delete pods: {error}", error.details) from None
    controller.events.normal(owner, "SuccessfulDelete", f"Deleted pod: {name_of(pod)}")
