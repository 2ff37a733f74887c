"""HTTP itself: methods, paths, media types, encodings, and many clients at once."""

import gzip
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from conformance.client import Connection
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, SECRETS
from conformance.harness.manifests import config_map

from ._common import METADATA, METADATA_LIST, PROTOBUF, attempt, envelope, field, named


@scenario()
def content_types(api: Recorder) -> None:
    refused = ("text/plain", "text/yaml", "application/x-www-form-urlencoded", "application/merge-patch+json", "json")
    for content_type in (*refused, None, "", "application/json; charset=utf-8", "Application/JSON", "application/cbor"):
        attempt(api, CONFIG_MAPS, config_map("a"), content_type)
    api.quiet.create(CONFIG_MAPS, config_map("a"))
    for content_type in (None, "application/merge-patch+json; charset=utf-8", "application/apply-patch+json"):
        api.patch(CONFIG_MAPS, "a", {}, headers={"Content-Type": content_type})
    api.get(CONFIG_MAPS, "a", headers={"Content-Type": "text/plain"})


@scenario()
def accept_headers(api: Recorder) -> None:
    api.quiet.create(SECRETS, SECRETS("a"))
    table = "application/json;as=Table"
    for accept in (
        *(None, "", "*/*", "application/*", "text/html", "text/html, */*;q=0.1", "junk", table, f"{table};v=v1;g=a"),
        *(f"{table};v=v2;g=meta.k8s.io", "application/json;as=Gadget;v=v1;g=meta.k8s.io"),
        *("application/yaml;q=0.5, application/json;q=0.9", "application/yaml;q=x, application/json"),
        f"*/*, {METADATA}",
    ):
        api.get(SECRETS, "a", headers={"Accept": accept})
    api.list(SECRETS, headers={"Accept": "text/html"})


@scenario()
def metadata_alone(api: Recorder) -> None:
    with api.watch(SECRETS, headers={"Accept": METADATA}) as watch:
        api.create(SECRETS, SECRETS("a", stringData={"k": "v"}), headers={"Accept": METADATA})
        for accept in (
            METADATA,
            METADATA_LIST,
            f"{METADATA_LIST}, application/json",
            METADATA.replace("v1", "v1beta1"),
        ):
            api.get(SECRETS, "a", headers={"Accept": accept})
            api.list(SECRETS, headers={"Accept": accept})
        api.delete(SECRETS, "a", headers={"Accept": METADATA})
        watch.until_event("DELETED", "a")
    api.list(SECRETS, headers={"Accept": METADATA_LIST})


@scenario()
def people_get_indented_json(api: Recorder) -> None:
    for pretty, agent in (("true", "a"), ("1", "a"), ("x", "a"), (None, "curl/8"), ("false", "curl/8"), (None, "a")):
        reply = api.quiet.list(SECRETS, query={"pretty": pretty}, headers={"User-Agent": agent})
        api.note(f"{pretty} {agent}", [reply.raw.decode()[:24], reply.raw.decode()[-5:]])


@scenario()
def a_compressed_body_is_not_unpacked(api: Recorder) -> None:
    body = named('"data":{}').encode()
    for sent in (gzip.compress(body, mtime=0), body):
        api.create(CONFIG_MAPS, sent, headers={"Content-Encoding": "gzip"})


@scenario()
def methods(api: Recorder) -> None:
    api.quiet.create(SECRETS, SECRETS("a"))
    for method in ("HEAD", "OPTIONS", "TRACE", "PROPFIND"):
        for path in (api.path(SECRETS), api.path(SECRETS, "a")):
            api.request(method, path)
    for path in ("/version", "/api/v1", "/apis/apps/v1"):
        api.request("POST", path, {})
    api.request("PATCH", api.path(SECRETS), {})
    api.create(SECRETS, SECRETS("a"), namespace=None)
    api.get(SECRETS, "a", namespace=None)


@scenario()
def escapes_and_odd_bytes(api: Recorder) -> None:
    api.quiet.create(SECRETS, SECRETS("a"))
    for name in ("%61", "a/", "a%2Fb", "a%25b", "%C3%A9", "%FF", "%00", "a+b", "a%20b", "..", "a/b/c"):
        api.request("GET", f"{api.path(SECRETS)}/{name}")
    for query in ("labelSelector=%FF", "fieldSelector=type%3D%FF", "limit=%FF", "limit=%zz", "limit=x;a", "&&=", "%FF"):
        api.request("GET", f"{api.path(SECRETS)}?{query}")
    for n, agent in enumerate(("caf\xe9/1", "", "a" * 200, None)):
        api.create(CONFIG_MAPS, config_map(f"n{n}", k="v"), headers={"User-Agent": agent})
    api.list(SECRETS, token="\xff")


@scenario()
def protobuf_bodies(api: Recorder) -> None:
    whole = envelope("v1", "ConfigMap", field(1, field(1, b"a")) + field(2, field(1, b"k") + field(2, b"v")))
    for body in (whole[:-1], whole[:9], b"k8s\0", b"", b"garbage", b"k8s\0\xff\xff", named('"data":{}')):
        attempt(api, CONFIG_MAPS, body, PROTOBUF)
    api.create(CONFIG_MAPS, whole, headers={"Content-Type": PROTOBUF})
    for uid in (field(2, field(1, b"other")), b""):
        api.delete(CONFIG_MAPS, "a", envelope("v1", "DeleteOptions", uid), headers={"Content-Type": PROTOBUF})


@scenario()
def kubectl_creates_every_kind(api: Recorder) -> None:
    for command in (
        f"namespace {api.unique('a')}",
        "service nodeport a --tcp=80:http",
        "serviceaccount a",
        "cronjob a --image=shop:1 --schedule=@daily -- echo hello",
        "job a --image=shop:1",
        "role a --verb=get --resource=pods",
        "rolebinding a --role=a --serviceaccount=default:a",
        f"clusterrole {api.unique('a')} --verb=get --non-resource-url=/logs",
        f"clusterrolebinding {api.unique('a')} --clusterrole=view --group=a",
        "quota a --hard=cpu=1500m,pods=2 --scopes=NotTerminating",
        "pdb a --selector=a=b --min-available=50%",
        f"priorityclass {api.unique('a')} --value=-5",
        "ingress a --rule=a.test/b*=c:80,tls=d",
    ):
        kind, *arguments = command.split()
        api.kubectl("create", kind, "--dry-run=server", "--output=json", *arguments)


@scenario()
def twenty_clients_at_once(api: Recorder) -> None:
    path = api.path(CONFIG_MAPS, "a")

    def together(label: str, work: Callable[[Connection, int], int]) -> None:
        def client(number: int) -> int:
            with closing(Connection(api.server)) as connection:
                return work(connection, number)

        with ThreadPoolExecutor(20) as pool:
            api.note(label, sorted(Counter(pool.map(client, range(20))).items()))

    def count_up(http: Connection, number: int) -> int:
        while True:
            seen = http.call("GET", path)
            seen["data"]["count"] = str(int(seen["data"]["count"]) + 1)
            if (code := http.send("PUT", path, seen).code) != 409:
                return code

    together("create", lambda http, n: http.send("POST", api.path(CONFIG_MAPS), config_map("a", count="0")).code)
    together("patch", lambda http, n: http.send("PATCH", path, {"data": {f"k{n}": "v"}}).code)
    together("update", count_up)
    api.get(CONFIG_MAPS, "a")
