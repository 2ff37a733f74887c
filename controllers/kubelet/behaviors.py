"""What each container of a pod will do: as a PodBehavior says, as a program does, or as its command runs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fakeapi.helpers.pod_state import is_sidecar
from fakeapi.meta.objects import Obj
from fakeapi.resources.simulation import matching
from fakeapi.resources.simulation.podbehavior import ENDLESS
from fakeapi.runtime.program import Program

from .images import is_plain

SHELLS = ("sh", "bash", "ash", "dash")
_SLEEP_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_DEFAULT_CODES = {"Succeeded": 0, "Failed": 1, "CrashLoopBackOff": 1, "OOMKilled": 137}


class Script(NamedTuple):
    exit_code: int | None = None
    """None for a container that runs until it is stopped, or until its program ends.

    For one with a `command`, this is what is assumed once the shell meets something unknown.
    """
    command: tuple[str, ...] = ()
    """What the shell follows. `$(VAR)` is not yet expanded."""
    overrules: tuple[str, ...] = ()
    """Which of `outcome`, `exitCode`, `runSeconds`, `stopSeconds` and `logs` a PodBehavior has set."""
    out_of_memory: bool = False
    pullable: bool = True
    pull_error: str = ""
    """Why it is not `pullable`, if a registry has said so."""
    installed: Sequence[Program] = ()
    """The programs that its command can call."""
    gets_ready: bool = True
    runs_program: bool = False
    serves_program: bool = False
    """It is an init container whose work the pod's program does, so nothing about it is assumed."""
    delayable: bool = False
    start_seconds: int = 0
    ready_seconds: int = 0
    run_seconds: float = 0
    stop_seconds: int = 0
    logs: str = ""
    behaviors: Sequence[Obj] = ()
    """All that match the container, newest first."""

    @property
    def is_told_to_exit(self) -> bool:
        return self.exit_code is not None and any(
            name in self.overrules for name in ("outcome", "exitCode", "runSeconds")
        )


SERVES, SUCCEEDS = Script(), Script(exit_code=0)


def scripts_for(pod: Obj, behaviors: Sequence[Obj], program: Program | None) -> dict[str, Script]:
    """By container name. `behaviors` are the specs of all PodBehaviors, newest first."""
    spec = pod["spec"]
    scripts: dict[str, Script] = {}
    for container in spec["containers"]:
        if program is not None and not scripts:
            usual = Script(runs_program=True, delayable=program.delayable)
        else:
            usual = SERVES if spec["restartPolicy"] == "Always" else SUCCEEDS
        scripts[container["name"]] = _script(usual, container, matching.among(behaviors, pod, container))
    for container in spec.get("initContainers", ()):
        told = matching.among(behaviors, pod, container)
        if not is_sidecar(container):
            told = [behavior for behavior in told if not _is_meant_for_main(behavior, pod)]
        usual = SUCCEEDS if program is None else SUCCEEDS._replace(serves_program=True)
        scripts[container["name"]] = _script(SERVES if is_sidecar(container) else usual, container, told)
    for container in spec.get("ephemeralContainers", ()):
        scripts[container["name"]] = _script(SERVES, container, matching.among(behaviors, pod, container))
    return scripts


def _is_meant_for_main(behavior: Obj, pod: Obj) -> bool:
    """An init container that shares the image of a main container is not held up by `Running` or `NeverReady`."""
    mains = pod["spec"]["containers"]
    return behavior.get("outcome") in ENDLESS and any(matching.applies(behavior, pod, main) for main in mains)


def _script(usual: Script, container: Obj, behaviors: Sequence[Obj]) -> Script:
    if not usual.runs_program and (command := _command(container, behaviors, serves=usual is SERVES)):
        usual = usual._replace(command=command)
    if not behaviors:
        return usual
    steering = next(filter(matching.steers, behaviors), None)
    return (usual if steering is None else _as_told(usual, steering))._replace(behaviors=behaviors)


def _command(container: Obj, behaviors: Sequence[Obj], *, serves: bool) -> tuple[str, ...]:
    """Without `command`, the image's entry point gets the `args`, and `test` or `sync` may be its own subcommands."""
    if "command" in container:
        return (*container["command"], *container.get("args", ()))
    if "args" not in container:
        default = matching.answer(behaviors, "defaultCommand") if behaviors else None
        return tuple(default or (("sh",) if container.get("stdin") and is_plain(container["image"]) else ()))
    program = container["args"][0].rpartition("/")[2]
    is_command = program in (*SHELLS, "sleep", "false", "tail") or (program in ("echo", "exit") and not serves)
    return tuple(container["args"]) if is_command or is_plain(container["image"]) else ()


def _as_told(usual: Script, behavior: Obj) -> Script:
    outcome = behavior.get("outcome")
    overrules = tuple(name for name in ("exitCode", "runSeconds", "stopSeconds", "logs") if name in behavior)
    if usual.delayable and outcome in (None, "Succeeded"):
        outcome = "Failed" if behavior.get("exitCode") else None
    if outcome in ENDLESS:
        script = Script(gets_ready=outcome == "Running", overrules=() if behavior.get("keepProbes") else ("outcome",))
    elif outcome in _DEFAULT_CODES:
        code = behavior.get("exitCode", _DEFAULT_CODES[outcome])
        script = Script(code, overrules=("outcome",), out_of_memory=outcome == "OOMKilled")
    else:
        script = usual._replace(pullable=outcome != "ImagePullBackOff", overrules=overrules)
        if not usual.runs_program and ("exitCode" in behavior or "runSeconds" in behavior):
            seconds = 0 if usual.exit_code is None else _plain_sleep(usual.command)
            script = script._replace(exit_code=behavior.get("exitCode", 0), run_seconds=seconds)
    return script._replace(
        start_seconds=behavior.get("startSeconds", 0),
        ready_seconds=behavior.get("readySeconds", 0),
        run_seconds=behavior.get("runSeconds", script.run_seconds),
        stop_seconds=behavior.get("stopSeconds", 0),
        logs=behavior.get("logs", ""),
    )


def _plain_sleep(command: tuple[str, ...]) -> float:
    """A container that only sleeps does so to the end before it exits with a PodBehavior's `exitCode`."""
    match = re.fullmatch(r"(?:\S*sh -\w+ )?(?:\S*/)?sleep ([0-9]{1,12}(?:\.[0-9]*)?)([smhd]?);?\s*", " ".join(command))
    return float(match[1]) * _SLEEP_UNITS[match[2]] if match else 0
