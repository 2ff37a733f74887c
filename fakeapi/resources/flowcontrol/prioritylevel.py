"""PriorityLevelConfiguration. Upstream: pkg/registry/flowcontrol/prioritylevelconfiguration."""

import math

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, without
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource

from ..install import Bootstrap
from .common import API_VERSION, FlowControlStrategy, mandatory

_KIND = "PriorityLevelConfiguration"
_QUEUING = {"queues": 64, "handSize": 8, "queueLengthLimit": 50}
_MOST_QUEUES, _HASH_BITS = 10_000_000, 60
_FIXED: dict[str, Obj] = {
    "catch-all": {
        "type": "Limited",
        "limited": {"nominalConcurrencyShares": 5, "limitResponse": {"type": "Reject"}, "lendablePercent": 0},
    },
    "exempt": {"type": "Exempt", "exempt": {"nominalConcurrencyShares": 0, "lendablePercent": 0}},
}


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
        if kind == "Exempt" and "exempt" in spec:
            yield from _validate_shares("spec.exempt", spec["exempt"])
        if kind == "Limited":
            if "exempt" in spec:
                yield field.forbidden("spec.exempt", "must be nil if the type is Limited")
            if "limited" in spec:
                yield from _validate_limits("spec.limited", spec["limited"])
            else:
                yield field.required("spec.limited", "must not be empty when type is Limited")
        yield from _validate_fixed(obj["metadata"].get("name", ""), spec)


def _validate_fixed(name: str, spec: Obj) -> Errors:
    if name == "exempt" and without(spec, "exempt") != without(_FIXED[name], "exempt"):
        yield field.invalid("spec", spec, f"spec of '{name}' except the 'spec.exempt' field must equal the fixed value")
    elif name == "catch-all" and spec != _FIXED[name]:
        yield field.invalid("spec", spec, f"spec of '{name}' must equal the fixed value")


def _validate_shares(path: str, limits: Obj) -> Errors:
    if (shares := limits["nominalConcurrencyShares"]) < 0:
        yield field.invalid(f"{path}.nominalConcurrencyShares", shares, "must be a non-negative integer")
    if not 0 <= (lendable := limits["lendablePercent"]) <= 100:
        yield field.invalid(f"{path}.lendablePercent", lendable, "must be between 0 and 100, inclusive")


def _validate_queuing(path: str, queuing: Obj) -> Errors:
    for name in ("queueLengthLimit", "queues", "handSize"):
        if queuing[name] <= 0:
            yield field.invalid(f"{path}.{name}", queuing[name], "must be positive")
    queues, hand = queuing["queues"], queuing["handSize"]
    if queues > _MOST_QUEUES:
        yield field.invalid(f"{path}.queues", queues, f"must not be greater than {_MOST_QUEUES}")
    if hand > max(queues, 0):
        yield field.invalid(f"{path}.handSize", hand, f"should not be greater than queues ({queues})")
    elif hand > 0 and math.ceil(math.log2(queues) * hand) > _HASH_BITS:
        bits = f"required entropy bits of deckSize {queues} and handSize {hand}"
        yield field.invalid(f"{path}.handSize", hand, f"{bits} should not be greater than {_HASH_BITS}")


def _validate_limits(path: str, limits: Obj) -> Errors:
    yield from _validate_shares(path, limits)
    response, at = limits["limitResponse"], f"{path}.limitResponse"
    yield from checks.one_of(f"{at}.type", response["type"], ("Queue", "Reject"))
    if response["type"] == "Reject" and "queuing" in response:
        yield field.forbidden(f"{at}.queuing", "must be nil if limited.limitResponse.type is not Limited")
    elif response["type"] == "Queue" and "queuing" not in response:
        yield field.required(f"{at}.queuing", "must not be empty if limited.limitResponse.type is Limited")
    elif response["type"] == "Queue":
        yield from _validate_queuing(f"{at}.queuing", response["queuing"])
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


MANDATORY_LEVELS = Bootstrap(90, lambda settings: [mandatory(_KIND, *each) for each in _FIXED.items()], ready_made=True)
