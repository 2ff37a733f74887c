"""Declaring admission policies that can match nothing outside a scenario's own namespace."""

from conformance.harness import Kind
from conformance.harness.kinds import CONFIG_MAPS, SECRETS

from ..schemas._kit import DRY_RUN, attempt
from ..webhooks._setup import API_VERSION, own_namespace, rule

POLICIES = Kind(API_VERSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies", namespaced=False)
BINDINGS = Kind(API_VERSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", namespaced=False)


def policy(api, name, *validations, rules=None, **spec):
    """By default it is for the ConfigMaps that have the label `policy: <name>`."""
    matching = {"resourceRules": rules or [rule("configmaps")], "namespaceSelector": own_namespace(api)}
    if rules is None:
        matching["objectSelector"] = {"matchLabels": {"policy": name}}
    spec["matchConstraints"] = matching | spec.get("matchConstraints", {})
    listed = [{"expression": each} if isinstance(each, str) else each for each in validations]
    return POLICIES(api.unique(name), spec=spec | {"validations": listed})


def binding(api, name, actions=("Deny",), of=None, **spec):
    return BINDINGS(
        api.unique(name), spec={"policyName": api.unique(of or name), "validationActions": list(actions)} | spec
    )


def enforce(api, *manifests):
    """A policy gets a plain binding unless it is given one. A real server takes up to a second to put them in force."""
    bound = {each["spec"].get("policyName") for each in manifests}
    for each in manifests:
        api.quiet.create(POLICIES if each["kind"] == POLICIES.kind else BINDINGS, each)
        if each["kind"] == POLICIES.kind and (name := each["metadata"]["name"]) not in bound:
            api.quiet.create(BINDINGS, BINDINGS(name, spec={"policyName": name, "validationActions": ["Deny"]}))
    api.quiet.create(POLICIES, policy(api, "probe", "object.metadata.name != 'probe'", rules=[rule("secrets")]))
    api.quiet.create(BINDINGS, binding(api, "probe"))
    api.wait_until(lambda: not attempt(api.quiet.create, SECRETS, SECRETS("probe"), query=DRY_RUN).ok, "the policies")


def subject(name, **data):
    """Returns a ConfigMap for the policy of that name."""
    return CONFIG_MAPS(name, metadata={"labels": {"policy": name}}, data=data)
