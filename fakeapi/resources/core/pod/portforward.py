"""The `portforward` subresource of pods. A port leads to the loopback port that a PodBehavior names for it."""

import re

from fakeapi.helpers.pod_state import is_finished
from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, uid_of
from fakeapi.resources.simulation import matching
from fakeapi.rest.interfaces import Call, Storage, Subresource
from fakeapi.rest.options import RawRequest
from fakeapi.rest.streams import ForwardSession, NotForwarded

from . import streams


def _port(text: str) -> int:
    if not re.fullmatch("[0-9]+", text):
        problem = "invalid syntax"
    elif len(digits := text.lstrip("0") or "0") > 5 or int(digits) > 65535:
        problem = "value out of range"
    else:
        return int(digits)
    raise errors.bad_request(f"cannot convert to []int32: strconv.ParseUint: parsing {quote(text)}: {problem}")


def _local_port(call: Call, pod: Obj, port: int) -> int:
    """A pod's containers share their ports, so the behaviour of any of them may name it."""
    pod = call.table.find(call.key) or pod
    for container in streams.containers_of(pod):
        for entry in matching.answer(matching.behaviors_for(call.registry, pod, container), "ports") or ():
            if entry["containerPort"] == port:
                return int(entry["localPort"])
    raise NotForwarded(
        f"fakeapi: port {port} leads nowhere. Declare it in a PodBehavior that matches this pod: "
        f"`ports: [{{containerPort: {port}, localPort: PORT}}]`, where a server of yours listens on 127.0.0.1:PORT"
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
            local_port=lambda port: _local_port(call, pod, port),
        )


PORT_FORWARD = Subresource(
    "portforward", ("create", "get"), "PodPortForwardOptions", storage=PortForwardREST(), raw=True
)
