"""Start the programs of a control plane as children of this process, tuned to be as quick as they can be."""

import contextlib
import datetime
import ipaddress
import secrets
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from conformance import tools
from conformance.client import Connection, Server, poll
from conformance.real import kubelet
from fakeapi.auth import pki

LOOPBACK = "127.0.0.1"
CLIENT_FLAGS = {
    "kubeconfig": "kubeconfig",
    "leader-elect": "false",
    "secure-port": "0",
    "kube-api-qps": "100000",
    "kube-api-burst": "100000",
}


class Programs(contextlib.ExitStack):
    """Child processes that run in one folder, log to it and end with this context."""

    def __init__(self, home: Path) -> None:
        super().__init__()
        self._home = home
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, flags: dict[str, str]) -> None:
        command = [str(tools.require(name)), *(f"--{flag}={value}" for flag, value in flags.items())]
        with open(self._home / f"{name}.log", "wb") as log:
            process = subprocess.Popen(command, cwd=self._home, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._running[name] = self.enter_context(process)
        self.callback(process.kill)

    def wait_for(self, connection: Connection, path: str) -> None:
        def answered() -> bool:
            for name, process in self._running.items():
                if process.poll() is not None:
                    log = (self._home / f"{name}.log").read_text(errors="replace")
                    raise RuntimeError(f"{name} exited with status {process.returncode}:\n{log[-3000:]}")
            return connection.answers(path)

        poll(answered, path, timeout=150, longest_pause=0.02)


@contextlib.contextmanager
def launch(nodes: int) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="control-plane-") as folder, Programs(Path(folder)) as programs:
        home = Path(folder)
        api_port, etcd_port, peer_port = free_ports(3)
        server = Server(f"https://{LOOPBACK}:{api_port}", write_keys(home), secrets.token_urlsafe())
        server.write_kubeconfig(home / "kubeconfig")
        (home / "users.csv").write_text(f"{server.token},admin,1,system:masters\n")
        etcd = f"http://{LOOPBACK}:{etcd_port}"
        programs.start("etcd", etcd_flags(etcd, peer_port))
        programs.start("kube-apiserver", api_server_flags(etcd, api_port))
        with contextlib.closing(Connection(server, agent="kubelet")) as connection:
            programs.wait_for(connection, "/readyz")
            programs.start("kube-scheduler", CLIENT_FLAGS)
            programs.start("kube-controller-manager", controller_manager_flags())
            kubelet.register_nodes(connection, nodes)
            threading.Thread(target=kubelet.Kubelet(server).run, daemon=True).start()
            programs.wait_for(connection, "/api/v1/namespaces/default/serviceaccounts/default")
        yield server


def etcd_flags(url: str, peer_port: int) -> dict[str, str]:
    return {
        "data-dir": "etcd",
        "listen-client-urls": url,
        "advertise-client-urls": url,
        "listen-peer-urls": f"http://{LOOPBACK}:{peer_port}",
        "unsafe-no-fsync": "true",
        "heartbeat-interval": "10",  # a lone member still sits out an election before it serves
        "election-timeout": "100",
        # The watch cache cannot ask etcd 3.4 how far it has got, so etcd has to volunteer that.
        "experimental-watch-progress-notify-interval": "100ms",
    }


def api_server_flags(etcd: str, port: int) -> dict[str, str]:
    return {
        "etcd-servers": etcd,
        "bind-address": LOOPBACK,
        "advertise-address": LOOPBACK,
        "secure-port": str(port),
        "tls-cert-file": "serving.crt",
        "tls-private-key-file": "serving.key",
        "client-ca-file": "signer.crt",
        "token-auth-file": "users.csv",
        "authorization-mode": "RBAC",
        "service-account-issuer": "https://kubernetes.default.svc",
        "service-account-key-file": "signing.key",
        "service-account-signing-key-file": "signing.key",
        "service-cluster-ip-range": "10.96.0.0/16",
        "allow-privileged": "true",
        "endpoint-reconciler-type": "none",  # a loopback address is no valid endpoint
        "disable-admission-plugins": "TaintNodesByCondition",  # nothing would lift its not-ready taint
    }


def controller_manager_flags() -> dict[str, str]:
    return CLIENT_FLAGS | {
        "controllers": "*,-node-lifecycle-controller",  # the stand-in kubelet sends no heartbeats
        "cluster-signing-cert-file": "signer.crt",
        "cluster-signing-key-file": "signer.key",
        "root-ca-file": "serving.crt",
        "service-account-private-key-file": "signing.key",
    }


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def write_keys(home: Path) -> str:
    """Write the signing keys, and a self-signed serving certificate, which is returned as PEM."""
    serving, signing = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    pem = serialization.Encoding.PEM
    for name, key in (("serving.key", serving), ("signing.key", signing)):
        (home / name).write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
        )
    signer = pki.generate()
    (home / "signer.crt").write_text(signer.signer_certificate)
    (home / "signer.key").write_text(signer.signer_key)
    subject, now = x509.Name.from_rfc4514_string("CN=control-plane"), datetime.datetime.now(datetime.UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(serving.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(hours=1))
        .not_valid_after(now + datetime.timedelta(days=30))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(LOOPBACK))]), critical=False)
        .sign(serving, hashes.SHA256())
        .public_bytes(pem)
    )
    (home / "serving.crt").write_bytes(certificate)
    return certificate.decode()
