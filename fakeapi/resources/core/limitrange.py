"""LimitRange. Upstream: pkg/registry/core/limitrange."""

from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj, put
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from .podspec.defaults import round_up
from .podspec.resources import is_native, validate_any_name, validate_container_name

RATIO = "maxLimitRequestRatio"
_SECTIONS = ("max", "min", "default", "defaultRequest", RATIO)
# A figure that may not be above another, the field that is blamed, the figure shown, and the words for the two.
_ORDER = (
    ("min", "max", "min", "min", "min", "max"),
    ("min", "defaultRequest", "defaultRequest", "defaultRequest", "min", "default request"),
    ("defaultRequest", "max", "defaultRequest", "defaultRequest", "default request", "max"),
    ("defaultRequest", "default", "defaultRequest", "defaultRequest", "default request", "default limit"),
    ("min", "default", "default", "min", "min", "default"),
    ("default", "max", "default", "max", "default", "max"),
)


class LimitRangeStrategy(Strategy):
    creates_on_update = True

    def default(self, draft: Obj) -> None:
        for item in draft["spec"]["limits"] or ():
            if item["type"] == "Container":
                put(item, "default", item.get("max", {}) | item.get("default", {}))
                fallback = item.get("min", {}) | item.get("default", {})
                put(item, "defaultRequest", fallback | item.get("defaultRequest", {}))
            for section in _SECTIONS:
                round_up(item.get(section, {}))

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        if "name" not in draft["metadata"]:
            draft["metadata"]["name"] = call.registry.entropy.uid()
        draft["spec"]["limits"] = draft["spec"]["limits"] or None

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        draft["spec"]["limits"] = draft["spec"]["limits"] or None

    def validate(self, obj: Obj) -> Errors:
        seen = set()
        for index, item in enumerate(obj["spec"]["limits"] or ()):
            at, kind = f"spec.limits[{index}]", item["type"]
            if problems := checks.follows(names.qualified_name, f"{at}.type", kind):
                yield from problems
            elif "/" not in kind and kind not in ("Pod", "Container", "PersistentVolumeClaim"):
                yield field.invalid(f"{at}.type", kind, "must be a standard limit type or fully qualified")
            if kind in seen:
                yield field.duplicate(f"{at}.type", kind)
            seen.add(kind)
            yield from _validate_item(at, item)


def _validate_item(path: str, item: Obj) -> Errors:
    kind = item["type"]
    check_name = validate_container_name if kind in ("Pod", "Container") else validate_any_name
    figures: dict[str, dict[str, str]] = {}
    for section in _SECTIONS:
        if section == RATIO and kind == "PersistentVolumeClaim" and not {"min", "max"} & {*figures.get("storage", ())}:
            detail = "either minimum or maximum storage value is required, but neither was provided"
            yield field.required(f"{path}.limits", detail)
        if kind == "Pod" and section.startswith("default") and section in item:
            yield field.forbidden(f"{path}.{section}", "may not be specified when `type` is 'Pod'")
            continue
        for name, figure in item.get(section, NOTHING).items():
            yield from check_name(f"{path}.{section}[{name}]", name)
            figures.setdefault(name, {})[section] = figure
    for name, given in figures.items():
        yield from _validate_figures(path, name, given)


def _validate_figures(path: str, name: str, given: dict[str, str]) -> Errors:
    """What one item says of one resource must be possible all at once."""
    value = {section: quantity.parse(figure) for section, figure in given.items()}
    for low, high, blamed, shown, low_word, high_word in _ORDER:
        if low in value and high in value and value[low] > value[high]:
            detail = f"{low_word} value {given[low]} is greater than {high_word} value {given[high]}"
            yield field.invalid(f"{path}.{blamed}[{name}]", given[shown], detail)
    if ratio := given.get(RATIO):
        at = f"{path}.{RATIO}[{name}]"
        if value[RATIO] < 1:
            yield field.invalid(at, ratio, f"ratio {ratio} is less than 1")
        if "min" in given and "max" in given and (widest := _exceeded_span(ratio, given["min"], given["max"])):
            yield field.invalid(at, ratio, f"ratio {ratio} is greater than max/min = {widest}")
    overcommits = is_native(name) and not name.startswith("hugepages-")
    if (
        not overcommits
        and {"default", "defaultRequest"} <= value.keys()
        and value["default"] != value["defaultRequest"]
    ):
        request = given["defaultRequest"]
        detail = f"default value {given['default']} must equal to defaultRequest value {request} in {name}"
        yield field.invalid(f"{path}.defaultRequest[{name}]", request, detail)


def _exceeded_span(*figures: str) -> str:
    """Takes a ratio, a minimum and a maximum. Returns max/min as Go prints it, if the ratio is above that."""
    milli = all(quantity.as_int64(each) < 2**63 // 1000 for each in figures)
    ratio, low, high = (float(quantity.as_int64(each, milli=milli)) for each in figures)
    if not low:
        return "-Inf" if high < 0 else ""
    return f"{high / low:f}" if ratio / (1000 if milli else 1) > high / low else ""


LIMIT_RANGES = Resource(
    api_version="v1",
    kind="LimitRange",
    plural="limitranges",
    short_names=("limits",),
    namespaced=True,
    strategy=LimitRangeStrategy(),
)
