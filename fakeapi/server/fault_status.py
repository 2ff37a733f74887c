"""The Status that a real server would send with the code of a Fault."""

from fakeapi.meta import errors, field
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.simulation.fault import Asked

from .responses import PlainError


def timed_out() -> ApiError:
    """Returns the error for a request that outlasts its own `timeout`."""
    message = "Timeout: request did not complete within requested timeout - context deadline exceeded"
    return ApiError(504, "Timeout", message, {})


def expired_watch(version: int) -> ApiError:
    return errors.expired(f"too old resource version: {version} ({version + 1})")


def with_status(code: int, asked: Asked, message: str) -> ApiError:
    """`message` replaces the usual one, and is also the cause where there is one: kubectl prints that."""
    error = _usual(code, asked, message)
    return type(error)(code, error.reason, message or error.message, error.details)


def _usual(code: int, asked: Asked, cause: str) -> ApiError:
    resource, name, creates = asked.resource, asked.name, asked.verb == "create" and not asked.subresource
    match code:
        case 401:
            return ApiError(401, "Unauthorized", "Unauthorized")
        case 403:
            return errors.forbidden(resource, "" if creates else name, _cannot(asked))
        case 404 if creates and asked.namespace:
            return errors.not_found(NAMESPACES, asked.namespace)
        case 404:
            return errors.not_found(resource, name) if name and not creates else errors.no_such_resource()
        case 409:
            return errors.already_exists(resource, name) if creates else errors.conflict(resource, name)
        case 410:
            return errors.expired("The resourceVersion for the provided list is too old.")
        case 422:
            problem = field.forbidden("spec", cause or "refused by a Fault")
            return errors.invalid(resource.group, resource.kind, name, [problem])
        case 429:
            return PlainError(
                429, "TooManyRequests", "Too many requests, please try again later.", {"retryAfterSeconds": 1}
            )
        case 500:
            return errors.failure(cause or "etcdserver: request timed out")
        case 503:
            return ApiError(503, "ServiceUnavailable", "the server is currently unable to handle the request")
    return ApiError(504, "Timeout", "Timeout: request did not complete within the allotted timeout", {})


def _cannot(asked: Asked) -> str:
    what = "/".join(filter(None, (asked.resource.plural, asked.subresource)))
    where = f"in the namespace {quote(asked.namespace)}" if asked.namespace else "at the cluster scope"
    group = quote(asked.resource.group)
    return f"User {quote(asked.user)} cannot {asked.verb} resource {quote(what)} in API group {group} {where}"
