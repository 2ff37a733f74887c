"""The `webhooks` subresource: `POST .../webhooks/<secret>/<type>` starts a build."""

import base64
import hmac

import orjson

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig
from fakeapi.registry import decoding
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.openshift.project.project import OPENSHIFT_API_SERVER
from fakeapi.rest.interfaces import Call, Storage
from fakeapi.rest.options import RawReply, RawRequest

from . import generator
from .model import GROUP, WEBHOOKS
from .payloads import READERS, Verdict

SECRET_KEY = "WebHookSecretKey"
_TYPES = {member: kind for kind, member in WEBHOOKS.items()}


class Webhooks(Storage):
    async def connect(self, call: Call, request: RawRequest) -> RawReply:
        if len(request.path) != 2:
            raise errors.bad_request(f"unexpected hook subpath {'/'.join(request.path)}")
        secret, member = request.path
        if member not in READERS:
            message = f"buildconfighook.{GROUP} {quote(member)} not found"
            raise errors.ApiError(404, "NotFound", message, errors.details(member, GROUP, "buildconfighook"))
        config = call.table.find(call.key)
        if config is None or (hook := _admitting_hook(call, config, member, secret)) is None:
            message = f"the webhook {quote(member)} for {quote(call.name)} did not accept your secret"
            raise errors.ApiError(401, "Unauthorized", message)  # also for a missing BuildConfig, which stays unknown
        verdict, replies = READERS[member](request, config["spec"]["source"].get("git")), []
        if verdict.builds:
            replies.append(
                await generator.instantiate(
                    call._replace(user=OPENSHIFT_API_SERVER), config, _request(call, member, hook, verdict)
                )
            )
        if verdict.remark:
            replies.append(errors.success() | {"message": verdict.remark, "code": 200})
        return RawReply(b"".join(orjson.dumps(reply) + b"\n" for reply in replies), "application/json")


def _admitting_hook(call: Call, config: Obj, member: str, secret: str) -> Obj | None:
    offered = secret.encode(errors="replace")
    for trigger in config["spec"].get("triggers", ()):
        if trigger["type"] == _TYPES[member]:
            hook: Obj = trigger[member]
            stored = call.registry.find(SECRETS, (call.namespace, dig(hook, "secretReference", "name", default="")))
            accepted = hook.get("secret", "").encode(), base64.b64decode(dig(stored, "data", SECRET_KEY, default=""))
            if any(word and hmac.compare_digest(word, offered) for word in accepted):
                return hook
    return None


def _request(call: Call, member: str, hook: Obj, verdict: Verdict) -> Obj:
    """Decoded, so that a payload of the wrong shape is refused before it uses up a build number."""
    revision = verdict.commit and {"type": "Git", "git": verdict.commit}
    cause = {"message": f"{_TYPES[member]} WebHook", f"{member}WebHook": {"revision": revision, "secret": "<secret>"}}
    request = {"metadata": {"name": call.name}, "revision": revision, "triggeredBy": [cause]}
    if hook.get("allowEnv"):
        request |= {"env": verdict.env}
    request |= {"dockerStrategyOptions": verdict.docker_options}
    instantiating = Call(call.registry, "create", call.resource, call.namespace, call.name, "instantiate")
    return decoding.from_body(instantiating, request)
