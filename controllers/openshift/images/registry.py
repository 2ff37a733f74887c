"""What the internal registry says to a pull or a push. Upstream: openshift/image-registry."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import suppress

import orjson

from fakeapi.meta.identity import User, account_user
from fakeapi.meta.objects import Obj, annotations_of, dig, namespace_of
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.openshift.image import pullspec, tags
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.rest.authenticator import Credentials, InvalidToken
from fakeapi.rest.authorizer import Attributes
from fakeapi.runtime.client import Client

ACCOUNT = "openshift.io/internal-registry-auth-token.service-account"
"""The annotation that names the service account whose pull secret this is."""
_DENIED = "authentication required"


def _in_registry(api: Client, image: str) -> tuple[pullspec.PullSpec, str, str] | None:
    """Returns an image that the registry guards, with the namespace and the name of its stream."""
    if not api.settings.guarded_registry or not image.startswith(f"{pullspec.INTERNAL_REGISTRY}/"):
        return None
    if pullspec.check(image):
        return None
    namespace, _, name = (spec := pullspec.parse(image)).path.partition("/")
    return spec, namespace, name


def _password(secret: Obj) -> str:
    """Returns what a pull secret holds for the internal registry, which takes a token as the password."""
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        key = ".dockercfg" if secret["type"] == "kubernetes.io/dockercfg" else ".dockerconfigjson"
        config = orjson.loads(base64.b64decode(secret["data"][key]))
        entry = config.get("auths", config)[pullspec.INTERNAL_REGISTRY]
        return str(entry.get("password") or base64.b64decode(entry["auth"]).decode().partition(":")[2])
    return ""


def _holders(api: Client, namespace: str, references: Iterable[Obj | None]) -> Iterator[User]:
    """Yields the users that these pull secrets log in as."""
    for reference in references:
        if (secret := api.find(SECRETS, (namespace, dig(reference, "name", default="")))) is None:
            continue
        if account := annotations_of(secret).get(ACCOUNT):  # its token may be that of the cluster it was restored from
            yield account_user(namespace, account)
        elif token := _password(secret):
            with suppress(InvalidToken):
                if (found := api.authenticator.authenticate(Credentials(token))) is not None:
                    yield found.user


def _account(pod: Obj) -> User:
    return account_user(namespace_of(pod), pod["spec"].get("serviceAccountName", "default"))


def users_of_build(api: Client, pod: Obj, *secrets: Obj | None) -> list[User]:
    """A build has its service account's rights, and those of the pull or push secrets that it names."""
    return [_account(pod), *_holders(api, namespace_of(pod), secrets)]


def _may(api: Client, users: list[User], verb: str, subresource: str, namespace: str, name: str) -> bool:
    wanted = Attributes(verb, IMAGE_STREAMS.group, IMAGE_STREAMS.plural, subresource, namespace, name)
    return any(api.authorizer.decide(user, wanted).allowed for user in users)


def pod_pull_problem(api: Client, pod: Obj, image: str) -> str:
    """A pod that names pull secrets of its own does not get its service account's."""
    if _in_registry(api, image) is None:
        return ""
    secrets = pod["spec"].get("imagePullSecrets")
    return pull_problem(api, list(_holders(api, namespace_of(pod), secrets)) if secrets else [_account(pod)], image)


def pull_problem(api: Client, users: list[User], image: str) -> str:
    """Returns why none of these users can pull an image, in CRI-O's words, or nothing."""
    if (found := _in_registry(api, image)) is None:
        return ""
    spec, namespace, name = found
    wanted, stream = spec.digest or spec.tag or "latest", api.find(IMAGE_STREAMS, (namespace, name))
    if not _may(api, users, "get", "layers", namespace, name):
        why = _DENIED
    elif stream is None:
        why = "name unknown"
    elif not (tags.find_image(stream, wanted) if spec.digest else tags.head(stream, wanted)):
        why = "manifest unknown"
    else:
        return ""
    return f"initializing source docker://{image}: reading manifest {wanted} in {spec.repository}: {why}"


def push_problem(api: Client, users: list[User], image: str) -> str:
    """Returns why none of these users can push an image, or nothing. A push may also create the stream."""
    if (found := _in_registry(api, image)) is None:
        return ""
    place = found[1:]
    has_stream = api.find(IMAGE_STREAMS, place) is not None or _may(api, users, "create", "", *place)
    return "" if has_stream and _may(api, users, "update", "layers", *place) else _DENIED
