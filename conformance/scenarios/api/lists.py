"""Lists: selectors, pages and tables."""

from conformance.harness import Recorder, Reply, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS, SECRETS
from conformance.harness.manifests import config_map, deployment, parked_pod, with_metadata
from conformance.harness.rollouts import rolled_out


def names(reply: Reply) -> list[str]:
    return [item["metadata"]["name"] for item in reply.body["items"]]


@scenario()
def list_is_in_name_order(api: Recorder) -> None:
    api.list(SECRETS)
    for name in ("oak", "ash", "ash-2", "ash.1"):
        api.quiet.create(SECRETS, SECRETS(name))
    api.list(SECRETS)
    api.list(SECRETS, namespace=None, fields=f"metadata.namespace={api.namespace}")
    api.list(SECRETS, namespace=api.unique("absent"))


@scenario()
def label_selectors(api: Recorder) -> None:
    labelled = {"ash": {"tier": "a", "age": "3"}, "elm": {"tier": "b", "age": "20"}, "fir": {"tier": ""}, "oak": {}}
    for name, labels in labelled.items():
        api.quiet.create(SECRETS, SECRETS(name, metadata={"labels": labels}))
    equality = ("tier=a", "tier==b", "tier!=a", "tier=", " tier = a , age ")
    for selector in (*equality, "tier", "!tier", "tier in (a,b)", "tier notin (a)", "age>3", "age<20"):
        api.note(selector, names(api.quiet.list(SECRETS, labels=selector)))


@scenario()
def field_selectors(api: Recorder) -> None:
    for name, policy in (("ash", "Never"), ("birch", "Never"), ("cedar", "Always")):
        api.quiet.create(PODS, parked_pod(name, restartPolicy=policy))
    for selector in (
        "spec.restartPolicy=Never",
        "spec.restartPolicy==Never,metadata.name!=birch",
        "spec.nodeName=",
        "status.phase!=Pending",
        "metadata.name=ash,metadata.name=ash",
    ):
        api.note(selector, names(api.quiet.list(PODS, fields=selector)))
    api.list(PODS, fields="spec.hostname=x")
    api.list(SECRETS, fields="data.a=x")


@scenario()
def malformed_selectors(api: Recorder) -> None:
    for selector in ("a in (", "a=b=c", "a=b,", "a>x"):
        api.list(SECRETS, labels=selector)
    api.list(SECRETS, fields="metadata.name")


@scenario()
def pages_are_of_one_moment(api: Recorder) -> None:
    for name in "abcde":
        api.quiet.create(SECRETS, SECRETS(name, metadata={"labels": {"vowel": str(name in "ae")}}))
    page = first = api.list(SECRETS, query={"limit": 2}).body["metadata"]
    api.quiet.delete(SECRETS, "c")
    api.quiet.create(SECRETS, SECRETS("cc"))
    while "continue" in page:
        page = api.list(SECRETS, query={"limit": 2, "continue": page["continue"]}).body["metadata"]
        api.note("same version as the first page", page["resourceVersion"] == first["resourceVersion"])
    api.list(SECRETS, labels="vowel=True", query={"limit": 1})
    api.list(SECRETS, query={"limit": 5})


@scenario()
def tables(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, with_metadata(config_map("settings", a="1", b="2"), labels={"tier": "web"}))
    api.table(CONFIG_MAPS, labels="tier=web")
    api.table(CONFIG_MAPS, "settings", query={"includeObject": "Object"})
    api.table(CONFIG_MAPS, "settings", query={"includeObject": "None"})
    api.table(CONFIG_MAPS, "absent")
    api.table(SECRETS)
    api.quiet.create(PODS, parked_pod("birch"))
    api.table(PODS)
    api.quiet.create(DEPLOYMENTS, deployment("web"))
    rolled_out(api, "web")
    api.table(DEPLOYMENTS, query={"includeObject": "None"})
