"""Defaults, validation and Tables of ConfigMaps, Secrets, ServiceAccounts, Events and Nodes."""

from typing import Any

from conformance.harness import Obj, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, EVENTS, NODES, SECRETS, SERVICE_ACCOUNTS

DRY = {"dryRun": "All"}
LONG_AGO = "2020-01-02T03:04:05.000000Z"
BAD_KEYS = ("a b", "..", "..a", "", "k" * 254)


@scenario()
def config_maps(api: Recorder) -> None:
    for key in BAD_KEYS:
        api.create(CONFIG_MAPS, CONFIG_MAPS("bad", data={key: "1"}))
    api.create(CONFIG_MAPS, CONFIG_MAPS("bad", binaryData={"a/b": "YQ=="}))
    api.create(CONFIG_MAPS, CONFIG_MAPS("bad", data={"a": "1"}, binaryData={"a": "YQ=="}))
    api.create(CONFIG_MAPS, CONFIG_MAPS("bad", data={"a": "x" * 2**20}, binaryData={"b": "YQ=="}))
    api.create(CONFIG_MAPS, CONFIG_MAPS("fixed", immutable=True, data={"a": "1"}, binaryData={"b": "YQ=="}))
    api.patch(CONFIG_MAPS, "fixed", {"immutable": False, "data": {"a": "2"}, "binaryData": None})
    api.patch(CONFIG_MAPS, "fixed", {"metadata": {"labels": {"tier": "a"}}})
    api.table(CONFIG_MAPS, "fixed")


@scenario()
def secrets(api: Recorder) -> None:
    api.create(SECRETS, SECRETS("keys", data={"a": "YQ==", "b": "Yg=="}, stringData={"b": "é", "c": ""}))
    api.patch(SECRETS, "keys", {"stringData": {"d": "4"}})
    api.patch(SECRETS, "keys", {"type": "example.com/other"})
    api.patch(SECRETS, "keys", {"immutable": True})
    api.patch(SECRETS, "keys", {"immutable": None, "stringData": {"a": "2"}})
    api.create(SECRETS, SECRETS("other", type="example.com/other"))
    api.list(SECRETS, fields="type=Opaque")
    api.table(SECRETS)
    api.delete(SECRETS, "keys")


@scenario()
def applied_string_data(api: Recorder) -> None:
    api.apply(SECRETS, SECRETS("keys", stringData={"a": "1", "b": "2"}), "warp")
    api.apply(SECRETS, SECRETS("keys", stringData={"a": "3"}), "warp")


@scenario()
def secret_types(api: Recorder) -> None:
    for key in BAD_KEYS:
        api.create(SECRETS, SECRETS("bad", stringData={key: "1"}))
    api.create(SECRETS, SECRETS("bad", stringData={"a": "x" * 2**20, "b": "x"}))
    key = "-----BEGIN PRIVATE KEY-----\nYQ==\n-----END PRIVATE KEY-----\n"
    certificate = key.replace("PRIVATE KEY", "CERTIFICATE")
    pairs = (("", ""), (key, certificate), (certificate, "x"), (certificate, certificate), (certificate, key))
    contents: dict[str, list[Obj]] = {
        "service-account-token": [],
        "dockercfg": [{".dockercfg": "{}"}],
        "dockerconfigjson": [{".dockerconfigjson": text} for text in ("", "{", "x", "[]", "1", "null", '{"auths":{}}')],
        "basic-auth": [{"username": ""}],
        "ssh-auth": [{"ssh-privatekey": ""}, {"ssh-privatekey": "x"}],
        "tls": [{"tls.crt": "x"}, *({"tls.crt": pair[0], "tls.key": pair[1]} for pair in pairs)],
    }
    for kind, samples in contents.items():
        for data in ({}, *samples):
            api.create(SECRETS, SECRETS("typed", type=f"kubernetes.io/{kind}", stringData=data), query=DRY)


@scenario()
def service_accounts(api: Recorder) -> None:
    api.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("Robot"))
    references: Obj = {
        "secrets": [{"name": "a", "namespace": "b", "kind": "Secret"}],
        "imagePullSecrets": [{"name": "c"}],
    }
    api.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("robot", automountServiceAccountToken=False, **references))
    for value in ("true", "false"):
        annotations = {"kubernetes.io/enforce-mountable-secrets": value}
        api.patch(SERVICE_ACCOUNTS, "robot", {"metadata": {"annotations": annotations}})
    api.table(SERVICE_ACCOUNTS, "robot")
    api.delete(SERVICE_ACCOUNTS, "robot")


def _event(api: Recorder, name: str, **fields: Any) -> Obj:
    return EVENTS(name, involvedObject={"kind": "Pod", "name": "birch", "namespace": api.namespace}) | fields


@scenario()
def event_validation(api: Recorder) -> None:
    too_long = dict.fromkeys(("reportingInstance", "action", "reason"), "x" * 129) | {"message": "x" * 1025}
    cases: list[Obj] = [
        {},
        {"involvedObject": {}},
        {"involvedObject": {"namespace": "elsewhere"}},
        {"type": "Odd", "count": -1, **too_long},
        {"eventTime": LONG_AGO},
        {"eventTime": LONG_AGO, "involvedObject": {}, "reportingComponent": "a b", **too_long},
    ]
    for fields in cases:
        api.create(EVENTS, _event(api, "Any:Name", **fields), query=DRY)
    api.replace(EVENTS, _event(api, "put"))
    api.delete(EVENTS, "put", {"propagationPolicy": "Foreground"})
    api.get(EVENTS, "put")


@scenario()
def event_tables_and_selectors(api: Recorder) -> None:
    old = {"source": {"component": "kubelet", "host": "node-1"}, "count": 3, "type": "Warning", "message": " Oh. \n"}
    new = {"eventTime": LONG_AGO, "reportingComponent": "pruner", "reportingInstance": "p-1", "action": "Prune"}
    api.create(EVENTS, _event(api, "bare", involvedObject={"kind": "Tree", "namespace": api.namespace}))
    api.create(EVENTS, _event(api, "old", reason="Fell", firstTimestamp=LONG_AGO, **old))
    api.create(EVENTS, _event(api, "new", reason="Cut", series={"count": 2, "lastObservedTime": LONG_AGO}, **new))
    api.table(EVENTS)
    selectors = ("source=kubelet", "source=pruner", "type!=Warning", "reason=Cut", "reportingComponent=pruner")
    for fields in (*selectors, "involvedObject.kind=Pod,involvedObject.uid=", "action=Prune"):
        api.list(EVENTS, fields=fields)


@scenario()
def node_validation(api: Recorder) -> None:
    taint = {"key": "a", "effect": "NoSchedule"}
    cases: list[Obj] = [
        {},
        {"spec": {"taints": [{"key": "a b", "value": "c d", "effect": "Sideways"}, {"key": "a"}, taint, taint]}},
        {"spec": {"podCIDR": "10.9.0.0/24", "podCIDRs": ["10.8.0.0/24"], "externalID": "x"}},
        {"spec": {"podCIDRs": ["10.9.0.0/24", "fd00::/64"]}},
        {"spec": {"podCIDRs": ["10.9.0.0/24", "10.8.0.0/24"]}},
        {"spec": {"podCIDRs": ["10.9.0.0/24", "10.9.0.0/24"]}},
        {"spec": {"podCIDR": "10.9.0.0"}},
        {"spec": {"podCIDR": "10.9.0.1/24"}},
        {"status": {"capacity": {"cpu": "0.0001", "memory": "1024Mi"}}},
        {"status": {"capacity": {"cpu": "-1"}, "allocatable": {"pods": "1.5"}}},
    ]
    for fields in cases:
        api.create(NODES, NODES(api.unique("node"), **fields), query=DRY)


@scenario(exclusive=True)
def node_updates(api: Recorder) -> None:
    name = api.unique("node")
    labels = {"node-role.kubernetes.io/infra": "", "kubernetes.io/role": "edge"}
    meta = {"labels": labels, "annotations": {"node.alpha.kubernetes.io/ttl": "0"}}
    spec = {"podCIDR": "10.9.0.0/24", "providerID": "a://b", "unschedulable": True}
    api.create(NODES, NODES(name, metadata=meta, spec=spec))
    api.patch(NODES, name, {"spec": {"podCIDR": "10.8.0.0/24", "providerID": "a://c", "externalID": "x"}})
    address = {"type": "ExternalIP", "address": "192.0.2.1"}
    api.patch(NODES, name, {"status": {"addresses": [address, address], "capacity": {"cpu": "-1"}}}, sub="status")
    status = {"addresses": [address], "conditions": [{"type": "Ready", "status": "False"}]}
    api.patch(NODES, name, {"status": status, "spec": {"unschedulable": False}}, sub="status")
    api.table(NODES, name)
    api.list(NODES, fields="spec.unschedulable=true")
    api.delete(NODES, name)
