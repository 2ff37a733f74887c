"""TemplateInstance and BrokerTemplateInstance. They are stored, and nothing acts on them."""

from collections.abc import Iterator

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from .template import API_VERSION, validate_parameters


class InertStrategy(Strategy):
    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        yield f"fakeapi stores a {new['kind']}, but nothing acts on it; `oc process` and `oc new-app` create objects"


class TemplateInstanceStrategy(InertStrategy):
    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        if draft["spec"].get("requester") is None:
            draft["spec"]["requester"] = {"username": call.user.name, "groups": list(call.user.groups)}

    def validate(self, obj: Obj) -> Errors:
        return validate_parameters(obj["spec"]["template"], "spec.template.")

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        if new["spec"] != old["spec"]:
            yield field.forbidden("spec", "field is immutable")


def _template_name(instance: Obj, now: float) -> str:
    return str(dig(instance, "spec", "template", "metadata", "name", default=""))


def _instance_key(broker: Obj, now: float) -> str:
    return "/".join(broker["spec"]["templateInstance"].get(part, "") for part in ("namespace", "name"))


TEMPLATE_INSTANCES = Resource(
    api_version=API_VERSION,
    kind="TemplateInstance",
    plural="templateinstances",
    namespaced=True,
    strategy=TemplateInstanceStrategy(),
    subresources=(STATUS,),
    columns=(NAME, Column("Template", _template_name)),
)
BROKER_TEMPLATE_INSTANCES = Resource(
    api_version=API_VERSION,
    kind="BrokerTemplateInstance",
    plural="brokertemplateinstances",
    namespaced=False,
    strategy=InertStrategy(),
    columns=(NAME, Column("Template Instance", _instance_key)),
)
