"""The program in a deployer pod. It never cleans up after a failure: the DeploymentConfig's controller does."""

import getopt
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
from .run import Reached, RolloutError, Run


def is_deployer(pod: Obj) -> bool:
    """With an image or a command of the user's, it is a pod like any other."""
    container = pod["spec"]["containers"][0]
    return (
        container["image"] == DEPLOYER_IMAGE and "command" not in container and rollouts.DEPLOYER_FOR in labels_of(pod)
    )


def has_command(pod: Obj) -> bool:
    """A custom deployer's script can call `openshift-deploy`. An image of the user's is taken to have it too."""
    return rollouts.DEPLOYER_FOR in labels_of(pod) and pod["spec"]["containers"][0]["name"] == "deployment"


async def main(process: Process) -> int:
    await process.pause(0.3)
    try:
        await _deploy(await _prepare(process))
    except Reached as reached:
        process.say(f"--> {reached}")
        return 0
    except RolloutError as error:
        process.say(f"error: {error}")
        return 1
    process.say("--> Success")
    return 0


def _flags(process: Process) -> dict[str, str]:
    try:
        given, operands = getopt.gnu_getopt(list(process.arguments), "", ["until=", "deployment=", "namespace="])
    except getopt.GetoptError as error:
        raise RolloutError(f"fakeapi does not simulate this call of openshift-deploy: {error}") from None
    if operands:
        raise RolloutError(f"fakeapi does not simulate `openshift-deploy {operands[0]}`")
    return dict(given)


async def _prepare(process: Process) -> Run:
    """Finds the rollout to replace, and scales down any other."""
    flags, namespace = _flags(process), namespace_of(process.pod)
    if flags.get("--namespace", namespace) != namespace:
        raise RolloutError("fakeapi does not simulate a rollout from another namespace")
    name = flags.get("--deployment", labels_of(process.pod)[rollouts.DEPLOYER_FOR])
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
    params = strategy[f"{strategy['type'].lower()}Params"]
    run = Run(process, config, params, new, active_of(others), desired, flags.get("--until", ""))
    for rollout in others:
        if rollout is not run.old and rollout["spec"]["replicas"]:
            await run.scale(rollout, 0)
            process.say(f"--> Scaled older deployment {name_of(rollout)} down")
    return run


async def _deploy(run: Run) -> None:
    once = run.process.once
    run.stop_at("start", "Ready to start deployment")
    await once("pre", partial(run_hook, run, "pre"))
    run.stop_at("pre", "pre hook succeeded")
    if run.config["spec"]["strategy"]["type"] == "Rolling" and run.old is not None:
        run.stop_at("0%", "Reached 0% (before rollout)")
        await once("roll", partial(roll, run, run.old))
    else:
        if run.old is not None:
            await once("stop", partial(stop_old, run, run.old))
        run.stop_at("0%", "Reached 0% (no running pods)")
        await once("mid", partial(run_hook, run, "mid"))
        run.stop_at("mid", "mid hook succeeded")
        await once("start", partial(start_new, run))
        run.stop_within(1 if run.old is None else 100, 100)
    await once("post", partial(run_hook, run, "post"))


DEPLOYER = Program(is_deployer, main, "openshift-deploy", installed_in=has_command)
