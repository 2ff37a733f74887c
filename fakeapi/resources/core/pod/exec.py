"""The `exec` and `attach` subresources of pods. A handler, a PodBehavior or the simulated shell answers a command."""

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, copy
from fakeapi.resources.simulation import matching
from fakeapi.rest.exec_handlers import STDERR, STDOUT, ExecRequest, ExecResult, Stdio
from fakeapi.rest.interfaces import Call, Storage, Subresource
from fakeapi.rest.options import RawRequest
from fakeapi.rest.streams import ExecSession

from . import streams
from .containerlog import stream_name

_FLAGS = ("stdin", "stdout", "stderr", "tty")
_NO_KUBELET = "Add it to `spec.exec` of a PodBehavior that matches this container, or answer it with cluster.on_exec()."


async def _scripted(call: Call, pod: Obj, container: Obj, command: tuple[str, ...], stdio: Stdio) -> ExecResult | None:
    handlers, name = call.registry.exec_handlers, container["name"]
    if handlers:
        asked = ExecRequest(
            pod=call.name,
            namespace=call.namespace,
            container=name,
            command=list(command),
            read_stdin=stdio.read_all,
            pod_object=copy(pod),
            env=handlers.kubelet.environment(pod, name) if handlers.kubelet else {},
        )
        if (result := await handlers.answer(asked)) is not None:
            return result
    reply = matching.exec_reply(matching.behaviors_for(call.registry, pod, container), command)
    return (
        None
        if reply is None
        else ExecResult(reply.get("stdout", ""), reply.get("stderr", ""), reply.get("exitCode", 0))
    )


async def _run(call: Call, pod: Obj, container: Obj, command: tuple[str, ...] | None, stdio: Stdio) -> int:
    if command is None or (result := await _scripted(call, pod, container, command, stdio)) is None:
        handlers = call.registry.exec_handlers
        code = await handlers.kubelet.connect(pod, container["name"], command, stdio) if handlers.kubelet else None
        if command and code in (None, 127):
            handlers.not_found.append((call.name, " ".join(command)[:200]))
        if code is not None:
            return code
        if command is None:
            return 0
        result = ExecResult(
            "", f"fakeapi: the command {quote(' '.join(command))} is not scripted. {_NO_KUBELET}\n", 127
        )
    stdio.is_scripted = True
    for channel, output in ((STDOUT, result.stdout), (STDERR, result.stderr)):
        await stdio.write(channel, output.encode(errors="replace") if isinstance(output, str) else output)
    return result.exit_code


def _options(call: Call) -> Obj:
    options: Obj = {name: streams.flag(call.params, name) for name in _FLAGS}
    options["container"] = call.params.get("container")
    sent = {name: value for name, value in options.items() if value}
    if call.subresource == "attach":
        return {"kind": "PodAttachOptions", "apiVersion": "v1", **sent}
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
        name, command = container["name"], tuple(options["command"] or ()) if "command" in options else None

        def is_same_run(now: Obj) -> bool:
            return streams.is_running(now, name) and stream_name(now, name) == stream_name(pod, name)

        return ExecSession(
            refusal=_refusal(pod, name, options),
            ended=lambda: streams.until_over(call, pod, is_same_run),
            command=command,
            run=lambda stdio: _run(call, pod, container, command, stdio),
            **{flag: bool(options.get(flag)) for flag in _FLAGS},
        )


EXEC = Subresource("exec", ("create", "get"), "PodExecOptions", storage=ExecREST(), raw=True)
ATTACH = Subresource("attach", ("create", "get"), "PodAttachOptions", storage=ExecREST(), raw=True)
