"""The roles and bindings of a new cluster. `conformance/catalog/roles.py` derives the data from a real one."""

from functools import cache
from pathlib import Path

import orjson

from fakeapi.meta.objects import Obj
from fakeapi.meta.settings import Settings

from ..install import Bootstrap
from .rules import API_VERSION, GROUP


@cache
def _kubernetes_defaults() -> list[Obj]:
    data = orjson.loads(Path(__file__).with_suffix(".json").read_bytes())
    return [
        {"kind": obj["kind"], "apiVersion": API_VERSION}
        | obj
        | {"metadata": obj["metadata"] | data["metadata"][shared]}
        for shared, obj in data["objects"]
    ]


def _build_webhooks(settings: Settings) -> list[Obj]:
    """Anyone may call a build's webhook: the secret in its URL is what admits them."""
    rule = {"verbs": ["create"], "apiGroups": ["build.openshift.io"], "resources": ["buildconfigs/webhooks"]}
    role = {"kind": "ClusterRole", "apiVersion": API_VERSION, "metadata": {"name": "system:webhook"}, "rules": [rule]}
    binding = {
        "kind": "ClusterRoleBinding",
        "apiVersion": API_VERSION,
        "metadata": {"name": "system:webhooks"},
        "subjects": [
            {"kind": "Group", "apiGroup": GROUP, "name": name}
            for name in ("system:authenticated", "system:unauthenticated")
        ],
        "roleRef": {"apiGroup": GROUP, "kind": "ClusterRole", "name": "system:webhook"},
    }
    return [role, binding] if settings.openshift else []


DEFAULT_POLICY = Bootstrap(5, lambda settings: _kubernetes_defaults(), ready_made=True)
BUILD_WEBHOOKS = Bootstrap(5, _build_webhooks, ready_made=True)
