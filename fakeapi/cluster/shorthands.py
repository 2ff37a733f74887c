"""Turns the keywords of `pod_behavior()` and `fault()` into the `spec` of their objects."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Required, TypedDict

from fakeapi.meta.objects import Obj, copy
from fakeapi.resources.simulation.fault import FAULTS
from fakeapi.resources.simulation.podbehavior import POD_BEHAVIORS
from fakeapi.rest.interfaces import Resource

Outcome = Literal["Running", "NeverReady", "ImagePullBackOff", "CrashLoopBackOff", "OOMKilled", "Failed", "Succeeded"]


class ExecReply(TypedDict, total=False):
    command: Required[str]
    stdout: str
    stderr: str
    exit_code: int


class Usage(TypedDict, total=False):
    cpu: str | float
    memory: str | int


class PodBehaviorKeywords(TypedDict, total=False):
    image: str | None
    repository: str | None
    name: str | None
    namespace: str | None
    labels: Mapping[str, str] | None
    command: str | None
    outcome: Outcome | None
    start_seconds: int | None
    ready_seconds: int | None
    run_seconds: int | None
    stop_seconds: int | None
    exit_code: int | None
    logs: str | None
    exec: Sequence[ExecReply] | None
    ports: Mapping[int, int | Mapping[str, Any]] | None
    usage: Usage | None
    files: Mapping[str, str] | None
    default_command: Sequence[str] | None
    failing_probes: Sequence[Literal["startup", "liveness", "readiness"]] | None
    keep_probes: bool | None
    creates: Sequence[Mapping[str, Any]] | None


class FaultKeywords(TypedDict, total=False):
    verbs: str | Sequence[str] | None
    resources: str | Sequence[str] | None
    namespace: str | None
    name: str | None
    user: str | None
    user_agent: str | None
    times: int | None
    probability: float | None
    status: int | None
    message: str | None
    delay_seconds: float | None
    disconnect: Literal["Before", "After"] | None
    watch: Literal["Close", "Expire", "Withhold", "Lag"] | None
    list: Literal["Stale"] | None


def check_keywords(what: str, given: Collection[str], valid: Collection[str]) -> None:
    for keyword in given:
        if keyword not in valid:
            import difflib  # only a refusal needs it

            close = difflib.get_close_matches(str(keyword), valid, n=1)
            hint = f" (did you mean {close[0]!r}?)" if close else ""
            raise TypeError(f"{what} has no keyword {keyword!r}{hint}; there are: {', '.join(valid)}")


def _camel(keyword: str) -> str:
    first, *rest = keyword.split("_")
    return first + "".join(map(str.title, rest))


def _names(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _mapping(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else value


def _replies(value: Any) -> list[Obj]:
    if not isinstance(value, list | tuple) or not all(isinstance(reply, Mapping) for reply in value):
        raise TypeError(f"exec must be a list such as [{{'command': 'ls *', 'stdout': 'a'}}], not {value!r}")
    for reply in value:
        check_keywords("an entry of exec", reply, ExecReply.__annotations__)
    return [{_camel(key): part for key, part in reply.items()} for reply in value]


def _ports(value: Any) -> list[Obj]:
    if not isinstance(value, Mapping):
        raise TypeError(f"ports must map container ports to local ones, such as {{5432: 15432}}, not {value!r}")
    return [
        {"containerPort": inner, **(target if isinstance(target, Mapping) else {"localPort": target})}
        for inner, target in value.items()
    ]


class Shorthand(NamedTuple):
    method: str
    resource: Resource
    keywords: Collection[str]
    matching: Collection[str]
    """The keywords that go under `spec.match`."""
    converters: Mapping[str, Callable[[Any], Any]]

    def changed(self, spec: Obj, given: Mapping[str, Any]) -> Obj:
        """`spec` with each given field replaced, or removed for None. The API judges the values."""
        check_keywords(f"{self.method}()", given, self.keywords)
        result = spec | {"match": dict(spec.get("match", {}))}
        for keyword, value in given.items():
            place = result["match"] if keyword in self.matching else result
            if value is None:
                place.pop(_camel(keyword), None)
                continue
            converted = self.converters[keyword](value) if keyword in self.converters else value
            try:
                place[_camel(keyword)] = copy(converted)
            except TypeError:
                raise TypeError(f"{keyword} must be plain data, as in a manifest, not {value!r}") from None
        return result


POD_BEHAVIOR = Shorthand(
    "pod_behavior",
    POD_BEHAVIORS,
    PodBehaviorKeywords.__annotations__,
    ("image", "repository", "name", "namespace", "labels", "command"),
    {"labels": _mapping, "exec": _replies, "ports": _ports, "files": _mapping},
)
FAULT = Shorthand(
    "fault",
    FAULTS,
    FaultKeywords.__annotations__,
    ("verbs", "resources", "namespace", "name", "user", "user_agent"),
    {"verbs": _names, "resources": _names},
)
