"""The kinds of admissionregistration.k8s.io. What could match anything is sent only as a dry run."""

from conformance.harness import Kind, Obj, Recorder, scenario

from ._setup import API_VERSION, MUTATING, VALIDATING, hook, own_namespace, rule, serving

POLICIES = Kind(API_VERSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies", namespaced=False)
BINDINGS = Kind(API_VERSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", namespaced=False)
DRY = {"dryRun": "All"}
SERVICE = {"namespace": "hooks", "name": "hook"}
PLAIN: Obj = {
    "name": "one.example.com",
    "clientConfig": {"service": SERVICE},
    "sideEffects": "None",
    "admissionReviewVersions": ["v1"],
}
RULE: Obj = {"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
URLS = ("http://127.0.0.1/", "https:///path", "https://me@127.0.0.1/?a=b#c", "")
RESOURCES = (["*/*", "pods"], ["*", "pods"], ["pods", "*"], ["pods/*", "pods/log", ""], ["*/scale", "jobs/scale"])
EXPRESSIONS = ("1 + 1", "nothing == 1", "object.immutable", "request.dryRun", "object.a || object.b")
FAULTS: list[Obj] = [
    {"name": "short.name", "failurePolicy": "Maybe", "matchPolicy": "Near", "timeoutSeconds": 31},
    {"name": "Not_A_Name", "sideEffects": "Some", "timeoutSeconds": 0, "reinvocationPolicy": "Always"},
    {"admissionReviewVersions": ["v2", "v2", "V_3"]},
    {"clientConfig": {"url": "https://127.0.0.1/", "service": SERVICE}},
    *({"clientConfig": {"url": url}} for url in URLS),
    {"clientConfig": {"service": {"port": 0}}},
    {"clientConfig": {"service": {"name": "hook"}}},
    *({"clientConfig": {"service": SERVICE | {"path": path}}} for path in ("validate", "//", "/a//B_/", "/a/")),
    {"rules": [{}, {"operations": ["*", "PATCH"], "apiGroups": ["*", ""], "apiVersions": ["*", ""], "scope": "All"}]},
    *({"rules": [RULE | {"resources": resources}]} for resources in RESOURCES),
    {"objectSelector": {"matchLabels": {"a b": "c"}}, "namespaceSelector": {"matchExpressions": [{"key": "a"}]}},
    {"matchConditions": [{}, {"name": "a b", "expression": "true"}, *[{"name": "a", "expression": "true"}] * 2]},
    *({"matchConditions": [{"name": "a", "expression": text}]} for text in EXPRESSIONS),
]


@scenario()
def configurations_get_defaults(api: Recorder) -> None:
    for kind in (MUTATING, VALIDATING):
        api.create(kind, kind(api.unique("plain"), webhooks=[PLAIN | {"rules": [RULE]}]), query=DRY)


@scenario()
def configurations_are_validated(api: Recorder) -> None:
    lists: list[list[Obj]] = [[{}], [PLAIN, PLAIN]]
    for webhooks in lists:
        api.create(VALIDATING, VALIDATING(api.unique("bad"), webhooks=webhooks), query=DRY)
    for fault in FAULTS:
        api.create(MUTATING, MUTATING(api.unique("bad"), webhooks=[PLAIN | fault]), query=DRY)


@scenario()
def configurations_are_updated_and_listed(api: Recorder) -> None:
    with serving(api) as server:
        api.alias(server.ca_bundle, "bundle")
        for kind in (MUTATING, VALIDATING):
            manifest = kind(name := api.unique("idle"), webhooks=[hook(api, server, rules=[])])
            api.create(kind, manifest)
            api.replace(kind, manifest)
            api.patch(kind, name, {"webhooks": [{"name": "one.example.com", "timeoutSeconds": 3}]}, "strategic")
            api.table(kind, name)
            api.delete(kind, name)


@scenario()
def policies_are_stored(api: Recorder) -> None:
    matching = {"namespaceSelector": own_namespace(api), "resourceRules": [rule("configmaps")]}
    spec = {"matchConstraints": matching, "validations": [{"expression": "true"}]}
    api.create(POLICIES, POLICIES(name := api.unique("policy"), spec=spec))
    binding = {"policyName": name, "validationActions": ["Audit"], "matchResources": matching}
    api.create(BINDINGS, BINDINGS(name, spec=binding | {"paramRef": {"name": "a", "parameterNotFoundAction": "Allow"}}))
    api.table(BINDINGS, name)
    table = api.quiet.table(POLICIES, name).body
    api.note("policy", [[column["name"] for column in table["columnDefinitions"]], table["rows"][0]["cells"][:-1]])


@scenario()
def policies_are_validated(api: Recorder) -> None:
    specs: list[Obj] = [
        {},
        {"failurePolicy": "Maybe", "paramKind": {}, "matchConstraints": {}, "validations": [{"reason": "Because"}]},
    ]
    for spec in specs:
        api.create(POLICIES, POLICIES(api.unique("bad"), spec=spec), query=DRY)
    specs = [
        {},
        {"policyName": "A", "paramRef": {}, "validationActions": ["Deny", "Warn", "Warn", "Log"]},
        {"paramRef": {"name": "a", "selector": {}, "parameterNotFoundAction": "Wait"}},
        {"matchResources": {"matchPolicy": "Near", "excludeResourceRules": [{}]}},
    ]
    for spec in specs:
        api.create(BINDINGS, BINDINGS(api.unique("bad"), spec=spec), query=DRY)
