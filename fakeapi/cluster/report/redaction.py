"""Keeps secrets out of a report, wherever they have been copied to."""

import base64
import re
from collections.abc import Iterable

import orjson

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Registry

from .fields import HIDDEN

_SHORTEST, _LONGEST = 6, 4096
"""A shorter value would match by accident, and a longer one is matched by its start."""
_CREDENTIALS = (
    r"eyJ[\w-]+\.[\w-]+\.[\w-]*",
    r"sha256~[\w-]{20,}",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?",
)


class Redactor:
    """Hides tokens, private keys, and the values of all the Secrets that the cluster has or remembers."""

    def __init__(self, registry: Registry, tokens: Iterable[str]) -> None:
        table = registry.store.table("secrets")
        rows = [*table.rows.values(), *(change.old for change in table.since(table.oldest) if change.old)]
        values = {*tokens, *(form for row in rows for form in _forms(row.obj))}
        known = sorted((value[:_LONGEST] for value in values if len(value) >= _SHORTEST), key=len, reverse=True)
        self._pattern = re.compile("|".join([*_CREDENTIALS, *map(re.escape, known)]))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(f"{HIDDEN}>", text)


def _forms(secret: Obj) -> Iterable[str]:
    """Yields each value as it is stored, as text, and as that text stands within JSON."""
    for encoded in secret.get("data", {}).values():
        text = base64.b64decode(encoded).decode(errors="replace").strip()
        yield from (encoded, text, orjson.dumps(text).decode()[1:-1])
