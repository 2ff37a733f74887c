"""Pod Security admission."""

import random
from functools import partial

from conformance.client import Obj, Refused
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import DEPLOYMENTS, JOBS, NAMESPACES, PODS, SERVICE_ACCOUNTS
from conformance.harness.manifests import container, deployment, merged, parked_pod, template, with_metadata
from conformance.harness.rollouts import condition

POD_TEMPLATES = Kind("v1", "PodTemplate", "podtemplates")
CRON_JOBS = Kind("batch/v1", "CronJob", "cronjobs")
DRY = {"dryRun": "All"}
LOCKED: Obj = {
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "seccompProfile": {"type": "RuntimeDefault"},
}
CONTEXTS: list[Obj] = [  # for a pod or a container
    *({"runAsNonRoot": value} for value in (True, False)),
    *({"runAsUser": value} for value in (0, 1)),
    *(
        {name: {"type": kind}}
        for name in ("seccompProfile", "appArmorProfile")
        for kind in ("Unconfined", "RuntimeDefault")
    ),
    *({"seLinuxOptions": {"type": kind}} for kind in ("spc_t", "other_t", "container_t", "container_engine_t")),
    *({"seLinuxOptions": {name: "a"}} for name in ("user", "role", "level")),
]
CONTAINER_PARTS: list[Obj] = [
    *({"securityContext": context} for context in CONTEXTS),
    {"securityContext": {"privileged": True, "allowPrivilegeEscalation": None}},
    {"securityContext": {"privileged": False}},
    {"securityContext": {"capabilities": {"drop": ["KILL"]}}},
    *(
        {"securityContext": {"capabilities": {"add": add}}}
        for add in (["NET_BIND_SERVICE"], ["SYS_TIME", "KILL"], ["BPF"])
    ),
    {"livenessProbe": {"httpGet": {"host": "b.test", "port": 1}}, "startupProbe": {"tcpSocket": {"port": 1}}},
    {"lifecycle": {"preStop": {"httpGet": {"host": "a.test", "port": 1}}}},
]
SYSCTLS = [
    *("kernel.shm_rmid_forced", "kernel.msgmax", "net.ipv4.ip_local_port_range", "net.ipv4.tcp_syncookies"),
    *("net.ipv4.ping_group_range", "net.ipv4.ip_unprivileged_port_start", "net.ipv4.ip_local_reserved_ports"),
    *("net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes"),
    *("net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem", "net.core.somaxconn"),
]
VOLUMES: list[Obj] = [
    {"hostPath": {"path": "/"}},
    {"nfs": {"server": "a", "path": "/"}},
    {"iscsi": {"targetPortal": "a", "iqn": "iqn.2001-04.test.a:b", "lun": 0}},
    {"emptyDir": {}},
    {"configMap": {"name": "a"}},
    {"csi": {"driver": "a.test"}},
]
SPECIAL: list[Obj] = [
    {"spec": {"hostNetwork": True, "hostPID": True, "hostIPC": True}},
    {"spec": {"securityContext": {"sysctls": [{"name": name, "value": "1"} for name in SYSCTLS]}}},
    {
        "spec": {
            "hostUsers": False,
            "containers": [container(securityContext={"procMount": "Unmasked", "runAsUser": 0})],
        }
    },
    {"spec": {"os": {"name": "windows"}}},
    {"spec": {"hostNetwork": True, "securityContext": {"windowsOptions": {"hostProcess": True}}}},
    {"spec": {"containers": [container(ports=[{"containerPort": 1, "hostPort": 80}, {"containerPort": 2}])]}},
    {"spec": {"containers": [container(f"c{n}", ports=[{"containerPort": 1, "hostPort": n}]) for n in (9, 10)]}},
    {"metadata": {"annotations": {"container.apparmor.security.beta.kubernetes.io/main": "unconfined"}}},
    {"metadata": {"annotations": {"container.apparmor.security.beta.kubernetes.io/main": "localhost/a"}}},
    {"metadata": {"annotations": {"seccomp.security.alpha.kubernetes.io/pod": "unconfined"}}},
]


def labels(**modes: str | None) -> Obj:
    return {f"pod-security.kubernetes.io/{mode.replace('_', '-')}": value for mode, value in modes.items()}


def namespace(api: Recorder, name: str, **modes: str) -> str:
    """A new one, since the real server reads a changed label from a cache that lags."""
    api.quiet.create(NAMESPACES, with_metadata(NAMESPACES(name := api.unique(name)), labels=labels(**modes)))
    api.wait(SERVICE_ACCOUNTS, "default", namespace=name)
    return name


def is_refused(api: Recorder, pod: Obj) -> bool:
    try:
        return not api.quiet.create(PODS, pod, query=DRY)
    except Refused:
        return True


def random_pod(chance: random.Random) -> Obj:
    def some_container(name: str) -> Obj:
        made = container(name, securityContext=LOCKED) if chance.random() < 0.6 else container(name)
        for part in chance.sample(CONTAINER_PARTS, chance.randrange(4)):
            made = merged(made, part)
        return made

    context: Obj = {}
    for part in chance.sample(CONTEXTS, chance.randrange(4)):
        context = merged(context, part)
    return parked_pod(
        "a",
        securityContext=context,
        containers=[some_container(name) for name in chance.sample("xy", chance.randint(1, 2))],
        initContainers=[some_container("z") | {"restartPolicy": "Always"}] * chance.randrange(2),
        volumes=[{"name": f"v{n}"} | source for n, source in enumerate(chance.choices(VOLUMES, k=chance.randrange(3)))],
    )


@scenario()
def standards(api: Recorder) -> None:
    """Each pair of versions is on either side of a change."""
    chance = random.Random(1)
    for level, versions in (
        ("baseline", "latest v1.99 v1.33 v1.32 v1.31 v1.30 v1.29 v1.28 v1.27 v1.26 v1.19 v1.18"),
        ("restricted", "latest v1.25 v1.24 v1.23 v1.22 v1.21 v1.19 v1.18 v1.8 v1.7"),
    ):
        for version in versions.split():
            where = namespace(api, f"{level}-{version.replace('.', '-')}", enforce=level, enforce_version=version)
            pods = [merged(parked_pod("a"), special) for special in SPECIAL]
            for pod in pods + [random_pod(chance) for _ in range(60 if version == "latest" else 8)]:
                api.create(PODS, pod, namespace=where, query=DRY)


@scenario()
def warnings(api: Recorder) -> None:
    shared = template("a", hostPID=True, restartPolicy="Never")
    for number, modes in enumerate(
        (
            {"warn": "restricted"},
            {"audit": "restricted"},
            {"enforce": "baseline", "enforce_version": "v1.20"},
            {"enforce": "baseline", "warn": "restricted"},
            {"enforce": "restricted", "warn": "privileged"},
            {"enforce": "restricted", "enforce_version": "v1.30", "warn_version": "v1.7"},
        )
    ):
        where = namespace(api, f"modes-{number}", **modes)
        for kind, manifest in (
            (PODS, parked_pod("a")),
            (PODS, parked_pod("a", hostPID=True)),
            (DEPLOYMENTS, deployment("a", template=template("a", hostPID=True))),
            (POD_TEMPLATES, POD_TEMPLATES("a", template=shared)),
            (JOBS, JOBS("a", spec={"template": shared})),
            (CRON_JOBS, CRON_JOBS("a", spec={"schedule": "@daily", "jobTemplate": {"spec": {"template": shared}}})),
        ):
            api.create(kind, manifest, namespace=where, query=DRY)


@scenario()
def labelling_a_namespace(api: Recorder) -> None:
    wrong = labels(
        enforce="strict", enforce_version="1.30", audit="", warn="Baseline", warn_version="v1.030", other="a"
    )
    api.create(NAMESPACES, with_metadata(NAMESPACES(api.unique("wrong")), labels=wrong))
    for names, spec in (("cba", {}), ("ed", {"hostPID": True}), ("f", {"hostNetwork": True})):
        for name in names:
            api.quiet.create(PODS, parked_pod(name, **spec))
    api.quiet.create(PODS, parked_pod("last", volumes=[{"name": "v", "hostPath": {"path": "/"}}]))
    probe = partial(api.quiet.patch, NAMESPACES, api.namespace, {"metadata": {"labels": labels(enforce="baseline")}})
    api.wait_until(lambda: "last" in str(probe(query=DRY).warnings), "the server's cache to have every pod")
    for modes in (
        {"enforce": "x"},
        {"enforce": "baseline"},
        {"enforce": "restricted"},
        {"warn": "restricted"},
        {"enforce": "baseline"},
        {"enforce_version": "v1.30"},
        {"enforce": None, "enforce_version": None},
    ):
        api.patch(NAMESPACES, api.namespace, {"metadata": {"labels": labels(**modes)}})


@scenario()
def pods_that_exist(api: Recorder) -> None:
    api.quiet.create(PODS, parked_pod("a", hostPID=True))
    api.quiet.create(PODS, parked_pod("b"))
    api.quiet.patch(NAMESPACES, api.namespace, {"metadata": {"labels": labels(enforce="baseline")}})
    api.wait_until(lambda: is_refused(api, parked_pod("c", hostPID=True)), "the label to be in force")
    api.patch(PODS, "a", {"metadata": {"labels": {"a": "b"}}, "spec": {"activeDeadlineSeconds": 999}})
    api.patch(PODS, "a", {"spec": {"containers": [container(image="shop:2")]}}, "strategic")
    for context in ({"privileged": True}, {}):
        debugger = {"spec": {"ephemeralContainers": [container("debug", securityContext=context)]}}
        api.patch(PODS, "b", debugger, "strategic", sub="ephemeralcontainers")
    api.create(DEPLOYMENTS, deployment("web", template=template("web", hostPID=True)))
    stuck = api.wait(DEPLOYMENTS, "web", lambda found: condition(found, "ReplicaFailure")["status"] == "True")
    api.note("why", condition(stuck, "ReplicaFailure")["message"].partition(" is forbidden")[2])
