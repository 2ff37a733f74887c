"""`format.dns1123Label().validate(name)` and the like. Upstream: k8s.io/apiserver/pkg/cel/library/format.go."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from fakeapi.meta import names

from ... import formats
from .. import types
from ..functions import declare
from ..values import NONE, Optional
from .network import why_no_uri

_Check = Callable[[str], Sequence[str]]


@dataclass(frozen=True)
class Format:
    TYPE: ClassVar = types.opaque("format", "kubernetes.NamedFormat").name
    check: _Check


def _prefix(check: _Check) -> _Check:
    """A prefix may end with a dash, since more will follow."""
    return lambda text: check(re.sub(r"(?s).-\Z", "a", text))


def _of_schemas(name: str, complaint: str) -> _Check:
    check = formats.check_of(name)
    assert check is not None
    return lambda text: [] if check(text) else [complaint]


_NAMES = {
    "dns1123Label": names.dns_label,
    "dns1123Subdomain": names.dns_subdomain,
    "dns1035Label": names.dns_1035_label,
}
_CHECKS: dict[str, _Check] = {
    **_NAMES,
    **{f"{name}Prefix": _prefix(check) for name, check in _NAMES.items()},
    "qualifiedName": names.qualified_name,
    "labelValue": names.label_value,
    "uri": lambda text: [why] if (why := why_no_uri(text)) else [],
    "uuid": _of_schemas("uuid", "does not match the UUID format"),
    "byte": _of_schemas("byte", "invalid base64"),
    "date": _of_schemas("date", "invalid date"),
    "datetime": _of_schemas("datetime", "invalid datetime"),
}
OVERLOADS = declare(
    {
        **{f"format format.{name}": partial(Format, check) for name, check in _CHECKS.items()},
        "optional<format> format.named string": lambda name: (
            Optional(Format(_CHECKS[name])) if name in _CHECKS else NONE
        ),
        "optional<list<string>> .validate format string": lambda form, text: (
            Optional(list(problems)) if (problems := form.check(text)) else NONE
        ),
    }
)
