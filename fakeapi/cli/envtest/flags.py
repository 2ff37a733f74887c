"""Reads the flags of kube-apiserver. Upstream: cmd/kube-apiserver/app/options."""

from collections.abc import Sequence
from dataclasses import replace
from ipaddress import IPv4Network
from pathlib import Path

from fakeapi.admission import plugins
from fakeapi.auth.keyring import Keyring
from fakeapi.cluster import options
from fakeapi.meta.objects import Obj

_WITHOUT_EFFECT = (
    "etcd-servers",
    "v",
    *(f"service-account-{each}" for each in ("issuer", "key-file", "signing-key-file")),
)
"""envtest always passes these, and leaving them out changes nothing that a suite relies on."""
_EVERYBODY_IS_ADMIN: Obj = {
    "apiVersion": "rbac.authorization.k8s.io/v1",
    "kind": "ClusterRoleBinding",
    "metadata": {"name": "fakeapi:always-allow"},
    "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
    "subjects": [{"kind": "Group", "name": f"system:{name}authenticated"} for name in ("", "un")],
}


class Flags:
    """Each flag is taken by whatever honours it. Those that are left over are the `ignored` ones."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._values: dict[str, list[str]] = {}
        name = ""
        for argument in arguments:
            if argument.startswith("-"):
                name, _, argument = argument.lstrip("-").partition("=")
            self._values.setdefault(name, []).extend(filter(None, [argument]))

    def _take(self, name: str, default: str = "") -> str:
        return (self._values.pop(name, None) or [default])[-1]

    def _items(self, name: str) -> set[str]:
        return {item for value in self._values.get(name, ()) for item in value.split(",") if item}

    def options(self) -> options.Options:
        """Raises ValueError."""
        keywords = options.Keywords(
            profile="envtest", host=self._take("bind-address", "127.0.0.1"), port=int(self._take("secure-port", "6443"))
        )
        if has_controllers := self._values.pop("fakeapi-controllers", None) is not None:
            keywords |= options.Keywords(controllers=True, nodes=3)
        if (modes := self._items("authorization-mode")) <= {"RBAC", "AlwaysAllow"}:
            self._take("authorization-mode")
        if not modes or "AlwaysAllow" in modes:
            keywords["load"] = _EVERYBODY_IS_ADMIN
        if self._items("allow-privileged") <= {"true"}:
            self._take("allow-privileged")
        chosen = options.checked(keywords)
        enabled, disabled = self._items("enable-admission-plugins"), self._items("disable-admission-plugins")
        self._take("disable-admission-plugins")
        self._values.pop("enable-admission-plugins", None)
        if unknown := sorted(enabled - plugins.NAMES):
            self._values["enable-admission-plugins"] = unknown
        settings = replace(
            chosen.settings,
            enabled_admission=frozenset({"ServiceAccount", *enabled} & plugins.NAMES)
            | (frozenset() if has_controllers else chosen.settings.enabled_admission),
            disabled_admission=frozenset(disabled & plugins.NAMES),
            service_range=self._service_range() or chosen.settings.service_range,
        )
        return replace(chosen, settings=settings)

    def _service_range(self) -> str:
        """Takes the first IPv4 range, and leaves any other."""
        ranges = self._take("service-cluster-ip-range").split(",")
        first = next((each for each in ranges if "." in each), "")
        if others := [each for each in ranges if each != first]:
            self._values["service-cluster-ip-range"] = others
        return first and str(IPv4Network(first, strict=False))

    def keyring(self, generated: Keyring) -> Keyring:
        """Returns a cluster's keys with the suite's serving certificate and client CA. Raises OSError."""
        folder = Path(self._take("cert-dir"))
        certificate = Path(self._take("tls-cert-file") or folder / "apiserver.crt").read_text()
        key = Path(self._take("tls-private-key-file") or folder / "apiserver.key").read_text()
        client_cas = Path(path).read_text() if (path := self._take("client-ca-file")) else ""
        serving = f"{key}\n{certificate}"
        return replace(
            generated, ca_certificate=certificate, serving_key_and_certificate=serving, other_client_cas=client_cas
        )

    def ignored(self) -> list[str]:
        left = {name: values for name, values in self._values.items() if name not in _WITHOUT_EFFECT}
        return [f"--{name}{'=' * bool(values)}{','.join(values)}" for name, values in left.items()]
