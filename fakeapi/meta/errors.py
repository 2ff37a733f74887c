"""Refusals, which reach a client as a `Status`. Upstream: k8s.io/apimachinery/pkg/api/errors."""

from collections.abc import Iterable
from typing import Protocol

from . import field
from .field import FieldError, quote
from .objects import Obj

MODIFIED = "the object has been modified; please apply your changes to the latest version and try again"
_MAX_PROBLEM_CHARACTERS = 2**20


class Named(Protocol):
    """The part of a resource that messages name."""

    @property
    def group(self) -> str: ...
    @property
    def plural(self) -> str: ...


class ApiError(Exception):
    """The API refused a request. `code` is the HTTP status, and `reason` its name, such as `NotFound`."""

    def __init__(self, code: int, reason: str, message: str, details: Obj | None = None) -> None:
        super().__init__(code, reason, message, details)
        self.code, self.reason, self.message, self.details = code, reason, message, details

    def __str__(self) -> str:
        return self.message

    @property
    def status(self) -> Obj:
        status: Obj = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure"}
        parts = {"message": self.message or None, "reason": self.reason or None, "details": self.details}
        return status | {name: part for name, part in parts.items() if part is not None} | {"code": self.code}


def qualified(name: str, group: str) -> str:
    return f"{name}.{group}" if group else name


def details(name: str, group: str, kind: str) -> Obj:
    return {key: value for key, value in (("name", name), ("group", group), ("kind", kind)) if value}


def success(about: Obj | None = None) -> Obj:
    status: Obj = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success"}
    return status | {"details": about} if about else status


def _about(code: int, reason: str, message: str, resource: Named, name: str) -> ApiError:
    return ApiError(code, reason, message, details(name, resource.group, resource.plural))


def _subject(resource: Named, name: str) -> str:
    return f"{qualified(resource.plural, resource.group)} {quote(name)}"


def bad_request(message: str) -> ApiError:
    return ApiError(400, "BadRequest", message)


def forbidden(resource: Named, name: str, why: str) -> ApiError:
    subject = _subject(resource, name) if name else qualified(resource.plural, resource.group)
    return _about(403, "Forbidden", f"{subject} is forbidden: {why}", resource, name)


def not_found(resource: Named, name: str) -> ApiError:
    return _about(404, "NotFound", f"{_subject(resource, name)} not found", resource, name)


def no_such_resource() -> ApiError:
    return ApiError(404, "NotFound", "the server could not find the requested resource", {})


def method_not_allowed() -> ApiError:
    return ApiError(405, "MethodNotAllowed", "the server does not allow this method on the requested resource", {})


def already_exists(resource: Named, name: str, *, terminating: bool = False) -> ApiError:
    message = f"{'object is being deleted: ' * terminating}{_subject(resource, name)} already exists"
    return _about(409, "AlreadyExists", message, resource, name)


def conflict(resource: Named, name: str, why: str = MODIFIED) -> ApiError:
    message = f"Operation cannot be fulfilled on {_subject(resource, name)}: {why}"
    return _about(409, "Conflict", message, resource, name)


def expired(message: str) -> ApiError:
    return ApiError(410, "Expired", message)


def too_large(message: str) -> ApiError:
    return ApiError(413, "RequestEntityTooLarge", f"Request entity too large: {message}")


def _first(problems: Iterable[FieldError]) -> list[FieldError]:
    """Each may quote a large part of the body, so the search for more ends once a megabyte has been said."""
    found, size = [], 0
    for problem in problems:
        found.append(problem)
        if (size := size + len(problem.path) + len(problem.message)) > _MAX_PROBLEM_CHARACTERS:
            break
    return found


def invalid(group: str, kind: str, name: str, problems: Iterable[FieldError]) -> ApiError:
    found = list(dict.fromkeys(_first(problems)))
    causes = [{"reason": error.reason, "message": error.message, "field": error.path} for error in found]
    message = f"{qualified(kind, group)} {quote(name)} is invalid: {field.summary(found)}"
    return ApiError(422, "Invalid", message, details(name, group, kind) | {"causes": causes})


def refuse_invalid(group: str, kind: str, name: str, problems: Iterable[FieldError]) -> None:
    if found := _first(problems):
        raise invalid(group, kind, name, found)


def failure(message: str) -> ApiError:
    """A 500 without a reason, which is how the real server reports an error that it did not classify."""
    return ApiError(500, "", message)


def internal(message: str) -> ApiError:
    return ApiError(500, "InternalError", f"Internal error occurred: {message}", {"causes": [{"message": message}]})


def not_simulated(what: str) -> ApiError:
    return ApiError(501, "NotImplemented", f"fakeapi does not simulate {what}")
