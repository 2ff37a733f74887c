"""A seccomp profile has two spellings: a name such as `runtime/default` in an annotation, and a field."""

from fakeapi.meta.objects import Obj

OF_POD = "seccomp.security.alpha.kubernetes.io/pod"
OF_CONTAINER = "container.seccomp.security.alpha.kubernetes.io/"
DEFAULTS = ("runtime/default", "docker/default")


def as_name(profile: Obj | None) -> str:
    match profile:
        case {"type": "Unconfined"}:
            return "unconfined"
        case {"type": "RuntimeDefault"}:
            return DEFAULTS[0]
        case {"type": "Localhost", "localhostProfile": path}:
            return f"localhost/{path}"
    return ""


def as_field(name: str) -> Obj | None:
    if name.startswith("localhost/") and (path := name.removeprefix("localhost/")):
        return {"type": "Localhost", "localhostProfile": path}
    return {"type": "Unconfined"} if name == "unconfined" else {"type": "RuntimeDefault"} if name in DEFAULTS else None
