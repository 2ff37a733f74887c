"""Values against the OpenAPI keywords of their schemas."""

from conformance.harness import Recorder, scenario

from ._kit import (
    ATOMIC,
    BOOLEAN,
    CRDS,
    DRY_RUN,
    EMBEDDED,
    INT_OR_STRING,
    INTEGER,
    NUMBER,
    PRESERVE,
    SET,
    STRING,
    array,
    attempt,
    definition,
    judge_values,
    keyed,
    mapping,
    serve,
    struct,
    verdict,
)

FORMATS = {
    "bsonobjectid": ["507f1f77bcf86cd799439011", "507f"],
    "byte": ["YQ==", "YQ", "", "a-b_"],
    "cidr": ["10.0.0.1/8", "10.0.0.0/33", "::/0", "10.0.0.0", "010.0.0.0/8"],
    "creditcard": ["4111 1111 1111 1111", "4111111111111112"],
    "date": ["2024-02-29", "2023-02-29", "20240229"],
    "date-time": ["2024-01-01T10:00:00Z", "2024-01-01t10:00:00.5+01:00", "2024-01-01T24:00:00Z", "2024-01-01T10:00:00"],
    "duration": ["1h30m", "3 days", "1w", "5", "soon", "2 years"],
    "email": ["a@b", "A B <a@b.c>", "a", "a@@b", "a b@c"],
    "hexcolor": ["#fff", "ffffff", "#ffff"],
    "hostname": ["a", "a.example.com", "my-host", "a-b", "-a", "a.b", "a_b.com", "10.0.0.1"],
    "ipv4": ["10.0.0.1", "010.0.0.1", "10.0.0", "::1"],
    "ipv6": ["::1", "10.0.0.1", "fe80::1%eth0"],
    "isbn": ["0-306-40615-2", "978-0-306-40615-7", "0306406153"],
    "k8s-short-name": ["a-b", "a.b"],
    "k8s-long-name": ["a.b", "A"],
    "mac": ["00:11:22:33:44:55", "0011.2233.4455", "00:11:22:33:44"],
    "rgbcolor": ["rgb(0, 10,255)", "rgb(0,0,256)"],
    "ssn": ["123-45-6789", "123456789"],
    "uri": ["https://a.b:80/c?d", "/a", "a/b", "mailto:a", "http://a b", "http://a:x", "/%zz", ""],
    "uuid": ["123e4567-e89b-12d3-a456-426614174000", "123E4567E89B12D3A456426614174000", "123"],
    "uuid4": ["123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000"],
    "unheard-of": ["a"],
}


@scenario()
def types(api: Recorder) -> None:
    schemas = {
        "string": STRING,
        "integer": INTEGER,
        "number": NUMBER,
        "boolean": BOOLEAN,
        "object": struct(),
        "either": INT_OR_STRING,
        "int32": INTEGER | {"format": "int32"},
        "int64": INTEGER | {"format": "int64"},
        "float": NUMBER | {"format": "float"},
        "date": STRING | {"format": "date"},
        "array": array(STRING),
        "nullable": array(STRING | {"nullable": True}),
        "quantity": INT_OR_STRING | {"anyOf": [INTEGER, STRING], "pattern": "^[0-9]+m?$"},
    }
    values = ["a", 1, 1.5, 2**31, 1e40, True, {}, [None]]
    judge_values(api, {name: (schema, values) for name, schema in schemas.items()})


@scenario()
def bounds(api: Recorder) -> None:
    judge_values(
        api,
        {
            "closed": (INTEGER | {"minimum": 1, "maximum": 10000000}, [0, 1, 10000000, 10000001, 0.5]),
            "open": (
                NUMBER | {"minimum": 0.5, "maximum": 2e7, "exclusiveMinimum": True, "exclusiveMaximum": True},
                [0, 0.5, 0.6, 1, 20000000, 20000000.5],
            ),
            "halves": (INTEGER | {"minimum": 1.5}, [1, 2]),
            "threes": (INTEGER | {"multipleOf": 3}, [6, 7, 0, -3]),
            "tenths": (NUMBER | {"multipleOf": 0.1}, [0.3, 0.35, 2]),
            "text": (
                STRING | {"minLength": 2, "maxLength": 3, "pattern": "^[a-zé]+$"},
                ["a", "ééé", "abcd", "A", "AB", "ab\n"],
            ),
            "classes": (STRING | {"pattern": r"^\d\p{Greek}[[:upper:]]"}, ["1λAx", "\u0661λA"]),
            "nested": (STRING | {"pattern": "^(a+)+$"}, ["a" * 60 + "!"]),
            "list": (array(STRING, minItems=1, maxItems=2), [[], ["a"], ["a", "b", 3]]),
            "map": (mapping(STRING, minProperties=1, maxProperties=2), [{}, {"a.b": 1}, {"a": "", "b": "", "c": 1}]),
            "sealed": (mapping(False), [{}, {"a": 1}]),
            "choice": (PRESERVE | {"enum": ["a", 1, {"b": 2}]}, ["a", "b", 1, True, 1.25, {"b": 2}, {"b": 3}]),
            "needs": (struct(a=STRING, b=STRING) | {"required": ["a", "b"]}, [{}, {"a": "", "b": None}]),
        },
    )


@scenario()
def formats(api: Recorder) -> None:
    judge_values(api, {name: (STRING | {"format": name}, values) for name, values in FORMATS.items()})


@scenario()
def junctions(api: Recorder) -> None:
    pair, each = struct(a=INTEGER, b=INTEGER), [{"required": ["a"]}, {"required": ["b"]}]
    values = [{}, {"a": 1}, {"a": 1, "b": 1}]
    deeper = [{"required": ["b"]}, {"properties": {"a": {"minimum": 2}}}]
    judge_values(
        api,
        {
            **{name: (pair | {name: each}, values) for name in ("allOf", "anyOf", "oneOf")},
            "not": (pair | {"not": each[0]}, values),
            "closest": (pair | {"anyOf": deeper}, values),
            "address": (STRING | {"anyOf": [{"format": "ipv4"}, {"format": "ipv6"}]}, ["::1", "a"]),
        },
    )


@scenario()
def lists_and_embedded_resources(api: Recorder) -> None:
    port = struct(port=INTEGER, protocol=STRING | {"default": "TCP"}) | {"required": ["port"]}
    pod = {"apiVersion": "v1", "kind": "Pod"}
    metadata = [
        {"name": "a/b"},
        {"name": "A_b"},
        {"namespace": "A"},
        {"labels": {"a b": "c"}},
        {"labels": 1},
        {"finalizers": ["a b"]},
    ]
    judge_values(
        api,
        {
            "set": (array(STRING) | SET, [["a", "b"], ["a", "b", "a", "a", "b"]]),
            "pairs": (array(struct(a=INTEGER) | ATOMIC) | SET, [[{"a": 1}, {"a": 1}]]),
            "ports": (
                array(port) | keyed("port", "protocol"),
                [[{"port": 1}, {"port": 1, "protocol": "UDP"}], [{"port": 1}, {"port": 1, "protocol": "TCP"}], ["a"]],
            ),
            "named": (array(port) | keyed("port"), [[{"port": 1}, {"port": 1}], [{}, {}]]),
            "inner": (
                struct() | EMBEDDED | PRESERVE,
                [
                    pod,
                    {},
                    {"apiVersion": "", "kind": ""},
                    {"apiVersion": "a/b/c", "kind": "a b"},
                    pod | {"kind": 1},
                    *(pod | {"metadata": each} for each in metadata),
                ],
            ),
        },
    )


@scenario()
def pruning_and_defaults(api: Recorder) -> None:
    oak = STRING | {"default": "oak"}
    spec = struct(
        wood=oak,
        maybe=oak | {"nullable": True},
        plain=STRING,
        lid=struct(wood=oak) | {"default": {}},
        tap=struct(wood=oak),
        staves=array(oak),
        hoops=mapping(struct(wood=oak)),
        marks=mapping(STRING),
        loose=mapping(True),
        free=struct(known=struct(a=STRING)) | PRESERVE,
        inner=struct(spec=struct(a=STRING)) | EMBEDDED,
        numbers=array(NUMBER),
    )
    casks = serve(api, struct(spec=spec))
    inner = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "a", "odd": 1},
        "spec": {"a": ""},
    }
    specs = [
        {},
        {"wood": None, "maybe": None, "plain": None, "tap": None},
        {"odd": 1, "tap": {"odd": {"a": 1}}},
        {"staves": ["elm", None], "hoops": {"a": {}, "b": {"odd": 1}}, "marks": {"a": None}},
        {"free": {"known": {"a": "", "odd": 1}, "other": {"a": None, "b": [{}]}}},
        {"inner": inner},
        {"inner": inner | {"metadata": {}, "odd": 1}},
        {"loose": {"a": 1}},
        {"numbers": [1.0, 0.5, 2**63 - 1, 1e30]},
    ]
    for index, each in enumerate(specs):
        api.create(casks, casks(f"cask-{index}", spec=each))
    api.create(casks, casks("bare", odd=1, metadata={"odd": 1}))
    api.create(casks, casks("strict", spec={"odd": 1}), query={"fieldValidation": "Strict"})


@scenario()
def apply_on_custom_lists(api: Recorder) -> None:
    port = struct(port=INTEGER, protocol=STRING | {"default": "TCP"}, name=STRING) | {"required": ["port"]}
    spec = struct(
        ports=array(port) | keyed("port", "protocol"),
        tags=array(STRING) | SET,
        plain=array(port) | keyed("port"),
        args=array(STRING),
        size=INT_OR_STRING,
        selector=mapping(STRING) | ATOMIC,
        marks=mapping(STRING),
        free=struct() | PRESERVE,
        inner=struct() | EMBEDDED | PRESERVE,
    )
    casks = serve(api, struct(spec=spec))

    def apply(manager, force=False, **fields):
        api.apply(casks, casks("a", spec=fields), manager, force=force)

    inner = {"apiVersion": "v1", "kind": "Pod", "metadata": {"finalizers": ["a/b"]}, "spec": {"a": [1]}}
    apply(
        "warp",
        ports=[{"port": 1}],
        tags=["a"],
        args=["a"],
        size=1,
        selector={"a": "1"},
        free={"a": {"b": 1}},
        inner=inner,
    )
    apply("weft", ports=[{"port": 1, "protocol": "UDP"}], tags=["b"], marks={"a": "1"}, free={"a": {"c": [1]}})
    apply("weft", selector={"b": "2"})
    apply("weft", force=True, args=["b"], size="1%", ports=[{"port": 1, "protocol": "TCP", "name": "web"}])
    apply("warp", tags=["c"])
    apply("warp", odd=1)
    apply("warp", tags=["c", "c"])
    apply("warp", tags=[1])
    apply("warp", plain=[{}])


@scenario()
def unchanged_values_may_stay_invalid(api: Recorder) -> None:
    def schema(text):
        item = struct(name=STRING, text=text) | {"required": ["name"]}
        spec = struct(a=text, b=text, plain=array(text), named=array(item) | keyed("name"))
        return struct(spec=spec, status=struct(a=text, b=text))

    status = {"subresources": {"status": {}}}
    casks = serve(api, schema(STRING), **status)
    first = {"name": "first", "text": "x"}
    api.quiet.create(casks, casks("a", spec={"a": "x", "plain": ["x"], "named": [first]}))
    api.quiet.patch(casks, "a", {"status": {"a": "x"}}, sub="status")
    stricter = definition(api, schema(STRING | {"minLength": 2}), **status)
    api.quiet.patch(CRDS, stricter["metadata"]["name"], {"spec": stricter["spec"]})
    probe = casks("b", spec={"a": "x"})
    api.wait_until(lambda: not attempt(api.quiet.create, casks, probe, query=DRY_RUN).ok, "the new schema holds")
    for spec in [{"b": "long"}, {"a": "y"}, {"plain": ["x", "long"]}, {"named": [{"name": "new"}, first]}]:
        verdict(api, str(spec), attempt(api.quiet.patch, casks, "a", {"spec": spec}))
    for part in [{"b": "long"}, {"b": "y"}]:
        verdict(api, str(part), attempt(api.quiet.patch, casks, "a", {"status": part}, sub="status"))
