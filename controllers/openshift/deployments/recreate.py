"""The Recreate strategy. Its second half is also how Rolling starts where there is nothing to replace."""

from fakeapi.helpers import pod_state
from fakeapi.meta.objects import Obj, name_of, uid_of
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.store import indexes

from .run import RolloutError, Run, label_of


async def stop_old(run: Run, old: Obj) -> None:
    process = run.process
    process.say(f"--> Scaling {name_of(old)} down to zero")
    await _scale(run, old, 0)
    subject = PODS, indexes.by_owner, uid_of(old)
    pods = process.api.table(PODS)

    def are_gone() -> bool:
        return all(pod_state.is_finished(row.obj) for row in pods.bucket(*subject[1:]).values())

    if not await process.wait(are_gone, [subject], until=run.deadline("stop")):
        process.say("--> Failed to wait for terminated pods: timed out waiting for the condition")
        process.say("New pods may be scaled up before old pods get terminated!")


async def start_new(run: Run) -> None:
    """In the place of an old rollout, one pod must become available. In the place of none, all must."""
    if not run.desired:
        return
    if run.old is not None:
        run.process.say(f"--> Scaling {name_of(run.new)} to 1 before performing acceptance check")
        await run.process.once("first pod", lambda: _scale(run, run.new, 1))
        await run.process.once("acceptance", lambda: _accept(run))
        run.stop_within(1, 99)
    if run.process.recall("size before", run.current(run.new)["spec"]["replicas"]) != run.desired:
        run.process.say(f"--> Scaling {name_of(run.new)} to {run.desired}")
        await _scale(run, run.new, run.desired)
    if run.old is None:
        await _accept(run)


async def _scale(run: Run, rollout: Obj, size: int) -> None:
    if not await run.scale(rollout, size):
        raise RolloutError(f"couldn't scale {label_of(rollout)} to {size}: timed out waiting for the condition")


async def _accept(run: Run) -> None:
    until = run.deadline("accept")
    if not await run.wait(run.new, lambda: run.available() == run.current(run.new)["spec"]["replicas"], until):
        raise RolloutError(
            f"update acceptor rejected {name_of(run.new)}: pods for rc '{label_of(run.new)}' "
            f"took longer than {run.params['timeoutSeconds']} seconds to become available"
        )
