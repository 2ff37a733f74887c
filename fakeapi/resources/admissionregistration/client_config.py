"""Where a webhook is: the `clientConfig` of admission and conversion webhooks."""

from urllib.parse import urlsplit

from fakeapi.meta import field, names, urls
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

_FORM = "; desired format: https://host[/path]"


def default(config: Obj) -> None:
    if "service" in config:
        config["service"].setdefault("port", 443)


def validate(path: str, config: Obj) -> Errors:
    if ("url" in config) == ("service" in config):
        yield field.required(path, "exactly one of url or service is required")
    elif "url" in config:
        yield from _url(f"{path}.url", config["url"])
    else:
        yield from _service(f"{path}.service", config["service"])


def _url(path: str, url: str) -> Errors:
    if problem := urls.parse_error(url):
        yield field.required(path, f"url must be a valid URL: {problem}{_FORM}")
        return
    try:
        parts = urlsplit(url)
    except ValueError as error:
        yield field.required(path, f"url must be a valid URL: parse {field.quote(url)}: {error}{_FORM}")
        return
    if parts.scheme != "https":
        yield field.invalid(path, parts.scheme, f"'https' is the only allowed URL scheme{_FORM}")
    user, at, host = parts.netloc.rpartition("@")
    if not host:
        yield field.invalid(path, host, f"host must be specified{_FORM}")
    if at:
        yield field.invalid(path, user, "user information is not permitted in the URL")
    if parts.fragment:
        yield field.invalid(path, parts.fragment, "fragments are not permitted in the URL")
    if parts.query:
        yield field.invalid(path, parts.query, "query parameters are not permitted in the URL")


def _service(path: str, service: Obj) -> Errors:
    for name, blamed in (("namespace", "name"), ("name", "namespace")):  # the real server swaps the two
        if not service.get(name):
            yield field.required(f"{path}.{blamed}")
    for problem in names.port_number(port := service.get("port", 443)):
        yield field.invalid(f"{path}.port", port, f"port is not valid: {problem}")
    if (route := service.get("path", "")) in ("", "/"):
        return
    at = f"{path}.path"
    if route == "//":
        yield field.invalid(at, route, "segment[0] may not be empty")
        return
    if not route.startswith("/"):
        yield field.invalid(at, route, "must start with a '/'")
    after_first_byte = route.encode()[1:].decode(errors="replace")
    for index, segment in enumerate(after_first_byte.removesuffix("/").split("/")):
        if not segment:
            yield field.invalid(at, route, f"segment[{index}] may not be empty")
            continue
        for problem in names.dns_subdomain(segment):
            yield field.invalid(at, route, f"segment[{index}]: {problem}")
