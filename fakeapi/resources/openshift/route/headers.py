"""What a Route may do to HTTP headers."""

import re

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

_MAX_ACTIONS, _MAX_NAME, _MAX_VALUE = 20, 255, 16384
_RESERVED = ("strict-transport-security", "proxy", "cookie", "set-cookie")
_TOKEN = r"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
_FLAGS = r"\{[-+]?[QXE](,[-+]?[QXE])*\}"
_BAD_VALUE = (
    "Either header value provided is not in correct format or the converter specified is not allowed. The dynamic "
    "header value  may use HAProxy's %[] syntax and otherwise must be a valid HTTP header value as defined in "
    "https://datatracker.ietf.org/doc/html/rfc7230#section-3.2 Sample fetchers allowed are {}.hdr, ssl_c_der. "
    "Converters allowed are lower, base64."
)


def validate_headers(actions: Obj, *, is_passthrough: bool) -> Errors:
    if is_passthrough and any(actions.values()):
        detail = "only edge and re-encrypt routes are supported for providing customized headers."
        yield field.invalid("spec.tls.termination", "passthrough", detail)
    for direction in ("response", "request"):
        path, headers = f"spec.httpHeaders.actions.{direction}", actions.get(direction) or ()
        if len(headers) > _MAX_ACTIONS:
            yield field.invalid(path, headers, f"{direction} headers list can't exceed {_MAX_ACTIONS} items")
            continue
        for index, header in enumerate(headers):
            if any(earlier["name"] == header["name"] for earlier in headers[:index]):
                yield field.duplicate(f"{path}[{index}].name", header["name"])
            yield from _name(f"{path}[{index}].name", header["name"])
            yield from _action(f"{path}[{index}].action", header["action"], fetcher=direction[:3])


def _name(path: str, name: str) -> Errors:
    if not name:
        yield field.required(path)
    elif len(name) > _MAX_NAME:
        yield field.invalid(path, name, f"name exceeds the maximum length, which is {_MAX_NAME}")
    elif name.lower() in _RESERVED:
        yield field.forbidden(path, f"the following headers may not be modified using this API: {', '.join(_RESERVED)}")
    elif not re.fullmatch(_TOKEN, name):
        yield field.invalid(path, name, "name must be a valid HTTP header name as defined in RFC 2616 section 4.2")


def _action(path: str, action: Obj, fetcher: str) -> Errors:
    if action["type"] not in ("Set", "Delete"):
        yield field.invalid(f"{path}.type", action["type"], 'type must be "Set" or "Delete"')
    if (action["type"] == "Set") != ("set" in action):
        yield field.required(f"{path}.set", "set is required when type is Set, and forbidden otherwise")
    if "set" not in action:
        return
    path, value = f"{path}.set.value", action["set"]["value"]
    sample = rf"%({_FLAGS})?\[({fetcher}\.hdr\([-0-9A-Za-z]+\)|ssl_c_der)(,lower|,base64)*\]"
    if not value:
        yield field.required(path)
    elif len(value) > _MAX_VALUE:
        yield field.invalid(path, value, f"value exceeds the maximum length, which is {_MAX_VALUE}")
    elif re.search(r"[%\x00-\x1f\x7f]", re.sub(f"%%|{sample}", "", value)):
        yield field.invalid(path, value, _BAD_VALUE.format(fetcher))
