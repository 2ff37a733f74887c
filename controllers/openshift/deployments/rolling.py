"""The Rolling strategy, where there is an old rollout to replace."""

from fakeapi.meta.objects import Obj, annotations_of, name_of, uid_of
from fakeapi.resources.openshift.apps.rollouts import DESIRED_REPLICAS

from .run import Reached, RolloutError, Run
from .steps import bounds_of, scaled_down, scaled_up

SOURCE = "kubectl.kubernetes.io/update-source-id"
ORIGINAL_REPLICAS = "kubectl.kubernetes.io/original-replicas"


async def roll(run: Run, source: Obj) -> None:
    """Ends when the sizes are right, without waiting for the last new pods to be ready."""
    bounds = bounds_of(run.params, run.desired)
    sizes = [run.current(rollout)["spec"]["replicas"] for rollout in (source, run.new)]
    old, new = run.process.recall("first sizes", sizes)
    await run.annotate(run.new, {SOURCE: f"{name_of(source)}:{uid_of(source)}"})
    if ORIGINAL_REPLICAS not in annotations_of(source):
        await run.annotate(source, {ORIGINAL_REPLICAS: str(old)})
    run.process.say(
        f"--> Scaling up {name_of(run.new)} from {new} to {run.desired}, "
        f"scaling down {name_of(source)} from {old} to 0 "
        f"(keep {bounds.floor} pods available, don't exceed {bounds.ceiling} pods)"
    )

    def can_scale_down() -> bool:
        return bool(scaled_down(bounds, old, run.available()) < old)

    goal = abs(run.desired - new)

    def stop_if_far_enough() -> None:
        """Progress is the share of the pods that were missing at this call's start."""
        percent = (goal - abs(run.desired - new)) * 100 // goal if goal else 100
        if run.until_percent is not None and percent >= run.until_percent:
            raise Reached(f"Reached {run.until} (currently {percent}%)")

    old, new = run.process.noted("sizes") or (old, new)
    while old or new != run.desired:
        run.process.note("sizes", before := (old, new))
        deadline = run.deadline(f"progress {old} {new}")
        new = await _step(run, run.new, "up", new, scaled_up(bounds, old, new))
        stop_if_far_enough()
        await run.process.pause(run.params["updatePeriodSeconds"])
        old = await _step(run, source, "down", old, scaled_down(bounds, old, run.available()))
        if (old, new) == before and not await run.wait(run.new, can_scale_down, deadline):
            raise RolloutError("timed out waiting for any update progress to be made")
    stop_if_far_enough()
    await run.annotate(run.new, {SOURCE: None, DESIRED_REPLICAS: None})


async def _step(run: Run, rollout: Obj, direction: str, size: int, wanted: int) -> int:
    if wanted != size:
        run.process.say(f"    Scaling {name_of(rollout)} {direction} to {wanted}")
        if not await run.scale(rollout, wanted):
            raise RolloutError(f'timed out waiting for "{name_of(rollout)}" to be synced')
    return wanted
