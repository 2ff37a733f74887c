"""The `exec` subresource of pods. A command is answered by a handler or a PodBehavior, and never run."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj
from fakeapi.resources.simulation import matching
from fakeapi.rest.exec_handlers import ExecRequest, ExecResult, ReadStdin
from fakeapi.rest.interfaces import Call, Storage, Subresource
from fakeapi.rest.options import RawRequest
from fakeapi.rest.streams import ExecSession

from . import streams
from .containerlog import stream_name

_FLAGS = ("stdin", "stdout", "stderr", "tty")


def scripted(replies: Iterable[Obj], command: Sequence[str]) -> ExecResult:
    """The first of a PodBehavior's replies that matches. Without one the command is not found."""
    line = " ".join(command)
    for reply in replies:
        if fnmatchcase(line, reply["command"]):
            return ExecResult(reply.get("stdout", ""), reply.get("stderr", ""), reply.get("exitCode", 0))
    advice = "Add it to `spec.exec` of a PodBehavior that matches this container, or answer it with cluster.on_exec()."
    return ExecResult(stderr=f"fakeapi: the command {quote(line)} is not scripted. {advice}\n", exit_code=127)


def _options(call: Call) -> Obj:
    options: Obj = {name: streams.flag(call.params, name) for name in _FLAGS}
    options["container"] = call.params.get("container")
    sent = {name: value for name, value in options.items() if value}
    command = streams.repeated(call.params, "command") or None
    return {"kind": "PodExecOptions", "apiVersion": "v1", **sent, "command": command}


def _refusal(pod: Obj, container: str, options: Obj) -> tuple[int, str] | None:
    if not (options.get("stdin") or options.get("stdout") or (options.get("stderr") and not options.get("tty"))):
        return 400, "you must specify at least 1 of stdin, stdout, stderr"
    if not streams.is_running(pod, container):
        return 500, f"container not found ({quote(container)})"
    return None


class ExecREST(Storage):
    async def connect(self, call: Call, request: RawRequest) -> ExecSession:
        if request.path:
            raise errors.no_such_resource()
        await call.registry.admission.connect(call, options := _options(call))
        pod = streams.pod_of(call)
        container = streams.chosen_container(pod, options.get("container", ""))
        streams.require_node(call, pod)
        name, command = container["name"], tuple(options.get("command") or ())

        async def run(read_stdin: ReadStdin) -> ExecResult:
            asked = ExecRequest(
                pod=call.name, namespace=call.namespace, container=name, command=list(command), read_stdin=read_stdin
            )
            if (result := await call.registry.exec_handlers.answer(asked)) is not None:
                return result
            behaviors = matching.behaviors_for(call.registry, pod, container)
            return scripted(matching.answer(behaviors, "exec") or (), command)

        def is_same_run(now: Obj) -> bool:
            return streams.is_running(now, name) and stream_name(now, name) == stream_name(pod, name)

        return ExecSession(
            refusal=_refusal(pod, name, options),
            ended=lambda: streams.until_over(call, pod, is_same_run),
            command=command,
            run=run,
            **{flag: bool(options.get(flag)) for flag in _FLAGS},
        )


EXEC = Subresource("exec", ("create", "get"), "PodExecOptions", storage=ExecREST(), raw=True)
