"""A pushed image must not be larger than a LimitRange of the type `openshift.io/Image` allows.

Upstream: pkg/image/apiserver/admission/limitrange in openshift/openshift-apiserver.
"""

from fakeapi.meta import quantity
from fakeapi.meta.objects import Obj, dig
from fakeapi.resources.core.limitrange import LIMIT_RANGES
from fakeapi.resources.openshift.image.mapping import IMAGE_STREAM_MAPPINGS
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store import indexes

from ..errors import forbidden

_TYPE = "openshift.io/Image"


class ImageLimitRange(Admission):
    resources = (IMAGE_STREAM_MAPPINGS.name,)
    operations = ("CREATE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if call.user.controller:  # a simulated build has made up its image's size
            return
        if not isinstance(size := dig(new, "image", "dockerImageMetadata", "Size"), int):
            return
        for limit_range in call.registry.table(LIMIT_RANGES).lookup(indexes.by_namespace, call.namespace):
            for item in limit_range["spec"]["limits"] or ():
                if item["type"] == _TYPE and (most := dig(item, "max", "storage")) and size > quantity.parse(most):
                    sizes = f"{quantity.render(size, '1Ki')} > {most}"
                    why = f"requested usage of storage exceeds the maximum limit per {_TYPE} ({sizes})"
                    raise forbidden(call, new, why)
