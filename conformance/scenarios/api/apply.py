"""Server-side apply and managedFields."""

import random

import orjson

from conformance.harness import Kind, Obj, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS, SERVICES
from conformance.harness.manifests import config_map, container, deployment, parked_pod, with_metadata

POD_TEMPLATES = Kind("v1", "PodTemplate", "podtemplates")


def pod_template(*containers: Obj, **spec: object) -> Obj:
    return POD_TEMPLATES("boat", template={"spec": {"containers": list(containers), **spec}})


def note_owners(api: Recorder, kind: Kind, name: str) -> None:
    """Without the controller's entry, which comes when it comes."""
    entries = api.quiet.get(kind, name).body["metadata"].get("managedFields", [])
    api.note("owners", {"managedFields": [each for each in entries if each["manager"] != "kube-controller-manager"]})


@scenario()
def conflicts_and_force(api: Recorder) -> None:
    api.apply(CONFIG_MAPS, config_map("loom", a="1", b="1"), "warp")
    api.apply(CONFIG_MAPS, config_map("loom", a="2"), "weft")
    api.apply(CONFIG_MAPS, config_map("loom", a="2", b="2"), "weft")
    api.apply(CONFIG_MAPS, config_map("loom", a="2"), "weft", force=True)
    api.apply(CONFIG_MAPS, config_map("loom", c="1"), "warp")
    api.patch(CONFIG_MAPS, "loom", {"data": {"c": "2"}})
    api.apply(CONFIG_MAPS, config_map("loom", c="1"), "warp")


@scenario()
def a_shared_field_stays_until_its_last_owner_lets_go(api: Recorder) -> None:
    for manager in ("warp", "weft", "weft"):
        api.apply(CONFIG_MAPS, with_metadata(config_map("loom", a="1"), labels={manager: "yes"}), manager)
    api.apply(CONFIG_MAPS, config_map("loom", a="2"), "warp")
    api.apply(CONFIG_MAPS, config_map("loom"), "warp")
    api.apply(CONFIG_MAPS, config_map("loom"), "weft")


@scenario()
def lists_merge_by_their_type(api: Recorder) -> None:
    main = container(args=["a"], ports=[{"containerPort": 80, "name": "web"}])
    api.apply(POD_TEMPLATES, with_metadata(pod_template(main, container("oar")), finalizers=["a.test/a"]), "warp")
    api.apply(POD_TEMPLATES, with_metadata(pod_template(container("sail")), finalizers=["a.test/b"]), "weft")
    api.apply(POD_TEMPLATES, pod_template({"name": "main", "args": ["a", "b"]}), "hook")
    api.apply(POD_TEMPLATES, pod_template({"name": "main", "ports": [{"containerPort": 80, "name": "www"}]}), "hook")
    api.apply(POD_TEMPLATES, pod_template({"name": "oar", "workingDir": "/deck"}, nodeSelector={"a": "b"}), "hook")
    api.apply(POD_TEMPLATES, pod_template(container("sail"), nodeSelector={"c": "d"}), "weft")
    api.apply(POD_TEMPLATES, pod_template(container("keel"), main), "warp")
    api.apply(POD_TEMPLATES, pod_template(container("sail")), "weft")
    api.apply(POD_TEMPLATES, pod_template(container("oar"), main), "warp")


@scenario()
def managers_take_turns_at_random(api: Recorder) -> None:
    chance = random.Random(7)

    def some(*choices: object) -> list:
        return chance.sample(choices, chance.randint(0, len(choices)))

    def any_container(name: str) -> Obj:
        env = [{"name": variable, "value": chance.choice("12")} for variable in some(*"ABCD")]
        limits = {resource: chance.choice(("1", "2")) for resource in some("cpu", "memory")}
        extras = ("env", env), ("resources", {"limits": limits}), ("args", some("a", "b")), ("securityContext", {})
        return container(name, **dict(some(*extras)))

    api.quiet.apply(POD_TEMPLATES, pod_template(container("keel")), "shipwright")
    for _ in range(150):
        extras = some(("securityContext", dict(some(("runAsUser", 1), ("fsGroup", 2)))), ("hostname", "h"))
        manifest = pod_template(*map(any_container, some("oar", "sail", "mast")), **dict(extras))
        manifest = with_metadata(manifest, **dict(some(("labels", dict.fromkeys(some(*"abc"), "x")))))
        manager = chance.choice(("warp", "weft", "hook"))
        if chance.random() < 0.2:
            api.patch(POD_TEMPLATES, "boat", manifest, "strategic", query={"fieldManager": manager})
        else:
            api.apply(POD_TEMPLATES, manifest, manager, force=True)


@scenario()
def refused_bodies(api: Recorder) -> None:
    base = config_map("loom")
    api.patch(CONFIG_MAPS, "loom", base, "apply")
    for body in (
        {},
        "[]",
        base | {"apiVersion": "v2"},
        base | {"kind": "Secret"},
        base | {"colour": "red"},
        base | {"data": {"a": 1}},
        base | {"data": {"a": {"b": 1}}},
        base | {"data": [1]},
        base | {"immutable": "yes"},
        base | {"metadata": {}},
        with_metadata(base, name="other"),
        with_metadata(base, namespace="other"),
        with_metadata(base, uid="1"),
        with_metadata(base, generation="one"),
        with_metadata(base, finalizers="a.test/a"),
        with_metadata(base, finalizers=["a.test/a", "a.test/a"]),
        with_metadata(base, ownerReferences=[None]),
        with_metadata(base, managedFields=[{}]),
        with_metadata(base, labels={"a b": ""}),
    ):
        api.patch(CONFIG_MAPS, "loom", body, "apply", query={"fieldManager": "warp"})
    api.apply(POD_TEMPLATES, pod_template(container(), container()), "warp")
    api.get(CONFIG_MAPS, "loom")


@scenario()
def yaml_nulls_dry_runs_and_versions(api: Recorder) -> None:
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: loom}\ndata: {a: '1', b: null}\n"
    api.patch(CONFIG_MAPS, "loom", text, "apply", query={"fieldManager": "warp", "dryRun": "All"})
    first = api.patch(CONFIG_MAPS, "loom", text, "apply", query={"fieldManager": "warp"}).body
    api.apply(CONFIG_MAPS, config_map("loom") | {"data": None}, "weft")
    api.apply(CONFIG_MAPS, config_map("loom", a="2"), "warp", query={"dryRun": "All"})
    api.apply(CONFIG_MAPS, config_map("loom", a="3"), "warp")
    stale = with_metadata(config_map("loom", a="4"), resourceVersion=first["metadata"]["resourceVersion"])
    api.apply(CONFIG_MAPS, stale, "warp")
    api.apply(CONFIG_MAPS, with_metadata(config_map("loom"), uid="1"), "warp")


@scenario()
def status_is_applied_apart(api: Recorder) -> None:
    condition = {"type": "a.test/moored", "status": "True"}
    status = PODS("birch", status={"conditions": [condition], "message": "moored"})
    api.apply(PODS, status, "weft", sub="status")
    api.apply(PODS, parked_pod("birch") | {"status": {"message": "ignored"}}, "warp")
    api.apply(PODS, status | {"spec": {"hostname": "ignored"}}, "weft", sub="status")
    api.apply(PODS, PODS("birch", status={"message": "adrift"}), "hook", sub="status")
    api.apply(PODS, PODS("birch", status={"message": "moored"}), "weft", sub="status")


@scenario()
def scale_shares_the_replicas_field(api: Recorder) -> None:
    web = deployment("web", replicas=0, paused=True)
    scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "web"}, "spec": {"replicas": 1}}
    api.apply(DEPLOYMENTS, scale, "weft", sub="scale")
    api.quiet.apply(DEPLOYMENTS, web, "warp")
    api.apply(DEPLOYMENTS, scale, "weft", sub="scale")
    api.quiet.apply(DEPLOYMENTS, scale, "weft", force=True, sub="scale")
    note_owners(api, DEPLOYMENTS, "web")
    api.apply(DEPLOYMENTS, web, "warp")
    for replicas in (2, 0):
        api.quiet.patch(DEPLOYMENTS, "web", {"spec": {"replicas": replicas}}, sub="scale")
        note_owners(api, DEPLOYMENTS, "web")


@scenario()
def allocated_values_survive_an_apply(api: Recorder) -> None:
    service = SERVICES("web", spec={"type": "NodePort", "ports": [{"port": 80}]})
    api.apply(SERVICES, service, "warp")
    api.apply(SERVICES, service, "warp")
    api.apply(SERVICES, SERVICES("web", spec={"ports": [{"port": 80}]}), "warp")


@scenario()
def clients_may_edit_and_clear_the_entries(api: Recorder) -> None:
    created = api.create(CONFIG_MAPS, config_map("loom", a="1")).body
    [entry] = created["metadata"]["managedFields"]
    for entries in ([], [entry | {"operation": "Odd"}], [entry | {"manager": "renamed"}], [{}]):
        api.patch(CONFIG_MAPS, "loom", {"metadata": {"managedFields": entries}})
    api.patch(CONFIG_MAPS, "loom", {"data": {"b": "1"}})
    api.apply(CONFIG_MAPS, config_map("loom", a="2"), "warp")
    api.apply(CONFIG_MAPS, config_map("loom", c="1"), "warp")


@scenario()
def the_oldest_updaters_are_folded_into_one(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("loom"))
    for number in range(13):
        api.quiet.patch(CONFIG_MAPS, "loom", {"data": {f"k{number}": ""}}, query={"fieldManager": f"m{number:02}"})
    api.get(CONFIG_MAPS, "loom")


@scenario()
def kubectl_moves_from_client_side_and_back(api: Recorder) -> None:
    shown = ("-f", "-", "-o", "json", "--show-managed-fields")
    api.kubectl("apply", *shown, stdin=config_map("loom", a="1", b="1", c="1"))
    api.quiet.patch(CONFIG_MAPS, "loom", {"data": {"c": "2"}})
    api.kubectl("apply", "--server-side", *shown, stdin=config_map("loom", a="2", c="3"))
    api.kubectl("apply", "--server-side", *shown, stdin=config_map("loom", a="2"))
    api.get(CONFIG_MAPS, "loom")
    api.kubectl("apply", *shown, stdin=config_map("loom", d="1"))


@scenario()
def kubectl_diff_and_prune(api: Recorder) -> None:
    def write(*manifests: Obj) -> None:
        labelled = [with_metadata(each, labels={"set": "loom"}) for each in manifests]
        (api.folder / "all.json").write_bytes(orjson.dumps({"apiVersion": "v1", "kind": "List", "items": labelled}))

    write(config_map("warp", a="1"), config_map("weft", a="1"))
    api.kubectl("apply", "-f", "all.json")
    write(config_map("warp", a="2"))
    for mode in ("--server-side=false", "--server-side"):
        api.kubectl("diff", mode, "-f", "all.json")
    api.kubectl("apply", "-f", "all.json", "--prune", "-l", "set=loom", "--prune-allowlist=core/v1/ConfigMap")
    api.list(CONFIG_MAPS, labels="set=loom")


@scenario()
def a_scale_needs_no_name(api: Recorder) -> None:
    api.quiet.create(DEPLOYMENTS, deployment("web", replicas=0, paused=True))
    scale = {"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": 1}}
    query = {"fieldManager": "weft", "force": True}
    api.note("spec", api.quiet.patch(DEPLOYMENTS, "web", scale, "apply", sub="scale", query=query).body["spec"])
