"""Pod."""

from fakeapi.meta.objects import Obj
from fakeapi.registry.call import Call
from fakeapi.registry.resource import STATUS, Resource
from fakeapi.registry.strategy import Strategy

from .pod_binding import BINDING
from .pod_state import is_finished, qos_class
from .podspec.defaults import default_pod_spec


class PodStrategy(Strategy):
    counts_generations = True
    returns_deleted = True

    def default(self, draft: Obj) -> None:
        default_pod_spec(draft["spec"])

    def prepare_create(self, draft: Obj, call: Call) -> None:
        draft["status"] = {"phase": "Pending", "qosClass": qos_class(draft["spec"])}

    def grace_period(self, obj: Obj, requested: int | None) -> int:
        if "nodeName" not in obj["spec"] or is_finished(obj):
            return 0
        return obj["spec"]["terminationGracePeriodSeconds"] if requested is None else requested


PODS = Resource(
    api_version="v1",
    kind="Pod",
    plural="pods",
    short_names=("po",),
    categories=("all",),
    namespaced=True,
    strategy=PodStrategy(),
    subresources=(STATUS, BINDING),
)
