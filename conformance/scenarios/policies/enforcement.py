"""What bound policies do to writes."""

from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS, REPLICA_SETS, SECRETS
from conformance.harness.manifests import deployment, parked_pod
from conformance.harness.rollouts import condition

from ..schemas._kit import DRY_RUN
from ..webhooks._setup import rule
from ._setup import binding, enforce, policy, subject

ROLES = Kind("rbac.authorization.k8s.io/v1", "Role", "roles")
ROLE_BINDINGS = Kind("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings")
BROKEN = "object.data.missing == 'a'"


@scenario()
def messages_reasons_and_actions(api: Recorder) -> None:
    cases = {
        "plain": [" object.data.a == 'b' "],
        "message": [{"expression": "false", "message": " no "}, "1 == 2"],
        "computed": [{"expression": "false", "messageExpression": "'not ' + object.data.a", "reason": "Forbidden"}],
        "large": [{"expression": "false", "messageExpression": "' '", "reason": "RequestEntityTooLarge"}],
        "fallback": [{"expression": "false", "messageExpression": "string(object.nothing)", "message": "plain"}],
        "lines": [{"expression": "false", "messageExpression": "'a\\nb'"}],
        "broken": [BROKEN],
        "passing": ["true"],
    }
    actions = {"warn": ["Warn"], "audit": ["Audit"], "both": ["Audit", "Deny"]}
    annotation = [{"key": "a", "valueExpression": "string(object.data.missing)"}]
    enforce(
        api,
        *(policy(api, name, *validations) for name, validations in cases.items()),
        *(policy(api, name, "false", BROKEN, "true") for name in actions),
        *(binding(api, name, listed) for name, listed in actions.items()),
        policy(api, "ignored", BROKEN, failurePolicy="Ignore", auditAnnotations=annotation),
        policy(api, "annotated", "true", auditAnnotations=annotation),
        binding(api, "annotated", ["Audit"]),
    )
    for name in (*cases, *actions, "ignored", "annotated"):
        api.create(CONFIG_MAPS, subject(name, a="a"))
    api.create(CONFIG_MAPS, subject("plain") | {"metadata": {"generateName": "a-", "labels": {"policy": "plain"}}})


@scenario()
def conditions_and_variables(api: Recorder) -> None:
    def conditions(*expressions):
        return [{"name": f"c{index}", "expression": each} for index, each in enumerate(expressions)]

    variables = {"a": "object.data.a", "twice": "[variables.a + variables.a]", "bad": BROKEN, "unused": BROKEN}
    declared = [{"name": name, "expression": expression} for name, expression in variables.items()]
    computed = {"expression": "variables.twice.size() == 0", "messageExpression": "string(variables.twice[0])"}
    policies = [
        policy(api, "met", "false", matchConditions=conditions("true", "request.operation == 'CREATE'")),
        policy(api, "unmet", "false", matchConditions=conditions(BROKEN, "false")),
        policy(api, "failing", "true", matchConditions=conditions(BROKEN, "object.other == 1")),
        policy(api, "forgiven", "false", matchConditions=conditions(BROKEN), failurePolicy="Ignore"),
        policy(api, "early", "true", matchConditions=conditions("namespaceObject.metadata.name != ''")),
        policy(api, "lazy", computed, variables=declared),
        policy(api, "bad", "variables.bad", variables=declared),
    ]
    enforce(api, *policies)
    for name in ("met", "unmet", "failing", "forgiven", "early", "lazy", "bad"):
        api.create(CONFIG_MAPS, subject(name, a="x"))


@scenario()
def parameters(api: Recorder) -> None:
    for name, most in (("low", "1"), ("high", "3")):
        api.quiet.create(CONFIG_MAPS, CONFIG_MAPS(name, metadata={"labels": {"limit": ""}}, data={"most": most}))
    within = {
        "expression": "int(object.data.n) <= int(params.data.most)",
        "messageExpression": "params.kind + ' ' + params.metadata.name",
    }
    refs = {
        "named": {"name": "high"},
        "placed": {"name": "low", "namespace": api.namespace},
        "selected": {"selector": {"matchLabels": {"limit": ""}}},
        "missing": {"name": "none"},
        "allowed": {"name": "none", "parameterNotFoundAction": "Allow"},
    }
    maps, deny = {"apiVersion": "v1", "kind": "ConfigMap"}, {"parameterNotFoundAction": "Deny"}
    enforce(
        api,
        *(policy(api, name, within, paramKind=maps) for name in (*refs, "unreferenced")),
        *(binding(api, name, paramRef=deny | ref) for name, ref in refs.items()),
        policy(api, "scoped", "true", paramKind={"apiVersion": "v1", "kind": "Namespace"}),
        binding(api, "scoped", ["Warn"], paramRef=deny | {"name": "default", "namespace": "default"}),
    )
    for name in (*refs, "unreferenced", "scoped"):
        for count in "12":
            api.create(CONFIG_MAPS, subject(name, n=count), query=DRY_RUN)


@scenario()
def matching(api: Recorder) -> None:
    told = {
        "expression": "false",
        "messageExpression": "[request.operation, request.resource.version, request.kind.kind, "
        "request.?subResource.orValue('-'), request.requestResource.version, request.name, "
        "namespaceObject.status.phase, string(object == null), string(oldObject == null)].join(' ')",
    }
    rules = [
        rule("configmaps") | {"resourceNames": ["a", "b"]},
        rule("deployments/scale", "deployments/status", group="apps", operations=["UPDATE"]),
        rule("horizontalpodautoscalers", group="autoscaling", version="v1", operations=["CREATE"]),
        rule("pods/eviction"),
        rule("secrets", operations=["CREATE"]),
    ]
    excluded = {"excludeResourceRules": [rule("configmaps") | {"resourceNames": ["b"]}]}
    narrowed = {"excludeResourceRules": [rule("secrets")]}
    api.quiet.create(DEPLOYMENTS, deployment("web", replicas=0))
    api.quiet.create(PODS, parked_pod("p"))
    enforce(
        api,
        policy(api, "m", told, rules=rules, matchConstraints=excluded),
        binding(api, "m", ["Warn"], matchResources=narrowed),
    )
    scalers = Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
    target = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 2}
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "p"}}
    replies = [
        *(api.quiet.create(CONFIG_MAPS, CONFIG_MAPS(name)) for name in "abc"),
        api.quiet.patch(CONFIG_MAPS, "a", {"data": {"a": "b"}}),
        api.quiet.delete(CONFIG_MAPS, "a"),
        api.quiet.create(SECRETS, SECRETS("a")),
        api.quiet.patch(DEPLOYMENTS, "web", {"spec": {"replicas": 1}}, sub="scale", query=DRY_RUN),
        api.quiet.create(scalers, scalers("web", spec=target), query=DRY_RUN),
        api.quiet.create(PODS, eviction, "p", sub="eviction"),
    ]
    api.note("warnings", [reply.warnings for reply in replies])


@scenario()
def what_controllers_write_is_checked(api: Recorder) -> None:
    enforce(
        api,
        policy(
            api, "few", "object.spec.replicas <= 2", rules=[rule("deployments", group="apps", operations=["CREATE"])]
        ),
        policy(api, "nopods", "false", rules=[rule("pods", operations=["CREATE"])]),
    )
    api.create(DEPLOYMENTS, deployment("web", replicas=3))
    api.quiet.create(DEPLOYMENTS, deployment("web", replicas=1))
    [replica_set] = api.wait_items(REPLICA_SETS, lambda found: found and found[0]["status"]["conditions"])
    failure = condition(replica_set, "ReplicaFailure")
    api.note("failure", [failure["reason"], failure["message"].partition(" is forbidden: ")[2], len(api.items(PODS))])


@scenario()
def the_authorizer(api: Recorder) -> None:
    api.quiet.create(ROLES, ROLES("r", rules=[{"apiGroups": [""], "resources": ["pods/log"], "verbs": ["get"]}]))
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "r"}
    subjects = [{"kind": "ServiceAccount", "name": "default", "namespace": api.namespace}]
    api.quiet.create(ROLE_BINDINGS, ROLE_BINDINGS("r", roleRef=role, subjects=subjects))
    account = "authorizer.serviceAccount(request.namespace, 'default')"
    pods = f"{account}.group('').resource('pods').namespace(request.namespace)"
    check = "authorizer.path('/healthz').check('get').allowed()"
    cases = {
        "own": "!authorizer.requestResource.check('delete').allowed()",
        "granted": f"!{pods}.subresource('log').name('a').labelSelector('a=b').check('get').allowed()",
        "reason": f"!{pods}.subresource('log').check('get').reason().startsWith('RBAC: allowed by RoleBinding')",
        "refused": f"{pods}.check('get').allowed() || {pods}.check('get').errored()",
        "empty": "authorizer.path(' ').check('get').allowed()",
        "account": "authorizer.serviceAccount('a', 'B').path('/').check('get').allowed()",
        "thrice": " && ".join([check] * 3),
    }
    enforce(api, *(policy(api, name, each) for name, each in cases.items()), policy(api, "budget", *[check] * 29))
    for name in (*cases, "budget"):
        api.create(CONFIG_MAPS, subject(name))
