"""Reads what each kind of webhook sends, and decides whether it calls for a build."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.options import RawRequest
from fakeapi.schema import json

_ANYWAY = "ignoring payload and continuing with build"


class Verdict(NamedTuple):
    builds: bool
    commit: Obj | None = None
    env: Any = None
    docker_options: Any = None
    remark: str = ""
    """Sent as a Status, after the Build if there is one."""


SKIP = Verdict(builds=False)


def generic(request: RawRequest, git: Obj | None) -> Verdict:
    """A payload is optional, and one that cannot be read is no obstacle."""
    if (media_type := _media_type(request)) not in ("application/json", "application/yaml"):
        return Verdict(True, remark=f"invalid Content-Type on payload, {_ANYWAY}")
    if not request.body:
        return Verdict(True)
    try:
        payload = _load(request.body, media_type)
    except ValueError as error:
        return Verdict(True, remark=f"error unmarshalling payload: {error}, {_ANYWAY}")
    verdict = Verdict(True, env=payload.get("env"), docker_options=payload.get("dockerStrategyOptions"))
    if git is None:
        return verdict
    if not isinstance(sent := payload.get("git"), dict):
        return verdict._replace(remark="no git information found in payload, ignoring and continuing with build")
    for pushed in _items(sent.get("refs")) or [sent]:
        if _is_built(dig(pushed, "ref"), git):
            parts = ("commit", "author", "committer", "message")
            return verdict._replace(commit={name: dig(pushed, name) for name in parts})
    if sent.get("refs"):
        return Verdict(False, remark="skipping build. None of the supplied refs matched " + quote(git.get("ref", "")))
    ref = quote(str(sent.get("ref", "")))
    return Verdict(False, remark=f"skipping build. Branch reference from {ref} does not match configuration")


def github(request: RawRequest, git: Obj | None) -> Verdict:
    if _event(request, ("X-GitHub-Event", "X-Gogs-Event"), ("push", "ping")) == "ping":
        return SKIP
    payload = _push(request)
    return Verdict(True, _commit(payload.get("head_commit"))) if _is_built(payload.get("ref"), git) else SKIP


def gitlab(request: RawRequest, git: Obj | None) -> Verdict:
    _event(request, ("X-Gitlab-Event",), ("Push Hook",))
    payload = _push(request)
    if not _is_built(payload.get("ref"), git):
        return SKIP
    if not (commits := _items(payload.get("commits"))):
        return Verdict(True)
    return Verdict(True, _commit(commits[-1]) | {"committer": dig(commits[-1], "author")})


def bitbucket(request: RawRequest, git: Obj | None) -> Verdict:
    """Bitbucket Cloud sends `repo:push`, and Bitbucket Server `repo:refs_changed`."""
    is_cloud = _event(request, ("X-Event-Key",), ("repo:push", "repo:refs_changed")) == "repo:push"
    payload = _push(request)
    changes = _items(dig(payload, "push", "changes") if is_cloud else payload.get("changes"))
    # A push that deletes a branch has no commits.
    if not changes or (is_cloud and not _items(dig(changes[0], "commits"))):
        raise errors.bad_request("Unable to extract valid event from payload")
    change = changes[0]
    if not is_cloud:
        builds = _is_built(dig(change, "ref", "id"), git) and dig(change, "type") != "DELETE"
        return Verdict(True, {"commit": dig(change, "toHash")}) if builds else SKIP
    if not _is_built(dig(change, "new", "name") or dig(change, "old", "name"), git):
        return SKIP
    head = change["commits"][0]
    author = {"name": dig(head, "author", "user", "display_name")}
    commit = {"commit": dig(head, "hash"), "message": dig(head, "message")}
    return Verdict(True, commit | {"author": author, "committer": author})


READERS: dict[str, Callable[[RawRequest, Obj | None], Verdict]] = {
    "generic": generic,
    "github": github,
    "gitlab": gitlab,
    "bitbucket": bitbucket,
}


def _media_type(request: RawRequest) -> str:
    return request.headers.get("Content-Type", "").partition(";")[0].strip().lower()


def _event(request: RawRequest, headers: Sequence[str], known: Sequence[str]) -> str:
    if _media_type(request) != "application/json":
        raise errors.bad_request(f"unsupported Content-Type {request.headers.get('Content-Type', '')}")
    if not (event := next(filter(None, map(request.headers.get, headers)), None)):
        raise errors.bad_request(f"missing {' or '.join(headers)}")
    if event not in known:
        raise errors.bad_request(f"Unknown {' or '.join(headers)} {event}")
    return event


def _load(body: bytes, media_type: str) -> Obj:
    if media_type == "application/yaml":
        from fakeapi.schema import yaml

        payload = yaml.load_first(body, [])
    else:
        payload = json.load(body)
    if not isinstance(payload, dict | None):
        raise ValueError("the payload is not an object")
    return payload or {}


def _push(request: RawRequest) -> Obj:
    try:
        return _load(request.body, "application/json")
    except ValueError as error:
        raise errors.bad_request(str(error)) from None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _commit(sent: Any) -> Obj:
    people = {role: {name: dig(sent, role, name) for name in ("name", "email")} for role in ("author", "committer")}
    return {"commit": dig(sent, "id"), "message": dig(sent, "message"), **people}


def _is_built(pushed: Any, git: Obj | None) -> bool:
    """Whether the pushed ref is the configured one."""

    def branch(ref: Any) -> str:
        return re.sub("^refs/heads/", "", str(ref))

    return branch(pushed) == branch(dig(git, "ref", default="master"))
