"""TemplateInstance, whose objects a controller creates, and BrokerTemplateInstance, which is only stored."""

from collections.abc import Iterator

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from .template import API_VERSION, validate_parameters


class BrokerStrategy(Strategy):
    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        yield "fakeapi stores a BrokerTemplateInstance, but nothing acts on it"


class TemplateInstanceStrategy(Strategy):
    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        """Its objects are created with the requester's rights, so naming another requester takes a right."""
        user, group = call.user, call.resource.group
        if (requester := draft["spec"].get("requester")) is None:
            draft["spec"]["requester"] = {"username": user.name, "groups": list(user.groups)}
        elif requester.get("username") != user.name or not set(requester.get("groups", ())) <= set(user.groups):
            assign = Attributes("assign", group, call.resource.plural, "", call.namespace, call.name)
            if not call.registry.authorizer.decide(user, assign).allowed:
                problem = field.forbidden("spec.requester.username", "you do not have permission to set username")
                raise errors.invalid(group, call.resource.kind, call.name, [problem])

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
    strategy=BrokerStrategy(),
    columns=(NAME, Column("Template Instance", _instance_key)),
)
