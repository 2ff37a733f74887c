"""What a webhook's answer does to a write."""

import base64
import socket
import threading

import orjson

from conformance.harness import Kind, Obj, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, PODS
from conformance.harness.manifests import config_map, parked_pod
from conformance.harness.webhook import Raw, patched

from ._setup import MUTATING, VALIDATING, declared, hook, rule, serving

DRY = {"dryRun": "All"}


def _answer_each(api: Recorder, kind: Kind, answers: list[Obj | Raw], **fields: object) -> None:
    with (
        serving(api, lambda request: answers[int(request["name"])]) as server,
        declared(api, kind, hook(api, server, "one", **fields)),
    ):
        for index in range(len(answers)):
            api.create(CONFIG_MAPS, config_map(str(index), a="b"), query=DRY)


def _add(path: str, value: object) -> Obj:
    return {"op": "add", "path": path, "value": value}


@scenario()
def denials_and_warnings_reach_the_client(api: Recorder) -> None:
    details = {"name": "x", "causes": [{"reason": "FieldValueInvalid", "message": "too big", "field": "data.a"}]}
    statuses = [
        {"message": "no"},
        {"reason": "Because", "code": 200},
        {"code": 422, "reason": "Invalid", "message": "too big", "details": details},
    ]
    answers: list[Obj | Raw] = [{"allowed": False, "status": status} for status in statuses]
    answers += [
        {"allowed": allowed, "warnings": ['mind "this"', "", "two\nlines", "twice", "twice"]}
        for allowed in (True, False)
    ]
    for kind in (MUTATING, VALIDATING):
        _answer_each(api, kind, answers, failurePolicy="Ignore")


@scenario()
def patches_are_applied_and_decoded(api: Recorder) -> None:
    operations = [
        _add("/data/c", "d"),
        _add("/unknown", 1),
        _add("/metadata/name", "renamed"),
        _add("/metadata/namespace", "default"),
        _add("/data/not a key", "d"),
        _add("/data/c", 1),
        _add("/metadata/labels/a", "b"),
        {"op": "replace", "path": "/metadata/labels/a", "value": "b"},
        {"op": "remove", "path": "/data/missing"},
        {"op": "remove", "path": "/metadata/labels/a"},
        {"op": "test", "path": "/data/a", "value": "other"},
        {"op": "frob", "path": "/data"},
    ]
    _answer_each(api, MUTATING, [patched(), *map(patched, operations)], failurePolicy="Ignore")


@scenario()
def bad_answers_meet_the_failure_policy(api: Recorder) -> None:
    review = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}
    as_json = (("Content-Type", "application/json"),)
    patch = patched(_add("/data/c", "d"))
    answers: list[Obj | Raw] = [
        *(Raw(code, b"trouble") for code in (400, 404, 500, 503)),
        Raw(200, orjson.dumps(review), as_json),
        {"allowed": True, "uid": "other"},
        {"allowed": True, "patch": patch["patch"]},
        {"allowed": True, "patchType": "JSONPatch"},
        patch | {"patch": base64.b64encode(b'{"a":1}').decode()},
        patch | {"patchType": "MergePatch"},
    ]
    _answer_each(api, MUTATING, answers)
    _answer_each(api, VALIDATING, answers[4:])


@scenario()
def unreachable_webhooks_meet_the_failure_policy(api: Recorder) -> None:
    released = threading.Event()
    with serving(api, lambda request: {"allowed": released.wait(20)}) as slow, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        api.alias(address := f"127.0.0.1:{deaf.getsockname()[1]}", "deaf")
        refused = slow.client_config() | {"url": f"https://{address}/"}
        cases: dict[str, Obj] = {
            "refused": {"clientConfig": refused},
            "ignored": {"clientConfig": refused, "failurePolicy": "Ignore"},
            "garbled": {"clientConfig": slow.client_config() | {"caBundle": "Cg=="}},
            "slow": {"timeoutSeconds": 1},
        }
        webhooks = [hook(api, slow, name, objectSelector={"matchLabels": {name: ""}}, **f) for name, f in cases.items()]
        with declared(api, VALIDATING, *webhooks):
            for name in cases:
                api.create(CONFIG_MAPS, CONFIG_MAPS(name, metadata={"labels": {name: ""}}))
        released.set()


@scenario()
def a_delete_cannot_be_patched(api: Recorder) -> None:
    with (
        serving(api, lambda request: patched(_add("/data", {}))) as server,
        declared(api, MUTATING, hook(api, server, rules=[rule("configmaps", operations=["DELETE"])])),
    ):
        api.quiet.create(CONFIG_MAPS, config_map("kept", a="b"))
        api.delete(CONFIG_MAPS, "kept")
        api.get(CONFIG_MAPS, "kept")


@scenario()
def an_injected_container_gets_defaults_and_a_token(api: Recorder) -> None:
    sidecar = patched(
        _add("/spec/containers/-", {"name": "proxy", "image": "proxy:1", "ports": [{"containerPort": 1}]})
    )
    with (
        serving(api, lambda request: sidecar) as server,
        declared(api, MUTATING, hook(api, server, rules=[rule("pods", operations=["CREATE"])])),
    ):
        api.create(PODS, parked_pod("web"))


@scenario()
def webhooks_are_called_again_if_needed(api: Recorder) -> None:
    def answer(request: Obj) -> Obj:
        """The name of the ConfigMap lists the webhooks that add a key on each call."""
        name = server.paths[-1][1]
        return patched(_add(f"/data/{name}{len(server.paths)}", "")) if name in request["name"] else {"allowed": True}

    with serving(api, answer) as server:
        policies = {"a": "IfNeeded", "b": "Never", "c": "IfNeeded"}
        with declared(api, MUTATING, *(hook(api, server, name, reinvocationPolicy=p) for name, p in policies.items())):
            for name in ("x", "a", "b", "c", "ab", "ac"):
                api.create(CONFIG_MAPS, config_map(name, k="v"))
                api.note("called", list(server.paths))
                server.paths.clear()
