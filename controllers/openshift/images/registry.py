"""What the internal registry says to a pull or a push. Upstream: openshift/image-registry."""

from fakeapi.meta.identity import account_user
from fakeapi.meta.objects import Obj, namespace_of
from fakeapi.resources.openshift.image import pullspec, tags
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.rest.authorizer import Attributes
from fakeapi.runtime.client import Client

_DENIED = "authentication required"


def _in_registry(image: str) -> tuple[pullspec.PullSpec, str, str] | None:
    """Returns an image of the internal registry, with the namespace and the name of its stream."""
    if not image.startswith(f"{pullspec.INTERNAL_REGISTRY}/") or pullspec.check(image):
        return None
    namespace, _, name = (spec := pullspec.parse(image)).path.partition("/")
    return spec, namespace, name


def _may(api: Client, pod: Obj, verb: str, subresource: str, namespace: str, name: str) -> bool:
    account = account_user(namespace_of(pod), pod["spec"].get("serviceAccountName", "default"))
    wanted = Attributes(verb, IMAGE_STREAMS.group, IMAGE_STREAMS.plural, subresource, namespace, name)
    return api.authorizer.decide(account, wanted).allowed


def pull_problem(api: Client, pod: Obj, image: str) -> str:
    """Returns why a pod's service account cannot pull an image, in CRI-O's words, or nothing."""
    if not api.settings.guarded_registry or (found := _in_registry(image)) is None:
        return ""
    spec, namespace, name = found
    wanted, stream = spec.digest or spec.tag or "latest", api.find(IMAGE_STREAMS, (namespace, name))
    if not _may(api, pod, "get", "layers", namespace, name):
        why = _DENIED
    elif stream is None:
        why = "name unknown"
    elif not (tags.find_image(stream, wanted) if spec.digest else tags.head(stream, wanted)):
        why = "manifest unknown"
    else:
        return ""
    return f"initializing source docker://{image}: reading manifest {wanted} in {spec.repository}: {why}"


def push_problem(api: Client, pod: Obj, image: str) -> str:
    """Returns why a pod's service account cannot push an image, or nothing. A push may also create the stream."""
    if not api.settings.guarded_registry or (found := _in_registry(image)) is None:
        return ""
    _, namespace, name = found
    has_stream = api.find(IMAGE_STREAMS, (namespace, name)) is not None or _may(api, pod, "create", "", namespace, name)
    return "" if has_stream and _may(api, pod, "update", "layers", namespace, name) else _DENIED
