"""The `portforward` subresource of pods. A port leads where a PodBehavior says."""

import re
from functools import partial

from fakeapi.helpers.pod_state import is_finished
from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, uid_of
from fakeapi.resources.simulation import http, matching
from fakeapi.rest.interfaces import Call, Registry, Storage, Subresource
from fakeapi.rest.options import RawRequest
from fakeapi.rest.streams import ForwardSession, NotForwarded, Responder

from . import streams


def _port(text: str) -> int:
    if not re.fullmatch("[0-9]+", text):
        problem = "invalid syntax"
    elif len(digits := text.lstrip("0") or "0") > 5 or int(digits) > 65535:
        problem = "value out of range"
    else:
        return int(digits)
    raise errors.bad_request(f"cannot convert to []int32: strconv.ParseUint: parsing {quote(text)}: {problem}")


def target_of(registry: Registry, pod: Obj, port: int) -> int | Responder:
    """A pod's containers share their ports, so the behaviour of any of them may name it. Raises NotForwarded."""
    kubelet = registry.exec_handlers.kubelet
    for container in streams.containers_of(pod):
        if (entry := matching.port(matching.behaviors_for(registry, pod, container), port)) is not None:
            read_file = partial(kubelet.read_file, pod, container["name"]) if kubelet else lambda path: None
            return int(entry["localPort"]) if "localPort" in entry else partial(http.answer, entry, read_file=read_file)
    raise NotForwarded(
        f"fakeapi: port {port} leads nowhere. Declare it in a PodBehavior that matches this pod: "
        f"`ports: [{{containerPort: {port}, localPort: PORT}}]`, where a server of yours listens on 127.0.0.1:PORT, "
        "or with `http` or `directory` in the place of `localPort`"
    )


class PortForwardREST(Storage):
    async def connect(self, call: Call, request: RawRequest) -> ForwardSession:
        if request.path:
            raise errors.no_such_resource()
        options: Obj = {"kind": "PodPortForwardOptions", "apiVersion": "v1"}
        if ports := [_port(text) for each in streams.repeated(call.params, "ports") for text in each.split(",")]:
            options["ports"] = ports
        await call.registry.admission.connect(call, options)
        pod = streams.pod_of(call)
        streams.require_node(call, pod)
        return ForwardSession(
            refusal=(500, f"pod not found ({quote(f'{call.name}_{call.namespace}')})") if is_finished(pod) else None,
            ended=lambda: streams.until_over(call, pod, lambda now: not is_finished(now)),
            ports=tuple(options.get("ports") or ()),
            pod_id=uid_of(pod),
            target=lambda port: target_of(call.registry, call.table.find(call.key) or pod, port),
        )


PORT_FORWARD = Subresource(
    "portforward", ("create", "get"), "PodPortForwardOptions", storage=PortForwardREST(), raw=True
)
