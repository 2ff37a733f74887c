"""A real control plane with one real node: kubelet, containerd and runc. It needs root and Debian.

The node lives in namespaces of its own, where its root is an unprivileged user of the machine, so it changes no setting
there. Its network has no way out, and the calling process joins it for good. Containers get no cgroups, so limits are
not enforced. There is no DNS and no kube-proxy.
"""

import contextlib
import ctypes
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import orjson

from conformance import tools
from conformance.client import Connection, Server, poll
from conformance.real import PROGRAMS, launcher

from . import image

DEBIAN_PACKAGES = ("containerd", "runc", "busybox-static", "containernetworking-plugins", "iproute2")
KUBELET = tools.Package("kubernetes-node", "1.34.3", ("kubelet",))
_OWNER = 200_000
"""The user of the machine that is root on the node."""
_MOUNT, _UTS, _IPC, _USER, _NET = 0x20000, 0x4000000, 0x8000000, 0x10000000, 0x40000000
_PR_SET_PDEATHSIG = 1
_CONTAINERD = """version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/pause:1"
disable_cgroup = true
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
containerd = {{snapshotter = "native"}}
cni = {{bin_dir = "/usr/lib/cni", conf_dir = "{home}/cni"}}
"""
_BRIDGE = {
    "type": "bridge",
    "bridge": "pods",
    "isGateway": True,
    "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"},
}
_KUBELET_CONFIG = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "featureGates": {"KubeletInUserNamespace": True},
    "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failSwapOn": False,
    "makeIPTablesUtilChains": False,
    "localStorageCapacityIsolation": False,
    "evictionHard": {"memory.available": "0%"},
    "imageGCHighThresholdPercent": 100,
    "oomScoreAdj": 0,
    "resolvConf": "",
    "clusterDNS": ["10.96.0.10"],
    "clusterDomain": "cluster.local",
    "syncFrequency": "5s",
}
_BOOT = """set -e
mount -t proc proc /proc
for folder in /run /var/lib /var/log /opt /usr/libexec; do mount -t tmpfs tmpfs $folder; done
for folder in /sys/fs/cgroup/*/; do mount -o remount,bind,ro $folder; done
hostname node-1
ip link set lo up; ip link add node type bridge; ip addr add 10.200.0.1/24 dev node; ip link set node up
containerd --config containerd.toml >containerd.log 2>&1 &
until ctr version >/dev/null 2>&1; do sleep 0.1; done
ctr -n k8s.io images import --snapshotter native images.tar >/dev/null
touch up
until [ -e go ]; do sleep 0.1; done
exec ./kubelet --config kubelet.json --kubeconfig kubeconfig --node-ip 10.200.0.1 >kubelet.log 2>&1
"""


def install_debian_packages(*names: str) -> None:
    states = subprocess.run(["dpkg-query", "-Wf", "${db:Status-Status} ", *names], capture_output=True, text=True)
    if states.stdout.split() != ["installed"] * len(names):
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "install", "-qqy", "--no-install-recommends", *names], check=True, env=environment)


def _call(function: str, *arguments: int) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def _furnish(home: Path) -> None:
    (home / "cni").mkdir()
    (home / "cni/pods.conflist").write_bytes(
        orjson.dumps({"cniVersion": "0.4.0", "name": "pods", "plugins": [_BRIDGE]})
    )
    (home / "containerd.toml").write_text(_CONTAINERD.format(home=home))
    (home / "kubelet.json").write_bytes(orjson.dumps(_KUBELET_CONFIG))
    (home / "images.tar").write_bytes(image.archive())
    shutil.copy(KUBELET.links["kubelet"], home)
    os.chown(home, _OWNER, _OWNER)
    home.chmod(0o755)


def _boot(home: Path) -> int:
    """Returns a process in the node's namespaces. All of the node ends with it, and it ends with the caller."""
    if pid := os.fork():
        os.waitpid(pid, os.WUNTRACED)
        for name in ("uid_map", "gid_map"):
            Path(f"/proc/{pid}/{name}").write_text(f"0 {_OWNER} 65536")
        os.kill(pid, signal.SIGCONT)
        return pid
    try:
        _call("unshare", _USER | _NET | _MOUNT | _UTS | _IPC)
        os.kill(os.getpid(), signal.SIGSTOP)
        os.setgroups([])
        os.setgid(0)
        os.setuid(0)
        os.chdir(home)
        _call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL)
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(home)}
        os.execve("/usr/bin/unshare", ["unshare", "--pid", "--kill-child", "sh", "-c", _BOOT], environment)
    finally:
        os._exit(1)


@contextlib.contextmanager
def cluster() -> Iterator[Server]:
    """Call it before any thread is started, since only later ones share the node's network."""
    install_debian_packages(*DEBIAN_PACKAGES)
    tools.install(KUBELET)
    for program in (*PROGRAMS, "kubectl"):
        tools.require(program)
    with contextlib.ExitStack() as stack:
        home, plane = (Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="node-", dir="/tmp"))) for _ in "12")
        _furnish(home)
        node = _boot(home)
        stack.callback(os.waitpid, node, 0)
        stack.callback(os.kill, node, signal.SIGKILL)
        poll((home / "up").exists, "the container runtime", timeout=90)
        with open(f"/proc/{node}/ns/net") as network:
            _call("setns", network.fileno(), _NET)

        programs, etcd = stack.enter_context(launcher.Programs(plane)), f"http://{launcher.LOOPBACK}:2379"
        server = Server(f"https://{launcher.LOOPBACK}:6443", launcher.write_keys(plane), secrets.token_urlsafe())
        (plane / "users.csv").write_text(f"{server.token},admin,1,system:masters\n")
        for folder in (plane, home):
            server.write_kubeconfig(folder / "kubeconfig")
        os.chown(home / "kubeconfig", _OWNER, _OWNER)
        programs.start("etcd", launcher.etcd_flags(etcd, 2380))
        flags = launcher.api_server_flags(etcd, 6443) | {"kubelet-preferred-address-types": "InternalIP"}
        programs.start("kube-apiserver", flags)
        connection = stack.enter_context(contextlib.closing(Connection(server)))
        programs.wait_for(connection, "/readyz")
        programs.start("kube-scheduler", launcher.CLIENT_FLAGS)
        programs.start("kube-controller-manager", launcher.controller_manager_flags())
        (home / "go").touch()
        programs.wait_for(connection, "/api/v1/nodes/node-1")

        def is_ready() -> bool:
            conditions = connection.call("GET", "/api/v1/nodes/node-1")["status"]["conditions"]
            return any((each["type"], each["status"]) == ("Ready", "True") for each in conditions)

        poll(is_ready, "a ready node", timeout=90)
        yield server
