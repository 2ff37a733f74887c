"""Under concurrent writers and failures, no acknowledged write is lost, and no refused one is applied or half made."""

import http.client
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import orjson
import pytest

from conformance.client import JSON, MERGE_PATCH
from conformance.harness.manifests import config_map
from conformance.harness.webhook import Webhook, patched
from fakeapi import Cluster
from tests.fuzz.steady.tools import MAPS, SEEDS, connect, name_of, server_of, version_of

WRITERS = 4
SHARED = f"{MAPS}/shared"
# A request chooses its Fault by its User-Agent, so the writer knows what a dropped connection means.
FAULTS = {"before": {"disconnect": "Before"}, "after": {"disconnect": "After"}}
FAULTS |= {f"status{code}": {"status": code} for code in (409, 429, 500, 504)}
FATES = (*["served"] * 9, *FAULTS, "after", "cut-short", "hung-up", "hung-up", "denied")


class Writer:
    """Each write sets two keys of its own. `made` says of each whether it happened: True, False or None for unknown."""

    def __init__(self, server, name, seed):
        self.server, self.name, self.chance = server, name, random.Random(f"{seed} {name}")
        self.made, self.deletable = {}, []

    def run(self, writes):
        with connect(self.server) as self.http:
            for number in range(writes):
                self.fate = self.chance.choice(FATES)
                write = self.chance.choice((self.count, self.count, self.patch, self.apply, self.create, self.delete))
                token = f"{write.__name__}-{self.name}-{number}-{self.fate}"
                write(token, {f"{token}.1": "x", f"{token}.2": "x"})
        return self.made

    def count(self, token, keys):
        shared = self.http.call("GET", SHARED)
        shared["data"] |= keys | {"count": str(int(shared["data"]["count"]) + 1)}
        made = self.send("PUT", SHARED, shared)
        self.made[token] = None if self.fate == "after" else made  # the lost reply may have been a conflict

    def patch(self, token, keys):
        self.made[token] = self.send("PATCH", SHARED, {"data": keys}, MERGE_PATCH)

    def apply(self, token, keys):
        path = f"{SHARED}?fieldManager={token}"
        self.made[token] = self.send("PATCH", path, config_map("shared", **keys), "application/apply-patch+yaml")

    def create(self, token, keys):
        self.made[token] = self.send("POST", MAPS, config_map(token, **keys))
        if self.made[token]:
            self.deletable.append(token)

    def delete(self, token, keys):
        if self.deletable:
            victim = self.deletable.pop()
            deleted = self.send("DELETE", f"{MAPS}/{victim}", {"kind": "DeleteOptions", "apiVersion": "v1"})
            self.made[victim] = None if deleted is None else not deleted

    def send(self, method, path, body, content_type=JSON):
        headers = {"Content-Type": content_type, "User-Agent": self.fate}
        if self.fate in ("cut-short", "hung-up"):
            return self.hang_up(method, path, orjson.dumps(body), headers)
        try:
            reply = self.http.send(method, path, body, headers)
        except (ConnectionError, http.client.HTTPException):
            assert self.fate in ("before", "after")
            return self.fate == "after"
        assert reply.ok or self.fate != "served" or (method, reply.code) == ("PUT", 409), reply.raw
        return reply.ok

    def hang_up(self, method, path, data, headers):
        """Cut short, the body is whole JSON, but less than was announced."""
        headers |= {"Authorization": f"Bearer {self.server.token}"}
        headers |= {"Content-Length": str(len(data) + (self.fate == "cut-short"))}
        with closing(http.client.HTTPSConnection(urlsplit(self.server.url).netloc, context=self.server.tls)) as raw:
            raw.request(method, path, data, headers)
            if self.fate == "hung-up":
                self.http.call("GET", "/version")  # time for the write to get under way
        return False if self.fate == "cut-short" else None


class Overtaken:
    """A mutating webhook that holds each write until another is reviewed, so that they overtake each other."""

    def __init__(self):
        self.arrival = threading.Condition()

    def __call__(self, request):
        with self.arrival:
            self.arrival.notify_all()
            self.arrival.wait(0.01)
        if any("denied" in key for key in request["object"]["data"]):
            return {"allowed": False}
        return patched({"op": "add", "path": "/metadata/annotations", "value": {"reviewed": "yes"}})


def configuration(hook):
    rule = {"operations": ["CREATE", "UPDATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
    webhook = {"name": "slow.example.com", "clientConfig": hook.client_config(), "rules": [rule], "timeoutSeconds": 30}
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": "slow"},
        "webhooks": [webhook | {"sideEffects": "None", "admissionReviewVersions": ["v1"]}],
    }


def problems(made, data):
    for token, happened in made.items():
        first, second = f"{token}.1" in data, f"{token}.2" in data
        if first != second:
            yield "half made", token
        elif happened is not None and happened != first:
            yield "lost" if happened else "applied", token
    if int(data["count"]) != sum(key.startswith("count-") and key.endswith(".1") for key in data):
        yield "miscounted", data["count"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("slow", [False, True], ids=["plain", "slow webhook"])
def test_writes_happen_wholly_and_as_acknowledged(seed, slow):
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(frozen=True, seed=seed))
        server = server_of(cluster)
        admin, watcher = stack.enter_context(connect(server)), stack.enter_context(connect(server))
        if slow:
            cluster.apply(configuration(stack.enter_context(Webhook(Overtaken()))))
        for agent, effect in FAULTS.items():
            cluster.fault(user_agent=agent, **effect)
        start = version_of(admin.call("POST", MAPS, config_map("shared", count="0")))
        writers = [Writer(server, f"w{number}", seed) for number in range(WRITERS)]
        with ThreadPoolExecutor(WRITERS) as pool:
            results = list(pool.map(lambda writer: writer.run(15 if slow else 40), writers))
        made = {token: happened for result in results for token, happened in result.items()}
        last = version_of(admin.call("POST", MAPS, config_map("last", end="yes")))
        stored = admin.call("GET", f"{MAPS}?resourceVersion={last}&resourceVersionMatch=Exact")["items"]
        data = {key: value for obj in stored for key, value in obj["data"].items()}

        assert not list(problems(made, data))
        assert {True, False} <= set(made.values())
        assert not slow or all("annotations" in obj["metadata"] for obj in stored if "root-ca" not in name_of(obj))

        seen = [start]
        for line in watcher.open("GET", f"{MAPS}?watch=1&resourceVersion={start}"):
            obj = orjson.loads(line)["object"]
            assert version_of(obj) > seen[-1]
            seen.append(version_of(obj))
            halves = [key[:-2] for key in obj["data"] if key.endswith((".1", ".2"))]
            assert len(halves) == 2 * len(set(halves)), "a watcher saw half a write"
            if seen[-1] >= last:
                break


@pytest.mark.parametrize(
    ("happened", "data", "problem"),
    [
        (True, {"count": "0"}, "lost"),
        (False, {"count": "1", "count-a.1": "x", "count-a.2": "x"}, "applied"),
        (None, {"count": "0", "count-a.2": "x"}, "half made"),
        (True, {"count": "0", "count-a.1": "x", "count-a.2": "x"}, "miscounted"),
    ],
)
def test_each_check_can_fail(happened, data, problem):
    assert [found for found, _ in problems({"count-a": happened}, data)] == [problem]
