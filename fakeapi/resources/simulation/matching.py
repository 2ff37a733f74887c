"""Which PodBehaviors apply to a container. A behaviour here is the `spec` of one."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from fakeapi.helpers.image import repository
from fakeapi.meta.objects import Obj, labels_of, name_of, namespace_of
from fakeapi.rest.interfaces import Registry
from fakeapi.rest.reader import Reader

from .podbehavior import ANSWERS, POD_BEHAVIORS


def newest_first(registry: Reader) -> list[Obj]:
    """All of the cluster's behaviours."""
    rows = sorted(registry.table(POD_BEHAVIORS).rows.values(), key=lambda row: row.born, reverse=True)
    return [row.obj["spec"] for row in rows]


def applies(behavior: Obj, pod: Obj, container: Obj) -> bool:
    """`container` is from the pod's spec. A match without an image or a command takes the main containers alone."""
    match = behavior["match"]
    if "image" in match or "repository" in match or "command" in match:
        image, words = container.get("image", ""), (*container.get("command", ()), *container.get("args", ()))
        takes_container = (
            fnmatchcase(image, match.get("image", "*"))
            and ("repository" not in match or fnmatchcase(repository(image), match["repository"]))
            and ("command" not in match or fnmatchcase(" ".join(words), match["command"]))
        )
    else:
        takes_container = any(main["name"] == container["name"] for main in pod["spec"]["containers"])
    return (
        takes_container
        and fnmatchcase(name_of(pod), match.get("name", "*"))
        and fnmatchcase(namespace_of(pod), match.get("namespace", "*"))
        and match.get("labels", {}).items() <= labels_of(pod).items()
    )


def among(behaviors: Iterable[Obj], pod: Obj, container: Obj) -> list[Obj]:
    return [behavior for behavior in behaviors if applies(behavior, pod, container)]


def behaviors_for(registry: Registry, pod: Obj, container: Obj) -> list[Obj]:
    """Returns the behaviours that apply to a container, newest first."""
    return among(newest_first(registry), pod, container)


def answer(behaviors: Iterable[Obj], name: str) -> Any:
    """Returns one of the `ANSWERS` from the first behaviour that sets it, or None if none does."""
    return next((behavior[name] for behavior in behaviors if name in behavior), None)


def exec_reply(behaviors: Iterable[Obj], command: Iterable[str]) -> Obj | None:
    """Returns the first of the scripted replies that matches a command."""
    line = " ".join(command)
    return next((reply for reply in answer(behaviors, "exec") or () if fnmatchcase(line, reply["command"])), None)


def port(behaviors: Iterable[Obj], number: object) -> Obj | None:
    return next((entry for entry in answer(behaviors, "ports") or () if entry["containerPort"] == number), None)


def steers(behavior: Obj) -> bool:
    """Whether it decides a container's course. One that sets nothing does: it brings back the usual course."""
    told = behavior.keys() - {"match", "keepProbes"}
    return not told or not told.issubset(ANSWERS)
