"""JSON bodies: syntax, types, nulls, odd text and the limits."""

import orjson

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS, SECRETS
from conformance.harness.manifests import config_map, container, deployment, owner_reference, pod, with_metadata

from ._common import REVISIONS, attempt, named


@scenario()
def broken_syntax(api: Recorder) -> None:
    whole = named('"data":{"a":"1"}')
    for body in (whole[:-1], whole[:20], whole + "x", whole + whole, named('"data":{},'), "\ufeff" + whole, "", " "):
        attempt(api, CONFIG_MAPS, body)
    for value in ("NaN", "[1,]", "01", "tru", '"\n"'):
        attempt(api, CONFIG_MAPS, named(f'"data":{value}'))
    for body in ("[]", '"x"', "1", "true", "metadata: {name: a}", '{"a" 1}', "{a:1}"):
        attempt(api, CONFIG_MAPS, body)


@scenario()
def broken_numbers_and_escapes(api: Recorder) -> None:
    for value in ("-Infinity", "[1 2]", "1.", "-", "1e", "'a'", '"\\x"', '"\\u12g4"'):
        attempt(api, CONFIG_MAPS, named(f'"data":{value}'))


@scenario()
def nothing_where_something_is_required(api: Recorder) -> None:
    for body in ("null", "{}", '{"metadata":null}', named('"spec":null'), named('"spec":{"containers":[null]}')):
        attempt(api, PODS, body)
    attempt(api, CONFIG_MAPS, "null")
    attempt(api, DEPLOYMENTS, named('"spec":null'))


@scenario()
def wrong_types(api: Recorder) -> None:
    for rest in ('"data":{"a":1}', '"data":[]', '"data":"x"', '"immutable":"true"', '"binaryData":{"a":1}'):
        attempt(api, CONFIG_MAPS, named(rest))
    for body in ('{"metadata":[]}', '{"metadata":{"name":1}}', '{"metadata":{"labels":{"a":true}}}'):
        attempt(api, CONFIG_MAPS, body)
    for rest in ('"kind":1', '"apiVersion":[]'):
        attempt(api, CONFIG_MAPS, named(rest))
    for replicas in ("2", 1.5, 1.0, True, -1, 2**31, -(2**31) - 1):
        attempt(api, DEPLOYMENTS, deployment("web", replicas=replicas))
    for seconds in (2**63 - 1, 2**63):
        attempt(api, PODS, pod("a", terminationGracePeriodSeconds=seconds))


@scenario()
def nulls_are_dropped_or_defaulted(api: Recorder) -> None:
    attempt(api, CONFIG_MAPS, named('"data":{"a":null},"binaryData":null,"immutable":null'))
    attempt(api, SECRETS, named('"data":{"a":null},"stringData":{"b":null},"type":null'))
    attempt(api, DEPLOYMENTS, deployment("web", replicas=None, strategy=None))
    attempt(api, CONFIG_MAPS, '{"metadata":{"name":"a","labels":{"a":null},"creationTimestamp":null}}')


@scenario()
def size_of_a_body(api: Recorder) -> None:
    body = orjson.dumps(config_map("a"))
    for size in (3 * 2**20, 3 * 2**20 + 1):
        attempt(api, CONFIG_MAPS, body.ljust(size))


@scenario()
def size_of_values_and_annotations(api: Recorder) -> None:
    for more in (0, 1):
        annotated = with_metadata(config_map("a"), annotations={"k": "é" * (2**17 - 1) + " " * (1 + more)})
        for manifest in (config_map("a", k="é" * 2**19 + " " * more), annotated):
            (api if more else api.quiet).create(CONFIG_MAPS, manifest, query={"dryRun": "All"})


@scenario()
def nesting(api: Recorder) -> None:
    def revision(levels: int) -> str:
        return named(f'"revision":1,"data":{{"a":{"[" * levels}{"]" * levels}}}')

    api.create(REVISIONS, revision(100))
    api.get(REVISIONS, "a")
    attempt(api, REVISIONS, revision(10_001))


@scenario()
def body_and_url_disagree(api: Recorder) -> None:
    for sent in ({"kind": "Secret"}, {"kind": "Gadget"}, {"apiVersion": "v2"}, {"apiVersion": "apps/v1"}):
        attempt(api, CONFIG_MAPS, config_map("a") | sent)
    attempt(api, DEPLOYMENTS, deployment("a") | {"apiVersion": "apps/v1beta2"}, fieldManager="retired")
    attempt(api, CONFIG_MAPS, with_metadata(config_map("a"), namespace="default"))
    api.create(CONFIG_MAPS, named('"data":{}'))
    api.replace(CONFIG_MAPS, config_map("b"), "a")
    api.replace(CONFIG_MAPS, {"data": {}}, "a")
    for change in ({"metadata": {"name": "b"}}, {"metadata": {"namespace": "default"}}, {"metadata": None}):
        api.patch(CONFIG_MAPS, "a", change)


@scenario()
def odd_names(api: Recorder) -> None:
    for name in ("Ab", "a_b", "a/b", "é", "a\n", "a" * 253, "a" * 254, "..", ".", "a%b", " "):
        attempt(api, CONFIG_MAPS, config_map(name))


@scenario()
def odd_text(api: Recorder) -> None:
    for text in ("é\U0001f600", "\0", "<&>\u2028"):
        attempt(api, CONFIG_MAPS, config_map("a", k=text))
        attempt(api, CONFIG_MAPS, config_map("a", **{text: "v"}))
        attempt(api, CONFIG_MAPS, with_metadata(config_map("a"), labels={"k": text}))
    for raw in (
        b"\xff",
        b"\xe2\x82",
        b"\xf0\x9f\x98",
        b"\xed\xa0\x80",
        rb"\ud800",
        rb"\udc00\ud800x",
        rb"\ud83d\ude00",
    ):
        attempt(api, CONFIG_MAPS, named('"data":{"k":"<%s>"}').encode() % raw)


@scenario()
def base64_and_times(api: Recorder) -> None:
    for text in ("!", "YQ", "YQ=", "YQ==YQ==", "YW\r\nJj\n", "YR==", "Y Q==", "_-8=", "====", ""):
        attempt(api, SECRETS, SECRETS("a", data={"k": text}))
    for items in (["a"], [104, None], [256], [-1], [1.5], [[1]]):
        attempt(api, SECRETS, SECRETS("a", data={"k": items}))
    for time in ("2020-01-01T01:00:00.5+01:00", "2020-01-01", "now", "", 1):
        attempt(api, CONFIG_MAPS, with_metadata(config_map("a"), creationTimestamp=time))


@scenario()
def quantities(api: Recorder) -> None:
    for amount in ("1GB", "1024Mi", "0.5", 0.5, 1, "", "1.5Gi", "1e3", "1ki", " 1 ", "-1", True):
        attempt(api, PODS, pod("a", containers=[container(resources={"requests": {"memory": amount}})]))


@scenario()
def odd_prefixes_and_repeated_owners(api: Recorder) -> None:
    owner = owner_reference(api.create(CONFIG_MAPS, config_map("a")).body)
    for prefix in ("a/", "%", "A"):
        api.patch(CONFIG_MAPS, "a", {"metadata": {"generateName": prefix}})
    attempt(api, CONFIG_MAPS, with_metadata(config_map("b"), ownerReferences=[owner, owner, owner | {"name": "c"}]))


@scenario()
def resource_versions_out_of_place(api: Recorder) -> None:
    for version in ("1", "abc", "0"):
        api.create(CONFIG_MAPS, with_metadata(config_map(f"v{version}"), resourceVersion=version))
    api.get(CONFIG_MAPS, "v0", query={"resourceVersion": "abc"})
    api.replace(CONFIG_MAPS, with_metadata(config_map("v0"), resourceVersion="abc"))
