"""CEL rules at work."""

from conformance.harness import Recorder, scenario

from ._kit import (
    INT_OR_STRING,
    INTEGER,
    NUMBER,
    SET,
    STRING,
    array,
    attempt,
    judge_values,
    keyed,
    mapping,
    rules,
    serve,
    struct,
    verdict,
)

TEXT = STRING | {"maxLength": 40}
NUMBERS = array(INTEGER, maxItems=9)


def judge_rules(api, cases):
    """Each case is a schema, a rule and values."""
    judge_values(api, {f"f{at}": (schema | rules(rule), values) for at, (schema, rule, values) in enumerate(cases)})


@scenario()
def messages_and_reasons(api: Recorder) -> None:
    pair = struct(a=INTEGER, b=INTEGER, m=mapping(INTEGER), s=TEXT)
    extras = [
        {},
        {"message": " too small "},
        {"messageExpression": "'not ' + self.s"},
        {"messageExpression": "''", "message": "plain"},
        {"messageExpression": "self.m.x > 0 ? 'a' : 'b'"},
        {"fieldPath": ".a"},
        {"fieldPath": ".m['x.y']"},
        *({"reason": f"FieldValue{reason}"} for reason in ("Required", "Forbidden", "Duplicate")),
    ]
    judge_rules(
        api,
        [
            *((pair, {"rule": "self.a > 1"} | extra, [{"a": 1, "s": "x"}]) for extra in extras),
            (pair, "self.a / self.b > 0", [{"a": 1}, {"a": 1, "b": 0}, {"a": "x"}, {"a": 1, "b": 1}]),
            (TEXT, {"rule": "self != 'a'", "reason": "FieldValueDuplicate"}, ["a"]),
            (NUMBERS, "self[1] > 0", [[1], [1, 0]]),
            (INT_OR_STRING, "self > 1", ["a", 1]),
            (mapping(INTEGER | rules("self > 0"), maxProperties=3), "true", [{"a": 0}]),
            (array(INTEGER | rules("self > 0"), maxItems=3), "true", [[1, 0]]),
        ],
    )


@scenario()
def what_a_rule_sees(api: Recorder) -> None:
    odd = struct(**{"a-b": INTEGER, "c.d/e": INTEGER, "f__g": INTEGER, "namespace": INTEGER})
    escaped = "self.a__dash__b + self.c__dot__d__slash__e + self.f__underscores__g + self.__namespace__ == 4"
    judge_rules(
        api,
        [
            (odd, escaped, [dict.fromkeys(odd["properties"], count) for count in (1, 2)]),
            (odd, "self.namespace == 1", [{"namespace": 1}, {"namespace": 2}]),
            (
                STRING | {"format": "date-time"},
                "self < timestamp('2024-01-01T00:00:00Z')",
                ["2024-01-01T00:30:00+01:00", "2024-01-01T00:00:00Z"],
            ),
            (STRING | {"format": "date"}, "self.getFullYear() == 2024", ["2024-01-01", "2023-12-31"]),
            (STRING | {"format": "duration"}, "self >= duration('1h')", ["1d", "59m"]),
            (TEXT | {"format": "byte"}, "self == b'a'", ["YQ==", "Yg=="]),
            (NUMBER, "self / 2.0 > 1", [3, 2, 1.5]),
            (INT_OR_STRING, "type(self) == int ? self > 1 : self == 'all'", [1, 2, "all", "é"]),
            (struct(a=INTEGER | {"nullable": True}), "has(self.a)", [{}, {"a": None}, {"a": 0}]),
            (struct(a=INTEGER), "self.?a.orValue(0) > 0", [{}, {"a": 1}]),
            (mapping(INTEGER, maxProperties=3), "self.all(k, v, v > 0) && 'a' in self", [{"a": 1}, {"a": 0}, {}]),
        ],
    )


@scenario()
def string_and_list_functions(api: Recorder) -> None:
    lists = [[1, 2, 2], [3, 1], []]
    texts = ["é1-b22", " A-B ", ""]
    judge_rules(
        api,
        [
            *(
                (NUMBERS, rule, lists)
                for rule in [
                    "self.isSorted()",
                    "self.sum() == 5",
                    "self.min() == 1 && self.max() == 2",
                    "self.indexOf(2) == 1",
                    "self.lastIndexOf(2) == 2",
                    "sets.contains(self, [2])",
                    "sets.equivalent(self, [2, 1])",
                    "sets.intersects(self, [3])",
                    "self.exists_one(x, x == 1)",
                    "self.transformList(i, x, i * x) == [0, 1]",
                ]
            ),
            *(
                (TEXT, rule, texts)
                for rule in [
                    "self.size() == 6",
                    "self.find('[0-9]+') == '1'",
                    "self.findAll('[0-9]+') == ['1', '22']",
                    "self.findAll('[0-9]*', 3) == ['', '1', '']",
                    "self.trim().lowerAscii().split('-') == ['a', 'b']",
                    "self.indexOf('-') == 2",
                    "self.replace('-', '').matches('^é.b')",
                    "'%s:%d'.format([self, 1]) == ':1'",
                ]
            ),
            (array(STRING | {"format": "duration"}, maxItems=3), "self.sum() > duration('1h')", [["1h", "1s"], ["1h"]]),
        ],
    )


@scenario()
def quantities_urls_and_addresses(api: Recorder) -> None:
    groups = {
        ("isQuantity", "1Gi", "1024Mi", "500m", "-2", "1GB"): [
            "quantity(self) == quantity('1Gi')",
            "quantity(self).isGreaterThan(quantity('1'))",
            "sign(quantity(self)) == 1",
            "quantity(self).add(2).sub(quantity('500m')).compareTo(quantity('2')) == 0",
            "quantity(self).isInteger()",
            "quantity(self).asApproximateFloat() < 0.6",
        ],
        ("isURL", "https://u@a.b:80/c d?e=1&e=2", "http://[::1]/", "/a", "a.b"): [
            "url(self).getScheme() == 'https'",
            "url(self).getHost() == 'a.b:80'",
            "url(self).getHostname() == '::1'",
            "url(self).getPort() == ''",
            "url(self).getEscapedPath() == '/c%20d'",
            "url(self).getQuery() == {'e': ['1', '2']}",
        ],
        ("isIP", "10.0.0.1", "127.0.0.1", "FE80::1", "ff02::1", "010.0.0.1", "::ffff:1.2.3.4"): [
            "ip(self).family() == 4",
            "ip.isCanonical(self)",
            "ip(self).isGlobalUnicast()",
            "ip(self).isLoopback()",
            "ip(self).isLinkLocalMulticast()",
            "cidr('10.0.0.0/8').containsIP(self)",
            "string(ip(self)) == 'fe80::1'",
        ],
        ("isCIDR", "10.0.0.0/16", "10.0.0.1/8", "::/0", "10.0.0.0/08", "10.0.0.0"): [
            "cidr(self) == cidr(self).masked()",
            "cidr(self).prefixLength() == 8",
            "cidr(self).ip().isUnspecified()",
            "cidr('10.0.0.0/9').containsCIDR(cidr(self))",
        ],
    }
    judge_rules(
        api,
        [
            (TEXT, f"{guard}(self) && {rule}", values)
            for (guard, *values), tests in groups.items()
            for rule in ["true", *tests]
        ],
    )


@scenario()
def transitions(api: Recorder) -> None:
    fixed = rules({"rule": "self == oldSelf", "message": "is fixed"})
    item = struct(name=TEXT, count=INTEGER | rules("self >= oldSelf")) | {"required": ["name"]}
    starts_at_zero = {"rule": "oldSelf.hasValue() ? self == oldSelf.value() + 1 || self == oldSelf.value() : self == 0"}
    spec = struct(
        wood=TEXT | fixed,
        tags=array(TEXT, maxItems=5) | SET | fixed,
        args=array(TEXT, maxItems=5) | fixed,
        counts=array(item, maxItems=5) | keyed("name"),
        turn=INTEGER | rules(starts_at_zero | {"optionalOldSelf": True}),
    )
    root = rules("self.metadata.name.startsWith('a')")
    casks = serve(api, struct(spec=spec, status=struct(wood=TEXT | fixed)) | root, subresources={"status": {}})
    api.create(casks, casks("b", spec={}))
    api.create(casks, casks("a", spec={"turn": 1}))
    api.create(
        casks,
        casks("a", spec={"turn": 0, "tags": ["a", "b"], "args": ["a", "b"], "counts": [{"name": "a", "count": 2}]}),
    )
    changes = [
        {"wood": "oak"},
        {"wood": "elm"},
        {"wood": None},
        {"tags": ["b", "a"]},
        {"tags": ["a"]},
        {"args": ["b", "a"]},
        {"counts": [{"name": "b", "count": 0}, {"name": "a", "count": 1}]},
        {"turn": 2},
        {"turn": 1},
    ]
    for change in changes:
        verdict(api, str(change), attempt(api.quiet.patch, casks, "a", {"spec": change}))
    for wood in ("oak", "elm"):
        verdict(api, wood, attempt(api.quiet.patch, casks, "a", {"status": {"wood": wood}}, sub="status"))


@scenario()
def rules_as_operators_write_them(api: Recorder) -> None:
    listener = struct(name=TEXT, port=INTEGER, tls=struct(mode=TEXT), type=TEXT)
    spec = struct(
        listeners=array(listener, maxItems=4),
        marks=mapping(TEXT, maxProperties=4),
        size=INT_OR_STRING | {"maxLength": 9},
        ratio=NUMBER,
        wait=TEXT,
        grid=array(NUMBERS, maxItems=3),
        lid=struct(wood=TEXT),
    )
    full = {
        "listeners": [{"name": "a", "port": 80, "type": "HTTP"}, {"name": "a", "port": 443, "tls": {"mode": "x"}}],
        "marks": {"a": "b"},
        "size": "50%",
        "ratio": 1,
        "wait": "1h30m",
        "grid": [[1], []],
        "lid": {},
    }
    tried = [
        "self.listeners.all(a, self.listeners.exists_one(b, a.name == b.name))",
        "self.listeners.all(l, l.?type.orValue('') in ['HTTP', 'TCP'] ? !has(l.tls) : true)",
        "self.listeners.filter(l, has(l.tls)).size() <= 1 && self.listeners.map(l, l.port).max() < 500",
        "[has(self.marks), has(self.size), has(self.lid)].filter(x, x).size() == 1",
        "(has(self.marks) ? 1 : 0) + (has(self.size) ? 1 : 0) < 2",
        "self.?marks[?'a'].orValue('') == 'b' && self.?listeners.orValue([]).size() > 0",
        '!has(self.marks) || self.marks.all(key, key.matches(r"""^[a-z]\\w*$"""))',
        "type(self.size) == string && int(self.size.replace('%', '')) <= 100",
        "self.ratio >= 0 && self.ratio <= 1 && double(self.listeners[0].port) > self.ratio",
        "duration(self.wait) > duration('0s') && duration(self.wait).getMinutes() == 90",
        "self.grid.all(row, size(row) > 0) // no gaps",
        "self.lid != null && !self.?lid.?wood.hasValue()",
        "self.listeners[0] != self.listeners[1] && self.listeners[0] in self.listeners",
    ]
    judge_rules(api, [(spec, rule, [full, {}]) for rule in tried])
