"""Declaring webhooks that can match nothing outside a scenario's own namespace."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from conformance.client import Refused
from conformance.harness import Kind, Obj, Recorder
from conformance.harness.kinds import SECRETS
from conformance.harness.webhook import Answer, Webhook, allow

API_VERSION = "admissionregistration.k8s.io/v1"
MUTATING = Kind(API_VERSION, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", namespaced=False)
VALIDATING = Kind(API_VERSION, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", namespaced=False)


def rule(*resources: str, operations: Sequence[str] = ("*",), group: str = "", version: str = "*") -> Obj:
    listed = {"operations": list(operations), "apiGroups": [group], "apiVersions": [version]}
    return listed | {"resources": list(resources), "scope": "Namespaced"}


def own_namespace(api: Recorder) -> Obj:
    return {"matchLabels": {"kubernetes.io/metadata.name": api.namespace}}


def hook(api: Recorder, server: Webhook, name: str = "one", **fields: Any) -> Obj:
    """By default for ConfigMaps."""
    return {
        "name": f"{name}.example.com",
        "clientConfig": server.client_config(f"/{name}"),
        "rules": [rule("configmaps")],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        **fields,
        "namespaceSelector": own_namespace(api) | fields.get("namespaceSelector", {}),
    }


@contextmanager
def serving(api: Recorder, answer: Answer = allow) -> Iterator[Webhook]:
    with Webhook(answer) as server:
        api.alias(server.address, "webhook")
        yield server


@contextmanager
def declared(api: Recorder, kind: Kind, *webhooks: Obj) -> Iterator[None]:
    """In force within the block. A real server takes a moment, so a further webhook is probed until it refuses."""
    name = api.unique(f"hooks{secrets.token_hex(4)}")
    probe = {name: ""}
    with ExitStack() as stack:
        refusing = stack.enter_context(Webhook(lambda request: {"allowed": False}))
        sentinel = hook(api, refusing, "probe", rules=[rule("secrets")], objectSelector={"matchLabels": probe})
        api.quiet.create(kind, kind(name, webhooks=[sentinel, *webhooks]))
        stack.callback(api.quiet.delete, kind, name)

        def is_in_force() -> bool:
            try:
                api.quiet.create(SECRETS, SECRETS("probe", metadata={"labels": probe}), query={"dryRun": "All"})
            except Refused:
                return True
            return False

        api.wait_until(is_in_force, "the webhooks to be in force")
        yield


def note_reviews(api: Recorder, server: Webhook) -> None:
    """A real server repeats a call when it began from a stale cache, so only scenarios without updates count them."""
    for path, review in zip(server.paths, server.reviews, strict=True):
        api.note(f"sent to {path}", review)
    server.paths.clear()
    server.reviews.clear()


def note_last_review(api: Recorder, server: Webhook) -> None:
    api.note("last review", server.reviews[-1:])
    server.paths.clear()
    server.reviews.clear()
