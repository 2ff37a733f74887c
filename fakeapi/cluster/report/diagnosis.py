"""Why a command failed: the likely causes, each with what would mend it, and then the failure report."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from fakeapi.meta.objects import Obj, dig, name_of, namespace_of
from fakeapi.resources.core.event import EVENTS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.rest.interfaces import Registry
from fakeapi.rest.webhook_client import ADDRESS
from fakeapi.server.request_log import Request

from . import assumed
from .failure import ITEMS, WIDTH, failure_report
from .text import plain, wrapped

_MISSING = re.compile(r'(secret|configmap) "([^"]+)" not found$')
_MISSING_KEY = re.compile(r"couldn't find key (\S+) in (Secret|ConfigMap) [^/]+/(\S+)$")
_UNMAPPED = re.compile(r'failed calling webhook "([^"]+)".*fakeapi runs no container.*give the Service (\S+)')
_FORBIDDEN = re.compile(r'User "[^"]+" cannot .*')
_NO_CONSTRAINT = re.compile(r'pods "([^"]*)" is forbidden: unable to validate against any security context constraint')
_CONSTRAINT_FAULT = re.compile(r"provider restricted-v2: (.*?)(?=, provider |\]$|$)")
_BY_A_POD = "If a Job or an operator would make it, give that pod a PodBehavior with `creates`"


class Cause(NamedTuple):
    what: str
    remedy: str


def diagnosis(registry: Registry, requests: Sequence[Request]) -> str:
    causes = likely_causes(registry, requests) or "fakeapi sees no likely cause in the cluster."
    return "\n\n".join(filter(None, (causes, failure_report(registry, requests))))


def likely_causes(registry: Registry, requests: Sequence[Request]) -> str:
    events = [event for row in registry.table(EVENTS).rows.values() if (event := row.obj).get("type") == "Warning"]
    messages = [*(event.get("message", "") for event in events), *(request.message for request in requests)]
    pods = [row.obj for row in registry.table(PODS).rows.values()]
    certain = chain(_missing_objects(registry, events), _failing_pods(pods), _refusals(messages), _unscripted(registry))
    causes = list(dict.fromkeys(certain)) or list(_assumed(registry, pods))
    lines = ["Likely causes"] if causes else []
    for what, remedy in causes[:ITEMS]:
        lines += plain([*wrapped([("  ", "")], what, "", WIDTH), *wrapped([("    ", "")], remedy, "", WIDTH)])
    if len(causes) > ITEMS:
        lines.append(f"  ... and {len(causes) - ITEMS} more")
    return "\n".join(lines)


def _missing_objects(registry: Registry, events: Sequence[Obj]) -> Iterator[Cause]:
    """Events outlast a pod that was rolled back. What has come to exist since is no cause."""
    waiting: dict[tuple[str, str, str, str], str] = {}
    for event in events:
        message, pod = event.get("message", ""), dig(event, "involvedObject", "name", default="")
        if found := _MISSING.search(message):
            waiting.setdefault((found[1], namespace_of(event), found[2], ""), pod)
        elif found := _MISSING_KEY.search(message):
            waiting.setdefault((found[2].lower(), namespace_of(event), found[3], found[1]), pod)
    for (kind, namespace, name, key), pod in waiting.items():
        stored = registry.store.table(f"{kind}s").find((namespace, name))
        if stored is None or (key and key not in stored.get("data", ())):
            subject = f"{f'the key {key} of ' * bool(key)}the {'Secret' if kind == 'secret' else 'ConfigMap'}"
            remedy = f"{_BY_A_POD}, or pass --assume secrets." if kind == "secret" else f"{_BY_A_POD}."
            yield Cause(f"pod/{pod} waits for {subject} {namespace}/{name}, which does not exist.", remedy)


def _statuses(pod: Obj) -> list[Obj]:
    return [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]


def _failing_pods(pods: Sequence[Obj]) -> Iterator[Cause]:
    """Of the pods that fail in the same way, only the first is named."""
    first: dict[Cause, str] = {}
    for pod in pods:
        for cause in _failures(pod):
            first.setdefault(cause, name_of(pod))
    return (Cause(f"pod/{name} {what}", remedy) for (what, remedy), name in first.items())


def _failures(pod: Obj) -> Iterator[Cause]:
    for each in pod["status"].get("conditions", ()):
        if (each["type"], each.get("reason")) == ("PodScheduled", "Unschedulable"):
            why = each.get("message", "").partition(". ")[0].rstrip(".")
            yield Cause(f"cannot be scheduled: {why}.", "Pass --nodes for more nodes, or supply what it asks for.")
    for each in _statuses(pod):
        reason = dig(each, "state", "waiting", "reason")
        ended = dig(each, "lastState" if reason == "CrashLoopBackOff" else "state", "terminated", default={})
        if reason in ("ErrImagePull", "ImagePullBackOff", "InvalidImageName"):
            remedy = "Correct the name." if reason == "InvalidImageName" else "A PodBehavior with that outcome says so."
            yield Cause(f"cannot pull the image {each.get('image')}.", remedy)
        elif ended.get("exitCode") or reason == "CrashLoopBackOff":
            yield Cause(
                f"has a container, {each['name']}, that exited with {ended.get('exitCode')}.",
                "Read its log. To overrule its command, give it a PodBehavior with an `outcome`.",
            )


def _refusals(messages: Sequence[str]) -> Iterator[Cause]:
    for message in dict.fromkeys(messages):
        if found := _UNMAPPED.search(message):
            yield Cause(
                f"The webhook {found[1]} cannot be called, because no program runs behind the Service {found[2]}.",
                f"Pass --assume webhooks, or run the webhook and give the Service the annotation {ADDRESS}.",
            )
        elif found := _NO_CONSTRAINT.search(message):
            faults = "".join(f" {fault}." for fault in _CONSTRAINT_FAULT.findall(message)[:3])
            yield Cause(
                f"No SecurityContextConstraints admits the pods of {found[1].removesuffix('-')}.{faults}",
                "Take those fields out of the pod, or grant its service account one: `oc adm policy add-scc-to-user`.",
            )
        elif found := _FORBIDDEN.search(message):
            yield Cause(f"{found[0]}.", "Bind a role that allows it.")
        elif message.startswith("fakeapi does not simulate"):
            yield Cause(f"{message}.", "Unless that names a way out, keep this test on a real cluster.")


def _unscripted(registry: Registry) -> Iterator[Cause]:
    for pod, command in registry.exec_handlers.not_found:
        yield Cause(
            f"The exec of `{command}` in pod/{pod} ended with 127, as it does for a program that fakeapi lacks.",
            "Give its output in `exec` of a PodBehavior that matches the pod.",
        )


def _assumed(registry: Registry, pods: Sequence[Obj]) -> Iterator[Cause]:
    """Most charts have containers that end without doing their work, so these are named only if nothing else is."""
    for pod in pods:
        reasons = assumed.reasons(registry, pod)
        for each in _statuses(pod):
            if each["name"] in reasons and dig(each, "state", "terminated", "exitCode") == 0:
                why = reasons[each["name"]]
                yield Cause(
                    f"The container {each['name']} of pod/{name_of(pod)} was only assumed to succeed: {why}.",
                    "If the test needs its effects, give it a PodBehavior with `creates`, `logs` or an `outcome`.",
                )
