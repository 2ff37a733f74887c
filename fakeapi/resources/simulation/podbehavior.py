"""PodBehavior: says how the simulated kubelet treats the containers that it matches."""

from collections.abc import Iterable

from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy
from fakeapi.schema.model import Schema

from .schemas import closed, closed_kind

ENDLESS = ("Running", "NeverReady")
FAILING = ("CrashLoopBackOff", "OOMKilled", "Failed")
OUTCOMES = (*ENDLESS, "ImagePullBackOff", *FAILING, "Succeeded")
DELAYS = ("startSeconds", "readySeconds", "runSeconds", "stopSeconds")
ANSWERS = ("usage", "exec", "ports", "files", "defaultCommand", "failingProbes", "creates")
"""Each of these comes from the newest match that sets it, and hides no older match's outcome."""
PROBES = ("startup", "liveness", "readiness")
_MOST_USAGE = "1Pi"
_PORT_TARGETS = ("localPort", "http", "directory")

_MATCH = closed(
    "PodMatch",
    "spec.match.",
    {**dict.fromkeys(("image", "repository", "name", "namespace", "command"), "string"), "labels": "{}string"},
    optional=("command",),
)
_USAGE = closed("Usage", "spec.usage.", {"cpu": "quantity", "memory": "quantity"})
_EXEC = closed(
    "ExecReply", "spec.exec[].", {"command": "string", "stdout": "string", "stderr": "string", "exitCode": "int32"}
)
_HTTP = closed(
    "HTTPReply",
    "spec.ports[].http[].",
    {"path": "string", "method": "string", "status": "int32", "contentType": "string", "body": "string"},
)
_PORT = closed(
    "ForwardedPort",
    "spec.ports[].",
    {
        "containerPort": "int32",
        "localPort": "int32",
        "http": Schema("list", item=_HTTP, atomic=True),
        "directory": "string",
    },
)
_SPEC = closed(
    "PodBehaviorSpec",
    "spec.",
    {
        "match": _MATCH,
        "outcome": "string",
        **dict.fromkeys(DELAYS, "int32"),
        "exitCode": "int32",
        "logs": "string",
        "usage": _USAGE,
        "exec": Schema("list", item=_EXEC, atomic=True),
        "ports": Schema("list", item=_PORT, atomic=True),
        "files": "{}string",
        "defaultCommand": "[]string",
        "failingProbes": "[]string",
        "keepProbes": "bool",
        "creates": "[]any",
    },
    optional=("usage",),
)


def _exit_code(code: int) -> list[str]:
    return [] if 0 <= code <= 255 else ["must be between 0 and 255, inclusive"]


def _validate_answers(spec: Obj) -> Errors:
    for name, amount in spec.get("usage", {}).items():
        if not 0 <= quantity.parse(amount) <= quantity.parse(_MOST_USAGE):
            yield field.invalid(f"spec.usage.{name}", amount, f"must be between 0 and {_MOST_USAGE}, inclusive")
    for index, reply in enumerate(spec.get("exec", ())):
        if "command" not in reply:
            yield field.required(f"spec.exec[{index}].command", 'a glob; "*" matches every command')
        yield from checks.follows(_exit_code, f"spec.exec[{index}].exitCode", reply.get("exitCode", 0))
    seen = set()
    for index, port in enumerate(spec.get("ports", ())):
        yield from _validate_port(f"spec.ports[{index}]", port)
        if (number := port.get("containerPort")) and number in seen:
            yield field.duplicate(f"spec.ports[{index}].containerPort", number)
        seen.add(number)
    for path in spec.get("files", ()):
        if not path.startswith("/") or path.endswith("/"):
            yield field.invalid("spec.files", path, "must be the absolute path of a file")
    for index, probe in enumerate(spec.get("failingProbes", ())):
        yield from checks.one_of(f"spec.failingProbes[{index}]", probe, PROBES)
    for index, obj in enumerate(spec.get("creates", ())):
        for parts in (("apiVersion",), ("kind",), ("metadata", "name")):
            value = obj
            for part in parts:
                value = value.get(part) if isinstance(value, dict) else None
            if not value or not isinstance(value, str):
                yield field.required(f"spec.creates[{index}].{'.'.join(parts)}")


def _validate_port(path: str, port: Obj) -> Errors:
    if "containerPort" not in port:
        yield field.required(f"{path}.containerPort")
    for name in ("containerPort", "localPort"):
        if name in port:
            yield from checks.follows(names.port_number, f"{path}.{name}", port[name])
    if not port.keys() & _PORT_TARGETS:
        yield field.required(f"{path}.localPort", "unless `http` or `directory` is set")
    elif "localPort" in port and port.keys() & {"http", "directory"}:
        yield field.forbidden(f"{path}.localPort", "may not be set together with `http` or `directory`")
    if not port.get("directory", "/").startswith("/"):
        yield field.invalid(f"{path}.directory", port["directory"], "must be an absolute path")
    for index, reply in enumerate(port.get("http", ())):
        if not 200 <= reply.get("status", 200) <= 599:
            yield field.invalid(f"{path}.http[{index}].status", reply["status"], "must be between 200 and 599")
        if not (kind := reply.get("contentType", "")).isprintable() or not kind.isascii():
            yield field.invalid(f"{path}.http[{index}].contentType", kind, "must be printable ASCII")


class PodBehaviorStrategy(Strategy):
    counts_generations = True

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        outcome, code = spec.get("outcome"), spec.get("exitCode")
        yield from checks.labels("spec.match.labels", spec["match"].get("labels", {}))
        if outcome is not None:
            yield from checks.one_of("spec.outcome", outcome, OUTCOMES)
        for name in DELAYS:
            yield from checks.non_negative(f"spec.{name}", spec.get(name))
        if problems := checks.follows(_exit_code, "spec.exitCode", code or 0):
            yield from problems
        elif code and outcome == "Succeeded":
            yield field.invalid("spec.exitCode", code, "must be 0 when `outcome` is Succeeded")
        elif code == 0 and outcome in FAILING:
            yield field.invalid("spec.exitCode", code, f"must not be 0 when `outcome` is {outcome}")
        yield from _validate_answers(spec)

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        spec = new["spec"]
        idle = ("runSeconds", "exitCode") if spec.get("outcome") in ENDLESS else ()
        return [f"spec.{name}: has no effect when `outcome` is {spec['outcome']}" for name in idle if name in spec]


def _pairs(values: Obj) -> str:
    return ",".join(f"{key}={value}" for key, value in values.items())


def _match(behavior: Obj, now: float) -> str:
    match = dict(behavior["spec"]["match"])
    labels = match.pop("labels", {})
    return _pairs(match | {f"labels.{key}": value for key, value in labels.items()}) or "<all>"


def _settings(behavior: Obj, now: float) -> str:
    spec = behavior["spec"]
    numbers = {name: spec[name] for name in (*DELAYS, "exitCode") if name in spec}
    counts = {name: len(spec[name]) for name in ANSWERS if name != "usage" and name in spec}
    return _pairs(numbers | spec.get("usage", {}) | counts) or "<none>"


POD_BEHAVIORS = Resource(
    api_version="fakeapi.test/v1",
    kind="PodBehavior",
    plural="podbehaviors",
    namespaced=False,
    strategy=PodBehaviorStrategy(),
    own_schema=closed_kind("PodBehavior", spec=_SPEC),
    columns=(
        NAME,
        Column("Match", _match),
        Column("Outcome", lambda behavior, now: behavior["spec"].get("outcome", "<default>")),
        Column("Settings", _settings),
        AGE,
    ),
)
