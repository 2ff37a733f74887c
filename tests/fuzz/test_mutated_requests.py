"""No request, however odd, crashes the server or a controller. FUZZ_ROUNDS=30 FUZZ_SEED=2 searches further."""

import inspect
import logging
import os
import random
import re
import traceback
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import orjson
import pytest

from conformance.client import Connection, Server
from conformance.harness.kinds import Kind
from conformance.harness.recorder import PATCH_TYPES, TABLE
from fakeapi import Cluster
from fakeapi.resources.install import declared
from fakeapi.schema import types, yaml
from tests.fuzz.mutation import ANYTHING, Mutator

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "0"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
REQUESTS = 40 if ROUNDS else 5  # for each resource and subresource
SAMPLES = yaml.load_first(Path(__file__).with_name("samples.yaml").read_bytes())
# Stored, these would make the server call out, or fail on purpose. They are only sent as dry runs.
NEVER_STORED = re.compile(r"admissionregistration|apiregistration|apiextensions|^faults\.")
# Tunnels, and a request that waits for its build to start, which may be never under a frozen clock.
LONG_RUNNING = ("portforward", "proxy", "instantiatebinary")
# The mistakes of a client that a real server, too, answers with InternalError.
AS_UPSTREAM = re.compile(r"LastVersion\(|couldn't decode deployment config|: timed out waiting for the condition")
PARAMETERS = (
    *("labelSelector", "fieldSelector", "limit", "continue", "resourceVersion", "resourceVersionMatch", "pretty"),
    *("timeout", "fieldManager", "fieldValidation", "includeObject", "gracePeriodSeconds", "propagationPolicy"),
    *("container", "tailLines", "limitBytes", "sinceSeconds", "sinceTime", "version", "previous"),
)
HEADERS = ("Accept", "Content-Type", "Content-Encoding", "User-Agent", "Authorization", "Impersonate-User", "Host")
HEADER_VALUES = ("", "\xff", "Bearer \xff", "Bearer a.b.c", ";;=,", "gzip", "application/yaml", "*/*;q=nan", TABLE)


@cache
def words_of(strategy):
    """The names that a kind's own code knows, such as the values of its enumerations."""
    return sorted(set(re.findall(r'"([A-Z]\w+)"', inspect.getsource(inspect.getmodule(type(strategy))))))


class Search(logging.Handler):
    """Sends requests to one cluster, and keeps the first example of each distinct fault."""

    def __init__(self, cluster, http, chance, faults):
        super().__init__(logging.ERROR)
        self.cluster, self.http, self.chance, self.faults, self.last = cluster, http, chance, faults, ""
        self.created = []
        self.codes = Counter()  # by whether the request had a body

    def emit(self, record):
        error = record.exc_info and record.exc_info[1]
        frames = traceback.extract_tb(error.__traceback__)[-4:] if error else []
        places = " < ".join(f"{'/'.join(Path(each.filename).parts[-2:])}:{each.lineno}" for each in reversed(frames))
        self.faults.setdefault(places or record.msg, f"{error or record.getMessage()!r:.200} after {self.last:.1500}")

    def send(self, method, path, body=None, headers=None):
        if method != "GET":
            self.last = f"{method} {path} {body}"
        try:
            reply = self.http.send(method, path, body, headers)
        except TimeoutError:
            pytest.fail(f"no reply to {method} {path:.300} after {self.last:.1500}", pytrace=False)
        self.codes[method != "GET" and method != "DELETE", reply.code] += 1
        if not reply.ok and reply.headers.get_content_type() == "application/json":
            assert (reply.body["kind"], reply.body["code"]) == ("Status", reply.code), self.last
            if reply.body.get("reason") == "InternalError" and not AS_UPSTREAM.search(reply.body["message"]):
                self.faults.setdefault(f"500: {reply.body['message']:.100}", f"{method} {path} {body!r:.1500}")
        return reply

    def try_resource(self, resource):
        kind = Kind(resource.api_version, resource.kind, resource.plural, resource.namespaced)
        stored = self.send("GET", kind.path(None)).body.get("items") if "list" in resource.verbs else None
        ours = [obj for obj in stored or () if obj["metadata"].get("namespace", "default") == "default"]
        start = kind("a") | self.chance.choice(ours or stored or [{}])
        name = start["metadata"]["name"]
        for sub in (None, *(each for each in resource.subresources if each.name not in LONG_RUNNING)):
            schema, obj = resource.schema, start
            if sub and sub.kind and sub.kind != resource.kind:
                api_version = sub.api_version or resource.api_version
                schema = types.of_kind(api_version, sub.kind) if types.exists(api_version, sub.kind) else schema
                obj = {"apiVersion": api_version, "kind": sub.kind, "metadata": {"name": name}, "name": name}
            for number in range(REQUESTS):
                self.try_request(resource, kind, sub, schema, obj, f"b{number}")
        self.settle()
        if "list" in resource.verbs:
            for accept in (TABLE, "application/json"):
                assert self.send("GET", kind.path(None), headers={"Accept": accept}).ok or self.faults
        while self.created:
            self.send("DELETE", kind.path("default", self.created.pop()))

    def try_request(self, resource, kind, sub, schema, obj, new_name):
        chance, mutator = self.chance, Mutator(self.chance, words_of(resource.strategy))
        verbs = (sub or resource).verbs
        verb = chance.choice([each for each in ("create", "create", "update", "patch") if each in verbs] * 3 + ["get"])
        name = obj["metadata"]["name"]
        makes_new = verb == "create" and not sub
        body = obj | {"metadata": {"name": new_name if makes_new else name, "labels": obj["metadata"].get("labels")}}
        if sub and sub.name == "status" and "status" in schema.fields:  # a stand-in for a CRD has no fields
            body = body | {"status": mutator.changed(schema.fields["status"].schema, body.get("status", {}))}
        else:
            for _ in range(chance.choice((1, 1, 2, 3))):
                body = mutator.changed(schema, body)
        query, headers = {"dryRun": "All"} if NEVER_STORED.search(resource.name) else {}, {}
        if verb == "patch":
            form = chance.choice(list(PATCH_TYPES))
            headers["Content-Type"], query["fieldManager"] = PATCH_TYPES[form], "fuzz"
            if form == "apply":
                query["force"] = "true"
            if form == "json":
                body = [{"op": "add", "path": f"/{key}", "value": part} for key, part in body.items()]
                body += [{chance.choice(("op", "path", "from")): chance.choice(ANYTHING)}] * (chance.random() < 0.1)
        if verb == "get" or chance.random() < 0.05:
            query[chance.choice(PARAMETERS)] = mutator.text()
        if chance.random() < 0.05:
            headers[chance.choice(HEADERS)] = chance.choice(HEADER_VALUES)
        lists = verb == "get" and not sub and chance.random() < 0.5
        path = kind.path("default", None if makes_new or lists else name, sub and sub.name)
        method = {"create": "POST", "update": "PUT"}.get(verb, verb.upper())
        reply = self.send(method, f"{path}?{urlencode(query)}", None if verb == "get" else orjson.dumps(body), headers)
        if makes_new and reply.ok:
            self.created.append(new_name)

    def settle(self):
        try:
            self.cluster.clock.advance(1)
        except Exception as error:
            self.faults.setdefault(f"settle: {error!r:.100}", "")


@pytest.mark.parametrize("seed", range(SEED, SEED + (ROUNDS or 1)))
def test_every_resource_survives_mutated_requests(seed, monkeypatch):
    for log in ("apps", "build"):  # these wait, in real time, for a rollout or a build to start
        monkeypatch.setattr(f"fakeapi.resources.openshift.{log}.log.PATIENCE", 0.01)
    faults, chance = {}, random.Random(seed)
    with (
        Cluster(frozen=True, seed=1) as cluster,
        closing(Connection(Server.from_kubeconfig(cluster.kubeconfig), timeout=30)) as http,
    ):
        cluster.apply([sample | {"metadata": {"name": "a"}} for sample in SAMPLES])
        search, resources = Search(cluster, http, chance, faults), declared(openshift=True).resources
        logging.root.addHandler(search)
        try:
            for resource in chance.sample(resources, len(resources)):
                search.try_resource(resource)
        finally:
            logging.root.removeHandler(search)
            print(f"{search.codes.total()} requests")
            print(*(f"FAULT {place}\n    {example}" for place, example in faults.items()), sep="\n")
    assert not list(faults)
    assert all(search.codes[True, code] > 10 for code in (200, 201, 400, 422)), "the mutations are one-sided"
