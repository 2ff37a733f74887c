"""MutatingWebhookConfiguration and ValidatingWebhookConfiguration."""

from collections.abc import Iterator, Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext
from fakeapi.schema import cel

from .. import empty_values
from . import client_config, expressions, rules

REVIEW_VERSIONS = ("v1", "v1beta1")
_SIDE_EFFECTS = ("None", "NoneOnDryRun")


class ConfigurationStrategy(Strategy):
    counts_generations = True
    needs_resource_version = True
    allows_bare_finalizers = True

    def default(self, draft: Obj) -> None:
        for webhook in draft.get("webhooks", ()):
            webhook.setdefault("failurePolicy", "Fail")
            webhook.setdefault("timeoutSeconds", 10)
            if draft["kind"] == "MutatingWebhookConfiguration":
                webhook.setdefault("reinvocationPolicy", "Never")
            rules.default_matching(webhook, "rules")
            client_config.default(webhook["clientConfig"])

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        empty_values.count_as_change(call, draft, old, "webhooks")

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        return new.get("webhooks") != old.get("webhooks")

    def validate(self, obj: Obj) -> Errors:
        seen = set()
        for index, webhook in enumerate(obj.get("webhooks", ())):
            path, name = f"webhooks[{index}]", webhook["name"]
            yield from _webhook(path, webhook)
            yield from _review_versions(f"{path}.admissionReviewVersions", webhook.get("admissionReviewVersions"))
            if name and name in seen:
                yield field.duplicate(f"{path}.name", name)
            seen.add(name)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        for webhook in new.get("webhooks", ()):
            for condition in webhook.get("matchConditions", ()):
                if isinstance(found := expressions.condition(condition["expression"].strip()), cel.Unavailable):
                    yield rules.assumed_true(webhook, condition, found)


def _webhook(path: str, webhook: Obj) -> Errors:
    if not (name := webhook["name"]):
        yield field.required(f"{path}.name")
    elif problems := names.dns_subdomain(name):
        yield field.invalid(f"{path}.name", name, ",".join(problems))
    elif name.count(".") < 2:
        yield field.invalid(f"{path}.name", name, "should be a domain with at least three segments separated by dots")
    for index, rule in enumerate(webhook.get("rules", ())):
        yield from rules.validate_rule(f"{path}.rules[{index}]", rule)
    yield from checks.one_of(f"{path}.failurePolicy", webhook["failurePolicy"], rules.FAILURE_POLICIES)
    yield from checks.one_of(f"{path}.matchPolicy", webhook["matchPolicy"], rules.MATCH_POLICIES)
    if webhook.get("sideEffects") is None:
        yield field.required(f"{path}.sideEffects", f"must specify one of {', '.join(_SIDE_EFFECTS)}")
    else:
        yield from checks.one_of(f"{path}.sideEffects", webhook["sideEffects"], _SIDE_EFFECTS)
    if not 1 <= (timeout := webhook["timeoutSeconds"]) <= 30:
        yield field.invalid(f"{path}.timeoutSeconds", timeout, "the timeout value must be between 1 and 30 seconds")
    yield from rules.validate_selectors(path, webhook)
    if "reinvocationPolicy" in webhook:
        yield from checks.one_of(f"{path}.reinvocationPolicy", webhook["reinvocationPolicy"], ("IfNeeded", "Never"))
    yield from client_config.validate(f"{path}.clientConfig", webhook["clientConfig"])
    yield from rules.validate_conditions(f"{path}.matchConditions", webhook.get("matchConditions", ()))


def _review_versions(path: str, versions: Sequence[str] | None) -> Errors:
    known = ", ".join(REVIEW_VERSIONS)
    if not versions:
        yield field.required(path, f"must specify one of {known}")
        return
    for index, version in enumerate(versions):
        if version in versions[:index]:
            yield field.invalid(f"{path}[{index}]", version, "duplicate version")
        else:
            yield from checks.follows(names.dns_1035_label, f"{path}[{index}]", version)
    if not any(version in REVIEW_VERSIONS for version in versions):
        yield field.invalid(path, versions, f"must include at least one of {known}")


def _configurations(kind: str) -> Resource:
    return Resource(
        api_version=f"{rules.GROUP}/v1",
        kind=kind,
        plural=f"{kind.lower()}s",
        namespaced=False,
        categories=("api-extensions",),
        strategy=ConfigurationStrategy(),
        columns=(NAME, Column("Webhooks", lambda obj, now: len(obj.get("webhooks", ())), "integer"), AGE),
    )


MUTATING_WEBHOOK_CONFIGURATIONS = _configurations("MutatingWebhookConfiguration")
VALIDATING_WEBHOOK_CONFIGURATIONS = _configurations("ValidatingWebhookConfiguration")
