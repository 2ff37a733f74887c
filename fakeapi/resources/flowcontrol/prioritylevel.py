"""PriorityLevelConfiguration. Upstream: pkg/registry/flowcontrol/prioritylevelconfiguration."""

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.meta.settings import Settings
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource

from ..install import Bootstrap
from .common import API_VERSION, FlowControlStrategy, mandatory

_KIND = "PriorityLevelConfiguration"
_QUEUING = {"queues": 64, "handSize": 8, "queueLengthLimit": 50}


class PriorityLevelStrategy(FlowControlStrategy):
    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        for name, shares in (("limited", 30), ("exempt", 0)):
            if name in spec:
                if spec[name].get("nominalConcurrencyShares") is None:
                    spec[name]["nominalConcurrencyShares"] = shares
                spec[name].setdefault("lendablePercent", 0)
        if queuing := dig(spec, "limited", "limitResponse", "queuing"):
            queuing |= {name: queuing[name] or value for name, value in _QUEUING.items()}

    def validate(self, obj: Obj) -> Errors:
        spec, kind = obj["spec"], obj["spec"]["type"]
        if (obj["metadata"].get("name") == "exempt") != (kind == "Exempt"):
            yield field.invalid("spec.type", kind, "must be 'Exempt' if and only if `name` is 'exempt'")
        yield from checks.one_of("spec.type", kind, ("Exempt", "Limited"))
        if kind == "Exempt" and "limited" in spec:
            yield field.forbidden("spec.limited", "must be nil if the type is not Limited")
        if kind == "Limited":
            if "exempt" in spec:
                yield field.forbidden("spec.exempt", "must be nil if the type is Limited")
            if "limited" in spec:
                yield from _validate_limits("spec.limited", spec["limited"])
            else:
                yield field.required("spec.limited", "must not be empty when type is Limited")


def _validate_limits(path: str, limits: Obj) -> Errors:
    if (shares := limits["nominalConcurrencyShares"]) < 0:
        yield field.invalid(f"{path}.nominalConcurrencyShares", shares, "must be a non-negative integer")
    response, at = limits["limitResponse"], f"{path}.limitResponse"
    yield from checks.one_of(f"{at}.type", response["type"], ("Queue", "Reject"))
    if response["type"] == "Reject" and "queuing" in response:
        yield field.forbidden(f"{at}.queuing", "must be nil if limited.limitResponse.type is not Limited")
    elif response["type"] == "Queue" and "queuing" not in response:
        yield field.required(f"{at}.queuing", "must not be empty if limited.limitResponse.type is Limited")
    elif response["type"] == "Queue":
        queuing = response["queuing"]
        for name in ("queueLengthLimit", "queues", "handSize"):
            if queuing[name] <= 0:
                yield field.invalid(f"{at}.queuing.{name}", queuing[name], "must be positive")
        if queuing["handSize"] > max(queuing["queues"], 0):
            detail = f"should not be greater than queues ({queuing['queues']})"
            yield field.invalid(f"{at}.queuing.handSize", queuing["handSize"], detail)
    if not 0 <= (lendable := limits["lendablePercent"]) <= 100:
        yield field.invalid(f"{path}.lendablePercent", lendable, "must be between 0 and 100, inclusive")
    if (borrowed := limits.get("borrowingLimitPercent", 0)) < 0:
        yield field.invalid(f"{path}.borrowingLimitPercent", borrowed, "if specified, must be a non-negative integer")


def _limit(title: str, *path: str) -> Column:
    return Column(title, lambda obj, now: dig(obj, "spec", "limited", *path, default="<none>"))


PRIORITY_LEVELS = Resource(
    api_version=API_VERSION,
    kind=_KIND,
    plural="prioritylevelconfigurations",
    namespaced=False,
    strategy=PriorityLevelStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Type", lambda obj, now: obj["spec"]["type"]),
        _limit("NominalConcurrencyShares", "nominalConcurrencyShares"),
        *(_limit(name[0].upper() + name[1:], "limitResponse", "queuing", name) for name in _QUEUING),
        AGE,
    ),
)


def _mandatory_levels(settings: Settings) -> list[Obj]:
    limited = {"nominalConcurrencyShares": 5, "limitResponse": {"type": "Reject"}, "lendablePercent": 0}
    return [
        mandatory(_KIND, "catch-all", {"type": "Limited", "limited": limited}),
        mandatory(_KIND, "exempt", {"type": "Exempt", "exempt": {"nominalConcurrencyShares": 0, "lendablePercent": 0}}),
    ]


MANDATORY_LEVELS = Bootstrap(90, _mandatory_levels, ready_made=True)
