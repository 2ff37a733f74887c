"""RoleBindingRestriction. The admission plugin RestrictSubjectBindings enforces it."""

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.resources.stand_in import CustomLikeStrategy
from fakeapi.rest.columns import AGE, NAME
from fakeapi.rest.interfaces import Resource


class RestrictionStrategy(CustomLikeStrategy):
    def validate(self, obj: Obj) -> Errors:
        if sum(part is not None for part in obj["spec"].values()) != 1:
            members = "userrestriction, grouprestriction, or serviceaccountrestriction"
            yield field.required("spec", f"must specify exactly one of {members}")
        for name, part in obj["spec"].items():
            for index, selector in enumerate(dig(part, "labels", default=())):
                yield from checks.label_selector(f"spec.{name}.labels[{index}]", selector)


ROLE_BINDING_RESTRICTIONS = Resource(
    api_version="authorization.openshift.io/v1",
    kind="RoleBindingRestriction",
    plural="rolebindingrestrictions",
    namespaced=True,
    strategy=RestrictionStrategy(),
    columns=(NAME, AGE),
)
