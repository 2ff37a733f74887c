"""What a policy and a binding may say, and what a policy's status says of it."""

from conformance.harness import Kind, Recorder, scenario

from ..schemas._kit import DRY_RUN, attempt, verdict
from ..webhooks._setup import rule
from ._setup import BINDINGS, POLICIES, binding, policy

CLUSTER_ROLES = Kind("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", namespaced=False)
CLUSTER_BINDINGS = Kind("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings", namespaced=False)
MAPS = {"apiVersion": "v1", "kind": "ConfigMap"}


@scenario()
def policies_are_validated(api: Recorder) -> None:
    def variables(*pairs):
        return {"variables": [{"name": name, "expression": expression} for name, expression in pairs]}

    specs = [
        *({"paramKind": {"apiVersion": version, "kind": "a_b"}} for version in ("a/b/c", "A/1", "a/", "")),
        variables(("a", "variables.b"), ("b", "1"), ("in", "variables.b + ''"), (" ", " "), ("a-b", "params")),
        variables(("a", "1"), ("a", "'b'")),
        variables(("a", "true")) | {"matchConditions": [{"name": "a", "expression": "variables.a"}]},
        {"matchConditions": [{"name": "a", "expression": " params.a == 1 "}, {"name": "a", "expression": "1"}]},
        {
            "auditAnnotations": [
                {"key": key, "valueExpression": value} for key, value in [("a", "1"), ("a", " "), ("/", "null")]
            ]
        },
        {"matchConstraints": {"resourceRules": [rule("pods") | {"resourceNames": ["a", "a", "..", "a/b"]}]}},
    ]
    for index, spec in enumerate(specs):
        verdict(
            api, f"spec {index}", attempt(api.quiet.create, POLICIES, policy(api, "p", "true", **spec), query=DRY_RUN)
        )
    validations = [
        {"message": " "},
        {"message": "a\nb"},
        {"messageExpression": " "},
        {"messageExpression": "object.a"},
        {"messageExpression": "authorizer.path('/').check('get').reason()"},
        {"reason": "Unauthorized"},
        {"expression": "variables.a"},
    ]
    api.create(POLICIES, policy(api, "p", *({"expression": "true"} | each for each in validations)), query=DRY_RUN)
    api.create(BINDINGS, binding(api, "b", paramRef={"name": "a/b", "parameterNotFoundAction": "Deny"}), query=DRY_RUN)


@scenario()
def parameters_must_be_readable(api: Recorder) -> None:
    name, group = api.unique("author"), "rbac.authorization.k8s.io"
    resources = [POLICIES.plural, BINDINGS.plural]
    api.quiet.create(
        CLUSTER_ROLES, CLUSTER_ROLES(name, rules=[{"apiGroups": ["*"], "resources": resources, "verbs": ["*"]}])
    )
    role = {"apiGroup": group, "kind": "ClusterRole", "name": name}
    api.quiet.create(CLUSTER_BINDINGS, CLUSTER_BINDINGS(name, roleRef=role, subjects=[{"kind": "User", "name": name}]))
    options = {"headers": {"Impersonate-User": name}, "query": DRY_RUN}
    api.wait_until(lambda: attempt(api.quiet.create, POLICIES, policy(api, "p", "true"), **options).ok, "the role")
    api.create(POLICIES, policy(api, "p", "true", paramKind=MAPS), **options)
    api.quiet.create(POLICIES, policy(api, "known", "true", paramKind=MAPS))
    api.quiet.create(POLICIES, policy(api, "odd", "true", paramKind=MAPS | {"kind": "Odd"}))
    for of in ("known", "odd", "absent"):
        api.create(BINDINGS, binding(api, of, paramRef={"name": "a", "parameterNotFoundAction": "Deny"}), **options)


@scenario()
def status_reports_wrong_types(api: Recorder) -> None:
    validations = [
        "object.spec.replicas <= 2",
        {"expression": "object.replicas > 1", "messageExpression": "'a' + oldObject.spec.minReadySeconds"},
        "object.spec.template.spec.containers.all(c, has(c.resources.limits) && c.livenessProbe.httpGet.port == 1)",
        "params.data.a == 1 && variables.name == 1 && object.metadata.creationTimestamp == ''",
        "object.metadata.namespace == object.metadata.labels.a",
    ]
    rules = [rule("deployments", "daemonsets", "deployments/scale", group="apps", version="v1"), rule("pods")]
    variables = [{"name": "name", "expression": "object.metadata.name"}]
    for name, listed in (("wrong", validations), ("right", ["true"])):
        api.quiet.create(POLICIES, policy(api, name, *listed, rules=rules, paramKind=MAPS, variables=variables))
        api.wait(POLICIES, api.unique(name), lambda found: found["status"]["observedGeneration"] == 1)
        api.get(POLICIES, api.unique(name))
