"""Namespaces, and what each one is given."""

from conformance.harness import Obj, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, NAMESPACES, PODS, SERVICE_ACCOUNTS
from conformance.harness.manifests import config_map, parked_pod, with_metadata

HOLD = "example.com/hold"
RELEASE = {"metadata": {"finalizers": None}}
DRY = {"dryRun": "All"}


def _reports(namespace: Obj) -> bool:
    return bool(namespace["status"]["conditions"])


@scenario()
def writes(api: Recorder) -> None:
    name = api.unique("shop")
    for bad in (NAMESPACES("a.b"), NAMESPACES("Big"), NAMESPACES(name, spec={"finalizers": ["bare", "a b/c"]})):
        api.create(NAMESPACES, bad, query=DRY)
    api.create(NAMESPACES, NAMESPACES(None, metadata={"generateName": "shop-"}), query=DRY)
    api.create(NAMESPACES, NAMESPACES(name, spec={"finalizers": [HOLD]}, status={"phase": "Terminating"}))
    api.patch(NAMESPACES, name, {"metadata": {"labels": {"kubernetes.io/metadata.name": "x", "tier": "a"}}})
    api.patch(NAMESPACES, name, {"spec": {"finalizers": None}, "status": {"phase": "Terminating"}})
    api.patch(NAMESPACES, name, {"status": {"phase": "Terminating"}}, sub="status")
    api.patch(NAMESPACES, name, {"status": {"conditions": [{"type": "Odd", "status": "True"}]}}, sub="status")
    api.replace(NAMESPACES, NAMESPACES(name, spec={"finalizers": ["bare"]}), sub="finalize")
    api.replace(NAMESPACES, NAMESPACES(name, spec={"finalizers": ["kubernetes"]}), sub="finalize")
    api.table(NAMESPACES, name)
    for phase in ("Active", "Terminating"):
        api.list(NAMESPACES, fields=f"metadata.name={name},status.phase={phase}")
    for immortal in ("default", "kube-system", "kube-public"):
        api.delete(NAMESPACES, immortal, {"dryRun": ["All"]})


@scenario()
def lifecycle(api: Recorder) -> None:
    name = api.unique("shop")
    api.create(CONFIG_MAPS, config_map("early"), namespace=name)
    api.quiet.create(NAMESPACES, NAMESPACES(name))
    api.quiet.create(CONFIG_MAPS, config_map("plain"), namespace=name)
    api.quiet.create(CONFIG_MAPS, with_metadata(config_map("held"), finalizers=[HOLD]), namespace=name)
    api.delete(NAMESPACES, name)
    api.wait(NAMESPACES, name, _reports)
    api.get(NAMESPACES, name)
    api.delete(NAMESPACES, name)
    api.list(CONFIG_MAPS, namespace=name)
    api.create(CONFIG_MAPS, config_map("late"), namespace=name)
    api.create(CONFIG_MAPS, CONFIG_MAPS(None, metadata={"generateName": "late-"}), namespace=name)
    api.patch(CONFIG_MAPS, "held", RELEASE, namespace=name)
    api.wait_gone(NAMESPACES, name)
    api.create(NAMESPACES, NAMESPACES(name))
    api.get(CONFIG_MAPS, "held", namespace=name)


@scenario()
def pods_go_first(api: Recorder) -> None:
    api.quiet.create(PODS, with_metadata(parked_pod("held"), finalizers=[HOLD]))
    api.quiet.create(CONFIG_MAPS, config_map("plain"))
    api.quiet.delete(NAMESPACES, api.namespace)
    api.note("status", api.wait(NAMESPACES, api.namespace, _reports)["status"])
    api.get(CONFIG_MAPS, "plain")
    api.quiet.patch(PODS, "held", RELEASE)


@scenario()
def another_finalizer_outlasts_the_content(api: Recorder) -> None:
    name = api.unique("shop")
    api.quiet.create(NAMESPACES, NAMESPACES(name, spec={"finalizers": [HOLD]}))
    api.quiet.delete(NAMESPACES, name)
    emptied = api.wait(NAMESPACES, name, lambda namespace: namespace["spec"]["finalizers"] == [HOLD])
    api.get(NAMESPACES, name)
    api.replace(NAMESPACES, emptied | {"spec": {}}, sub="finalize")
    api.get(NAMESPACES, name)


@scenario()
def furnishings_come_back(api: Recorder) -> None:
    for kind, name in ((SERVICE_ACCOUNTS, "default"), (CONFIG_MAPS, "kube-root-ca.crt")):
        api.delete(kind, name)
        api.wait(kind, name, bool)
        api.get(kind, name)
    api.quiet.patch(CONFIG_MAPS, "kube-root-ca.crt", {"data": {"ca.crt": "forged", "extra": "1"}})
    api.wait(CONFIG_MAPS, "kube-root-ca.crt", lambda bundle: "extra" not in bundle["data"])
    api.get(CONFIG_MAPS, "kube-root-ca.crt")
