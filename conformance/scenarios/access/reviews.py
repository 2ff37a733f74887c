"""Asking what someone may do."""

from conformance.harness import Kind, Recorder, scenario

from ._common import ACCESS_REVIEWS, ROLE_BINDINGS, acting_as, binding, grant, rule, wait_until_allowed

LOCAL = Kind("authorization.k8s.io/v1", "LocalSubjectAccessReview", "localsubjectaccessreviews")
OWN = Kind("authorization.k8s.io/v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews", namespaced=False)
RULES = Kind("authorization.k8s.io/v1", "SelfSubjectRulesReview", "selfsubjectrulesreviews", namespaced=False)
URL = {"nonResourceAttributes": {"verb": "get", "path": "/apis/apps"}}


@scenario()
def access(api: Recorder) -> None:
    account = f"system:serviceaccount:{api.namespace}:robot"
    grant(api, "dana", rule("get", "pods"))
    subjects = [{"kind": "ServiceAccount", "name": "robot"}]
    api.quiet.create(ROLE_BINDINGS, binding("robot", "Role/granted", "") | {"subjects": subjects})
    wait_until_allowed(api, account, rule("get", "pods"))
    for verb in ("get", "delete"):
        spec = {"resourceAttributes": {"namespace": api.namespace, "verb": verb, "resource": "pods"}}
        for who in ({"user": "dana"}, {"user": account}, {"groups": ["system:masters"]}):
            api.create(ACCESS_REVIEWS, {"spec": spec | who})
        api.create(LOCAL, {"spec": spec | {"user": "dana"}})
        api.create(OWN, {"spec": spec}, headers=acting_as("dana"))
    api.create(OWN, {"spec": URL}, headers=acting_as("dana"))
    api.create(ACCESS_REVIEWS, {"spec": URL | {"user": "dana"}})
    api.create(ACCESS_REVIEWS, {"spec": URL | {"user": "dana"}}, headers=acting_as("dana"))
    api.list(ACCESS_REVIEWS)


@scenario()
def invalid_reviews(api: Recorder) -> None:
    for kind in (ACCESS_REVIEWS, LOCAL, OWN):
        api.create(kind, kind(None))
        api.create(kind, kind(None, spec=URL | {"user": "dana", "resourceAttributes": {}}))
        api.create(kind, kind("named", spec={"user": "dana", "resourceAttributes": {}}))
    both = {"rawSelector": "a=b", "requirements": [{"key": "a", "operator": "Exists"}]}
    api.create(OWN, {"spec": {"resourceAttributes": {"fieldSelector": {}, "labelSelector": both}}})
    api.create(RULES, {})


@scenario()
def rules(api: Recorder) -> None:
    api.quiet.create(ROLE_BINDINGS, binding("dangling", "ClusterRole/gone", "dana"))
    grant(api, "dana", rule("get", "pods", names="web"))
    for namespace in (api.namespace, "default"):
        review = api.quiet.create(RULES, {"spec": {"namespace": namespace}}, headers=acting_as("dana")).body
        for name in ("resourceRules", "nonResourceRules"):  # the real server takes bindings in a random order
            review["status"][name].sort(key=str)
        api.note("review", review)


@scenario()
def a_review_is_no_table(api: Recorder) -> None:
    review = {"spec": {"nonResourceAttributes": {"verb": "get", "path": "/"}}}
    table = "application/json;as=Table;v=v1;g=meta.k8s.io"
    for accept in (table, f"{table},application/json"):
        api.request(
            "POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review, headers={"Accept": accept}
        )
