"""The program in a deployer pod. It never cleans up after a failure: the DeploymentConfig's controller does."""

from functools import partial

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj, labels_of, name_of, namespace_of
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.resources.openshift.apps import rollouts
from fakeapi.runtime.program import Process, Program
from fakeapi.store import indexes

from .history import active_of
from .hooks import run_hook
from .manifests import DEPLOYER_IMAGE
from .recreate import start_new, stop_old
from .rolling import roll
from .run import RolloutError, Run


def is_deployer(pod: Obj) -> bool:
    """With an image or a command of the user's, it is a pod like any other."""
    container = pod["spec"]["containers"][0]
    return (
        container["image"] == DEPLOYER_IMAGE and "command" not in container and rollouts.DEPLOYER_FOR in labels_of(pod)
    )


async def main(process: Process) -> int:
    await process.pause(0.3)
    try:
        await _deploy(await _prepare(process))
    except RolloutError as error:
        process.say(f"error: {error}")
        return 1
    process.say("--> Success")
    return 0


async def _prepare(process: Process) -> Run:
    """Finds the rollout to replace, and scales down any other."""
    namespace, name = namespace_of(process.pod), labels_of(process.pod)[rollouts.DEPLOYER_FOR]
    if (new := process.api.find(REPLICATION_CONTROLLERS, (namespace, name))) is None:
        raise RolloutError(f"couldn't get deployment {name}: {errors.not_found(REPLICATION_CONTROLLERS, name)}")
    config = rollouts.config_of(new)
    strategy = config["spec"]["strategy"]
    if strategy["type"] not in ("Rolling", "Recreate"):
        raise RolloutError(f"unsupported strategy type: {strategy['type']}")
    if (desired := process.recall("replicas", rollouts.number_in(new, rollouts.DESIRED_REPLICAS))) is None:
        raise RolloutError(f"deployment {name} has already run to completion")
    filed = namespace, (rollouts.CONFIG_NAME, name_of(config))
    history = process.api.lookup(REPLICATION_CONTROLLERS, indexes.by_namespaced_label, filed)
    others = [rollout for rollout in history if name_of(rollout) != name]
    run = Run(process, config, strategy[f"{strategy['type'].lower()}Params"], new, active_of(others), desired)
    for rollout in others:
        if rollout is not run.old and rollout["spec"]["replicas"]:
            await run.scale(rollout, 0)
            process.say(f"--> Scaled older deployment {name_of(rollout)} down")
    return run


async def _deploy(run: Run) -> None:
    once = run.process.once
    await once("pre", partial(run_hook, run, "pre"))
    if run.config["spec"]["strategy"]["type"] == "Recreate":
        if run.old is not None:
            await once("stop", partial(stop_old, run, run.old))
        await once("mid", partial(run_hook, run, "mid"))
        await once("start", partial(start_new, run))
    elif run.old is None:
        await once("start", partial(start_new, run))
    else:
        await once("roll", partial(roll, run, run.old))
    await once("post", partial(run_hook, run, "post"))


DEPLOYER = Program(is_deployer, main, "openshift-deploy")
