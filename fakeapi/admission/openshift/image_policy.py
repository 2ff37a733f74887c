"""An image's name may stand for a tag of a stream in the same namespace, if the stream or the workload asks for that.

Upstream: pkg/admission/imagepolicy in openshift/apiserver-library-go, with its default configuration.
"""

from fakeapi.meta.objects import Obj, annotations_of, dig
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.podspec.walk import all_containers
from fakeapi.resources.openshift.image import pullspec, tags
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.resources.openshift.security.ranges import is_exempt
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store import indexes

from ..pod_templates import WITH_CONFIGS, template_of

_RESOLVE_NAMES = "alpha.image.policy.openshift.io/resolve-names"


class ImagePolicy(Admission):
    resources = ("pods", *(name for name in WITH_CONFIGS if name != "podtemplates"))

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        streams = call.registry.table(IMAGE_STREAMS)
        if not streams.rows or not streams.bucket(indexes.by_namespace, call.namespace):
            return
        namespace, template = call.registry.find(NAMESPACES, ("", call.namespace)), template_of(call, draft)
        if namespace is None or is_exempt(namespace) or template is None or (old and call.resource.kind == "Job"):
            return
        forced = any(annotations_of(each).get(_RESOLVE_NAMES) == "*" for each in (draft, template))
        known = [each.get("image") for each in all_containers(dig(template_of(call, old), "spec", default={}))]
        for container in all_containers(template["spec"]):
            if container.get("image") not in known and (
                image := _resolved(call, container.get("image", ""), forced=forced)
            ):
                container["image"] = image


def _resolved(call: Call, image: str, *, forced: bool) -> str | None:
    if pullspec.check(image) or (wanted := pullspec.parse(image)).digest or ("/" in wanted.repository and not forced):
        return None
    name, tag = wanted.repository.rpartition("/")[2], wanted.tag or "latest"
    stream = call.registry.find(IMAGE_STREAMS, (call.namespace, name))
    if stream is None or not (forced or dig(stream, "spec", "lookupPolicy", "local")):
        return None
    if (event := tags.head(stream, tag)) is None:  # it may yet be pushed
        return f"{pullspec.repository_of(call.namespace, name)}:{tag}"
    return tags.pull_spec(stream, tag, event)
