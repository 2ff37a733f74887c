"""NetworkPolicy. No traffic flows between pods, so there is nothing to enforce.

Upstream: pkg/registry/networking/networkpolicy.
"""

from collections.abc import Iterator
from ipaddress import ip_network

from fakeapi.meta import addresses, checks, field, names, selectors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from .. import empty_values

_TYPES = ("Ingress", "Egress")


def _rules(spec: Obj) -> Iterator[tuple[str, Obj, str]]:
    """Each rule with its path, and the name of its list of peers."""
    for direction, peers in (("ingress", "from"), ("egress", "to")):
        for index, rule in enumerate(spec.get(direction, ())):
            yield f"spec.{direction}[{index}]", rule, peers


def _validate_port(path: str, entry: Obj) -> Errors:
    yield from checks.one_of(f"{path}.protocol", entry["protocol"], ("TCP", "UDP", "SCTP"))
    port, end = entry.get("port"), entry.get("endPort")
    if isinstance(port, int):
        yield from checks.follows(names.port_number, f"{path}.port", port)
        if end is not None:
            if end < port:
                yield field.invalid(f"{path}.endPort", port, "must be greater than or equal to `port`")
            yield from checks.follows(names.port_number, f"{path}.endPort", end)
        return
    if end is not None:
        state = "not specified" if port is None else "non-numeric"
        yield field.invalid(f"{path}.endPort", end, f"may not be specified when `port` is {state}")
    if port is not None:
        yield from checks.follows(names.port_name, f"{path}.port", port)


def _validate_block(path: str, block: Obj) -> Errors:
    if (parsed := addresses.parse_cidr(text := block["cidr"])) is None:
        yield from checks.follows(addresses.cidr, f"{path}.cidr", text) if text else [field.required(f"{path}.cidr")]
        return
    whole = ip_network(parsed, strict=False)
    for index, text in enumerate(block.get("except", ())):
        at = f"{path}.except[{index}]"
        if (part := addresses.parse_cidr(text)) is None:
            yield from checks.follows(addresses.cidr, at, text)
        elif part[0] not in whole or part[1] <= whole.prefixlen:
            yield field.invalid(at, text, "must be a strict subset of `cidr`")


def _validate_peer(path: str, peer: Obj) -> Errors:
    for name in ("podSelector", "namespaceSelector"):
        yield from checks.label_selector(f"{path}.{name}", peer.get(name))
    if not peer:
        yield field.required(path, "must specify a peer")
    elif "ipBlock" in peer:
        yield from _validate_block(f"{path}.ipBlock", peer["ipBlock"])
        if len(peer) > 1:
            yield field.forbidden(path, "may not specify both ipBlock and another peer")


class NetworkPolicyStrategy(Strategy):
    counts_generations = True

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        spec.setdefault("policyTypes", list(_TYPES) if "egress" in spec else ["Ingress"])
        for _, rule, _ in _rules(spec):
            for port in rule.get("ports", ()):
                port.setdefault("protocol", "TCP")

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        empty_values.count_as_change(call, draft, old, "spec")

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        yield from checks.label_selector("spec.podSelector", spec["podSelector"])
        for path, rule, peers in _rules(spec):
            for index, port in enumerate(rule.get("ports", ())):
                yield from _validate_port(f"{path}.ports[{index}]", port)
            for index, peer in enumerate(rule.get(peers, ())):
                yield from _validate_peer(f"{path}.{peers}[{index}]", peer)
        if len(chosen := spec["policyTypes"]) > len(_TYPES):
            yield field.invalid("spec.policyTypes", chosen, "may not specify more than two policyTypes")
        else:
            for index, each in enumerate(chosen):
                yield from checks.one_of(f"spec.policyTypes[{index}]", each, _TYPES)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        for path, rule, peers in _rules(new["spec"]):
            for index, peer in enumerate(rule.get(peers, ())):
                if block := peer.get("ipBlock"):
                    at = f"{path}.{peers}[{index}].ipBlock"
                    yield from addresses.cidr_warnings(f"{at}.cidr", block["cidr"])
                    for position, text in enumerate(block.get("except", ())):
                        yield from addresses.cidr_warnings(f"{at}.except[{position}]", text)


def _pod_selector(policy: Obj, now: float) -> str:
    return str(selectors.of_label_selector(policy["spec"]["podSelector"])) or "<none>"


NETWORK_POLICIES = Resource(
    api_version="networking.k8s.io/v1",
    kind="NetworkPolicy",
    plural="networkpolicies",
    short_names=("netpol",),
    namespaced=True,
    strategy=NetworkPolicyStrategy(),
    columns=(NAME, Column("Pod-Selector", _pod_selector), AGE),
)
