"""Schemas that the server refuses, and some odd ones that it takes."""

from conformance.harness import Recorder, scenario

from ._kit import (
    ATOMIC,
    EMBEDDED,
    INT_OR_STRING,
    INTEGER,
    PRESERVE,
    SET,
    STRING,
    array,
    judge_schemas,
    keyed,
    mapping,
    rules,
    struct,
)


def judge_fields(api, schemas):
    judge_schemas(api, [struct(spec=schema) for schema in schemas])


@scenario()
def roots(api: Recorder) -> None:
    judge_schemas(
        api,
        [
            {},
            STRING,
            PRESERVE,
            struct() | {"nullable": True},
            mapping(STRING),
            struct(kind=INTEGER, apiVersion=INTEGER),
            struct(metadata=STRING),
            struct(metadata=struct(name=STRING | {"maxLength": 5})),
            struct(metadata=struct(labels=mapping(STRING))),
            struct(metadata=struct() | {"description": "x"}),
            struct(metadata=struct(name=STRING | {"default": "a"})),
            struct(kind=STRING | {"default": "Cask"}),
            struct() | {"anyOf": [{"properties": {"a": {"minimum": 1}}}]},
            struct(a=array(STRING)) | {"not": {"properties": {"a": {"items": {"properties": {"b": {}}}}}}},
            struct(metadata=struct()) | {"allOf": [{"properties": {"metadata": {}}}]},
        ],
    )


@scenario()
def types_and_keywords(api: Recorder) -> None:
    either = {"anyOf": [INTEGER, STRING]}
    judge_fields(
        api,
        [
            {},
            {"type": "text"},
            {"type": "null"},
            {"type": "array"},
            array({}),
            array([STRING]),
            mapping({}),
            mapping(True),
            mapping(False),
            struct(a=STRING) | mapping(STRING),
            struct(a=STRING) | mapping(True),
            struct(a=STRING) | mapping(False),
            STRING | {"id": "a"},
            STRING | {"$schema": "a"},
            {"$ref": "#/a"},
            STRING | {"definitions": {"a": STRING}},
            STRING | {"patternProperties": {"a": STRING}},
            STRING | {"dependencies": {"a": ["b"]}},
            array(STRING, additionalItems=False),
            array(STRING, uniqueItems=True),
            struct() | dict.fromkeys(PRESERVE, False),
            INT_OR_STRING | PRESERVE,
            INT_OR_STRING | EMBEDDED,
            INT_OR_STRING | either,
            INT_OR_STRING | {"allOf": [either, {"minimum": 1}]},
            INT_OR_STRING | {"oneOf": [INTEGER, STRING]},
            struct() | EMBEDDED,
            STRING | EMBEDDED | PRESERVE,
            mapping(STRING) | EMBEDDED | PRESERVE,
            struct(kind=INTEGER) | EMBEDDED,
            struct(metadata=struct() | EMBEDDED | PRESERVE) | EMBEDDED,
            struct() | {"anyOf": [{"properties": {"a": {"minimum": 1}}}]},
            STRING | {"anyOf": [STRING | {"title": "a", "description": "b", "default": "c", "nullable": True}]},
            struct() | {"not": mapping(STRING) | PRESERVE | ATOMIC | rules("true")},
            array(STRING) | {"allOf": [SET | INT_OR_STRING]},
        ],
    )


@scenario()
def patterns(api: Recorder) -> None:
    tried = [
        "(",
        "[a",
        "a)",
        "*a",
        "a**",
        "a{1001}",
        "(?=a)",
        "(?!a)",
        r"(a)\1",
        r"\y",
        "a\\",
        "[z-a]",
        r"\p{Greek}[[:alpha:]]\z",
    ]
    judge_fields(api, [STRING | {"pattern": pattern} for pattern in tried])


@scenario()
def list_and_map_types(api: Recorder) -> None:
    named = struct(name=STRING) | {"required": ["name"]}
    judge_fields(
        api,
        [
            STRING | SET,
            PRESERVE | SET,
            STRING | ATOMIC,
            struct() | {"x-kubernetes-map-type": "loose"},
            array(STRING) | {"x-kubernetes-list-type": "bag"},
            array(named) | SET,
            array(named | ATOMIC) | SET,
            array(array(STRING) | SET) | SET,
            array(STRING | {"nullable": True}) | SET,
            array(named) | keyed(),
            array(named) | keyed("name"),
            array(named) | keyed("name", "name"),
            array(named) | keyed("other"),
            array(named) | keyed("name") | SET,
            array(named) | {"x-kubernetes-list-map-keys": ["name"]},
            array(STRING) | keyed("name"),
            {"type": "array"} | keyed("name"),
            array(struct(name=STRING)) | keyed("name"),
            array(struct(name=array(STRING))) | keyed("name"),
            array(struct(name=STRING | {"nullable": True, "default": "a"})) | keyed("name"),
        ],
    )


@scenario()
def defaults(api: Recorder) -> None:
    resource = struct() | EMBEDDED | PRESERVE
    defaulted = [
        (STRING, 1),
        (STRING | {"enum": ["a"]}, "b"),
        (INTEGER | {"minimum": 2}, 1),
        (array(STRING), [1]),
        (struct(a=STRING), {"b": 1}),
        (struct(a=STRING), {"a": 1}),
        (struct() | PRESERVE, {"b": 1}),
        (struct(a=STRING) | {"required": ["a"]}, {}),
        (struct(a=STRING | {"default": "x"}) | {"required": ["a"]}, {}),
        (resource, {}),
        (resource, {"apiVersion": "v1", "kind": "Pod"}),
        (resource, {"apiVersion": 1}),
        (INTEGER | rules("self > 1"), 1),
        (INTEGER | rules("self > oldSelf"), 1),
    ]
    judge_fields(
        api,
        [
            *(schema | {"default": default} for schema, default in defaulted),
            struct(metadata=struct(name=STRING | {"default": "a/b"})) | EMBEDDED,
            struct(metadata=struct(labels=mapping(STRING | {"default": "a"}))) | EMBEDDED,
        ],
    )


@scenario()
def rules_that_do_not_compile(api: Recorder) -> None:
    spec = struct(a=INTEGER, s=STRING, m=mapping(INTEGER), l=array(struct(x=INTEGER), maxItems=5))
    tried = [
        "",
        "self.b == 1",
        "self.a",
        "self.a == 'x'",
        "self.a < 1.5",
        "self.a.b == 1",
        "other == 1",
        "nothing(self.a)",
        "self.l.all(i, i.y == 1)",
        "self.m['k'] == 'x'",
        "self.a.all(x, true)",
        "self.a ==\n1",
        "self.metadata.name == 'a'",
        "[2, 1].sort() == [1, 2]",
        *(
            {"rule": "true"} | more
            for more in [
                {"message": " "},
                {"message": "a\nb"},
                {"messageExpression": " "},
                {"messageExpression": "1"},
                {"messageExpression": "self.b"},
                {"reason": "Because"},
                {"fieldPath": ".b"},
                {"fieldPath": "a"},
                {"fieldPath": ".m['x.y']"},
                {"fieldPath": ".l[0]"},
                {"fieldPath": " "},
                {"optionalOldSelf": True},
            ]
        ),
        {"rule": "oldSelf.a == 1", "optionalOldSelf": False},
        {"rule": "self.a ==\n1", "messageExpression": "'a'"},
    ]
    judge_fields(api, [*(spec | rules(rule) for rule in tried), array(INTEGER | rules("self == oldSelf"), maxItems=5)])
    judge_schemas(api, [struct() | rules(f"has(self.metadata.{name})") for name in ("name", "labels")])


@scenario()
def patterns_have_the_syntax_of_go(api: Recorder) -> None:
    patterns = (r"\C", r"\\C", r"\Q\C\E", r"\p{Letter}", r"[\P{^decimal_number}]", r"\p{greek}", r"\p{Lettuce}")
    judge_schemas(api, [struct(a=STRING | {"pattern": pattern}) for pattern in patterns])
