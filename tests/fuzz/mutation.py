"""Changes an object along its schema: mostly to odd values of the right type, sometimes to nulls and wrong types."""

TEXTS = (
    *(
        "",
        "",
        "a",
        "a",
        "a",
        "b",
        "default",
        "a:a",
        "a@b",
        "a.test/a",
        "A",
        " ",
        "\0",
        "é",
        "²",
        "/",
        "..",
        "*",
        "-",
        ":",
    ),
    *(
        "0",
        "1",
        "-1",
        "50%",
        "200%",
        "%",
        "(",
        "[a-",
        "{",
        "${A}",
        "$(a)",
        "a" * 300,
        "9" * 5000,
        "v1",
        "apps/v1",
        "cpu",
    ),
    *("10.0.0.1", "10.0.0.0/8", "::", "None", "True", "False", "Ready", "Always", "Never", "In", "Exists", "Gt"),
)
SCALARS = {
    "bool": (True, False),
    "int32": (0, 0, 1, 1, 2, -1, 100, 65536, 2**31 - 1, -(2**31)),
    "int64": (0, 0, 1, 1, 2, -1, 2**31, 2**63 - 1, -(2**63)),
    "float": (0, -1.5, 1e308),
    "bytes": ("", "YQ==", "/w==", "e30=", "W10="),
    "time": ("0001-01-01T00:00:01Z", "1970-01-01T00:00:00Z", "2026-01-01T00:00:00Z", "9999-12-31T23:59:59Z"),
    "microtime": ("0001-01-01T00:00:01.000000Z", "2026-01-01T00:00:00.000001Z", "9999-12-31T23:59:59.999999Z"),
    "duration": ("0s", "-1s", "1ns", "2562047h", "9" * 400 + "h"),
    "quantity": ("0", "1", "-1", "1n", "0.5", "8Ei", "1e999", 1),
    "intorstring": (0, 1, -1, 2**31 - 1, "", "a", "1", "0%", "50%", "200%", "²%", "9" * 5000 + "%"),
}
ANYTHING = (
    None,
    None,
    None,
    {},
    [],
    [None],
    [[]],
    "a",
    1,
    1.5,
    True,
    {"a": None},
    {"$patch": "delete"},
    [{"$patch": 1}],
)
# A cluster does as it is told, so these would have it make pods for hours.
COUNTS = ("replicas", "minReplicas", "maxReplicas", "parallelism", "completions")


class Mutator:
    def __init__(self, chance, words=()):
        self.chance, self.words = chance, (*words, "a")

    def text(self):
        return self.chance.choice(self.words if self.chance.random() < 0.3 else TEXTS)

    def fresh(self, schema, depth=0, name=""):
        chance = self.chance
        if name in COUNTS and schema.type == "int32":
            return chance.choice((-1, 0, 1, 3))
        if schema.type == "any" or depth > 6 or chance.random() < 0.03:
            return chance.choice(ANYTHING)
        if schema.type == "list":
            return [self.fresh(schema.item, depth + 1) for _ in range(chance.choice((0, 1, 1, 1, 2)))]
        if schema.type == "map":
            return {self.text(): self.fresh(schema.item, depth + 1) for _ in range(chance.choice((0, 1, 1, 2)))}
        if schema.type == "object":
            share = chance.choice((0, 1, 2)) / (len(schema.fields) or 1)
            chosen = [each for each in schema.fields.values() if chance.random() < (0.9 if each.required else share)]
            return {each.name: self.fresh(each.schema, depth + 1, each.name) for each in chosen}
        return chance.choice(SCALARS[schema.type]) if schema.type in SCALARS else self.text()

    def changed(self, schema, value, name=""):
        """`value` with one part of it replaced, added or removed."""
        chance = self.chance
        if value and isinstance(value, list) and schema.item and chance.random() < 0.85:
            at = chance.randrange(len(value))
            return [*value[:at], self.changed(schema.item, value[at]), *value[at + (chance.random() < 0.9) :]]
        if not isinstance(value, dict) or not schema.fields:
            return self.fresh(schema, name=name)
        present = [each for each in value if each in schema.fields and each not in ("apiVersion", "kind")]
        nested = [each for each in present if isinstance(value[each], dict | list) and each != "metadata"]
        name = chance.choice(chance.choice((nested, nested, present, None)) or list(schema.fields))
        if name in value and chance.random() < 0.06:
            return {each: part for each, part in value.items() if each != name}
        return value | {name: self.changed(schema.fields[name].schema, value.get(name), name)}
