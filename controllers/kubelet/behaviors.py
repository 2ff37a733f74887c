"""What each container of a pod will do: as a PodBehavior says, as a program does, or as its command reads."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from fakeapi.helpers.pod_state import is_sidecar
from fakeapi.meta.objects import Obj
from fakeapi.resources.simulation import matching
from fakeapi.resources.simulation.podbehavior import ENDLESS
from fakeapi.runtime.program import Program

_SHELLS = ("sh", "bash", "ash", "dash")
_SLEEP_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_DEFAULT_CODES = {"Succeeded": 0, "Failed": 1, "CrashLoopBackOff": 1, "OOMKilled": 137}


class Script(NamedTuple):
    exit_code: int | None = None
    """None for a container that runs until it is stopped, or until its program ends."""
    out_of_memory: bool = False
    pullable: bool = True
    gets_ready: bool = True
    runs_program: bool = False
    delayable: bool = False
    start_seconds: int = 0
    ready_seconds: int = 0
    run_seconds: float = 0
    stop_seconds: int = 0
    logs: str = ""


SERVES, SUCCEEDS = Script(), Script(exit_code=0)


def scripts_for(pod: Obj, behaviors: Sequence[Obj], program: Program | None) -> dict[str, Script]:
    """By container name. `behaviors` are the specs of all PodBehaviors, newest first."""
    spec = pod["spec"]
    scripts: dict[str, Script] = {}
    serves = spec["restartPolicy"] == "Always"
    behaviors = [behavior for behavior in behaviors if matching.steers(behavior)]
    for container in spec["containers"]:
        if program is not None and not scripts:
            usual = Script(runs_program=True, delayable=program.delayable)
        else:
            usual = SERVES if serves else read_command(container) or SUCCEEDS
        scripts[container["name"]] = _overruled(usual, matching.among(behaviors, pod, container))
    for container in spec.get("initContainers", ()):
        told = matching.among(behaviors, pod, container)
        if is_sidecar(container):
            usual = SERVES
        else:
            usual = SUCCEEDS if serves else read_command(container) or SUCCEEDS
            told = [behavior for behavior in told if not _is_meant_for_main(behavior, pod)]
        scripts[container["name"]] = _overruled(usual, told)
    for container in spec.get("ephemeralContainers", ()):
        told = matching.among(behaviors, pod, container)
        scripts[container["name"]] = _overruled(read_command(container) or SERVES, told)
    return scripts


def _is_meant_for_main(behavior: Obj, pod: Obj) -> bool:
    """An init container that shares the image of a main container is not held up by `Running` or `NeverReady`."""
    mains = pod["spec"]["containers"]
    return behavior.get("outcome") in ENDLESS and any(matching.applies(behavior, pod, main) for main in mains)


def _overruled(usual: Script, behaviors: Sequence[Obj]) -> Script:
    return _as_told(usual, behaviors[0]) if behaviors else usual


def _as_told(usual: Script, behavior: Obj) -> Script:
    outcome = behavior.get("outcome")
    if usual.delayable and outcome in (None, "Succeeded"):
        outcome = "Failed" if behavior.get("exitCode") else None
    if outcome in ENDLESS:
        script = Script(gets_ready=outcome == "Running")
    elif outcome in _DEFAULT_CODES:
        script = Script(behavior.get("exitCode", _DEFAULT_CODES[outcome]), out_of_memory=outcome == "OOMKilled")
    else:
        script = usual._replace(pullable=outcome != "ImagePullBackOff")
        if not usual.runs_program and ("exitCode" in behavior or "runSeconds" in behavior):
            script = script._replace(exit_code=behavior.get("exitCode", usual.exit_code or 0))
    return script._replace(
        start_seconds=behavior.get("startSeconds", 0),
        ready_seconds=behavior.get("readySeconds", 0),
        run_seconds=behavior.get("runSeconds", script.run_seconds),
        stop_seconds=behavior.get("stopSeconds", 0),
        logs=behavior.get("logs", usual.logs),
    )


def read_command(container: Obj) -> Script | None:
    """What `false`, `exit N`, `sleep N` or `echo TEXT` does, bare or under `sh -c`. None for any other command."""
    words = [*container.get("command", ()), *container.get("args", ())]
    if len(words) == 3 and words[0].rpartition("/")[2] in _SHELLS and re.fullmatch(r"-[eux]*c[eux]*", words[1]):
        words = _simple_command(words[2])
    match [words[0].rpartition("/")[2], *words[1:]] if words else []:
        case ["false"]:
            return Script(exit_code=1)
        case ["exit", code] if re.fullmatch(r"[0-9]{1,9}", code):
            return Script(exit_code=int(code) % 256)
        case ["sleep", "infinity" | "inf"]:
            return SERVES
        case ["sleep", length] if parts := re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]*)?)([smhd]?)", length):
            return Script(exit_code=0, run_seconds=float(parts[1]) * _SLEEP_UNITS[parts[2]])
        case ["echo", *text]:
            return Script(exit_code=0, logs=" ".join(text) + "\n")
    return None


def _simple_command(line: str) -> list[str]:
    """The words of a shell command; none if it has operators or expansions, which only a shell could follow."""
    line = line.strip().removesuffix(";")
    bare = re.sub(r"""'[^']*'|"[^"$`\\]*\"""", "", line)
    return [] if re.search(r"""[;&|<>()$`\\\n'"]""", bare) else shlex.split(line, comments=True)
