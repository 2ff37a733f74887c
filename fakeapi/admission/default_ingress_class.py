"""An Ingress that names no IngressClass gets the default one.

Upstream: plugin/pkg/admission/network/defaultingressclass.
"""

from fakeapi.meta.objects import Obj, annotations_of, name_of
from fakeapi.resources.networking.ingress import CLASS_ANNOTATION, INGRESSES
from fakeapi.resources.networking.ingressclass import INGRESS_CLASSES, is_default
from fakeapi.rest.interfaces import Admission, Call


def _by_default(ingress_class: Obj) -> tuple[bool]:
    return (is_default(ingress_class),)


class DefaultIngressClass(Admission):
    resources = (INGRESSES.name,)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        """Of several defaults, the newest counts, and then the first by name."""
        assert draft is not None
        if "ingressClassName" in draft["spec"] or CLASS_ANNOTATION in annotations_of(draft):
            return
        if defaults := sorted(call.registry.table(INGRESS_CLASSES).lookup(_by_default, True), key=name_of):
            newest = max(defaults, key=lambda each: each["metadata"]["creationTimestamp"])
            draft["spec"]["ingressClassName"] = name_of(newest)
