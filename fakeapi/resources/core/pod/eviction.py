"""Eviction: a delete that the pod's disruption budget may refuse."""

from fakeapi.helpers.pod_state import is_active, is_ready
from fakeapi.meta import conditions, errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import Obj, key_of, name_of
from fakeapi.registry import delete, writes
from fakeapi.resources.policy.budgets import allowing, budgets_of
from fakeapi.resources.policy.pdb import POD_DISRUPTION_BUDGETS
from fakeapi.rest.interfaces import Call, Storage, Subresource

_MAX_DISRUPTED = 2000
_SEVERAL = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support."


def as_disruption_target(status: Obj, reason: str, message: str, now: str, generation: int | None = None) -> Obj:
    """A pod's status with the condition that tells why it is about to be deleted."""
    condition: Obj = {"type": "DisruptionTarget", "status": "True", "lastProbeTime": None}
    condition |= {"reason": reason, "message": message}
    if generation:
        condition["observedGeneration"] = generation
    return status | {"conditions": conditions.replaced(status.get("conditions"), condition, now)}


class EvictionREST(Storage):
    """Admission sees the Eviction, and not the delete that follows from it."""

    async def create(self, call: Call, draft: Obj) -> Obj:
        await call.registry.admission.mutate(call, draft, None)
        if name_of(draft) != call.name:
            raise errors.bad_request("name in URL does not match name in Eviction object")
        given = _with_dry_run(call, draft.get("deleteOptions") or {})
        await call.registry.admission.validate(call, draft, None)
        pod = _pod(call)
        options = delete.options_of(given)
        call = call._replace(dry_run=bool(given.get("dryRun")))
        if is_active(pod) and pod["status"].get("phase") != "Pending":
            await _ask_budget(call, pod)
            pod = _pod(call)
        delete.check_preconditions(call, pod["metadata"], options)
        now = call.registry.clock.stamp()
        status = as_disruption_target(pod["status"], "EvictionByEvictionAPI", "Eviction API: evicting", now)
        if status != pod["status"]:
            pod = writes.commit(call, pod | {"metadata": dict(pod["metadata"]), "status": status})
        await delete.carry_out(call, pod, options)
        return errors.success() | {"code": 201}


def _pod(call: Call) -> Obj:
    if (pod := call.table.find(call.key)) is None:
        raise errors.not_found(call.resource, call.name)
    return pod


def _with_dry_run(call: Call, given: Obj) -> Obj:
    """Either the request or its delete options may ask for a dry run."""
    if not call.dry_run:
        return given
    if (asked := given.get("dryRun") or ["All"]) != ["All"]:
        raise errors.failure(f"Non-matching dry-run options in request and content: [All] and [{' '.join(asked)}]")
    return given | {"dryRun": asked}


async def _ask_budget(call: Call, pod: Obj) -> None:
    """Takes one disruption from the pod's budget, if the pod counts towards one."""
    if len(budgets := budgets_of(call.registry, pod)) > 1:
        raise errors.failure(_SEVERAL)
    if not budgets or (not is_ready(pod) and _lets_unhealthy_pods_go(budgets[0])):
        return
    if call.dry_run:
        _check_allowance(budgets[0])
        return

    def spend(budget: Obj) -> Obj:
        _check_allowance(budget)
        status, now = budget["status"], call.registry.clock.stamp()
        disrupted = {"disruptedPods": status.get("disruptedPods", {}) | {call.name: now}}
        return budget | {"status": allowing(status, status["disruptionsAllowed"] - 1, now) | disrupted}

    key = key_of(budgets[0])
    on_budget = Call(call.registry, "update", POD_DISRUPTION_BUDGETS, *key, "status", API_SERVER_USER, "kube-apiserver")
    await call.registry.modify(on_budget, spend)


def _lets_unhealthy_pods_go(budget: Obj) -> bool:
    is_met = budget["status"]["currentHealthy"] >= budget["status"]["desiredHealthy"] > 0
    return bool(is_met or budget["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow")


def _check_allowance(budget: Obj) -> None:
    name, status = name_of(budget), budget["status"]
    if status.get("observedGeneration", 0) < budget["metadata"]["generation"]:
        raise _violation(f"{name} is still being processed by the server.", retryAfterSeconds=10)
    if len(status.get("disruptedPods", ())) > _MAX_DISRUPTED:
        why = "DisruptedPods map too big - too many evictions not confirmed by PDB controller"
        about = errors.details(name, "policy", "poddisruptionbudget")
        raise ApiError(403, "Forbidden", f'poddisruptionbudget.policy "{name}" is forbidden: {why}', about)
    if not status["disruptionsAllowed"]:
        desired, current = status["desiredHealthy"], status["currentHealthy"]
        raise _violation(f"{name} needs {desired} healthy pods and has {current} currently")


def _violation(cause: str, **details: int) -> ApiError:
    causes = [{"reason": "DisruptionBudget", "message": f"The disruption budget {cause}"}]
    message = "Cannot evict pod as it would violate the pod's disruption budget."
    return ApiError(429, "TooManyRequests", message, {"causes": causes, **details})


EVICTION = Subresource("eviction", ("create",), "Eviction", "policy/v1", EvictionREST())
