"""The estimated cost by which a CRD's rules are refused, and the budget that they have when they run."""

from conformance.harness import Recorder, scenario

from ._kit import (
    CRDS,
    DRY_RUN,
    INT_OR_STRING,
    INTEGER,
    PRESERVE,
    SET,
    STRING,
    array,
    attempt,
    definition,
    judge_schemas,
    judge_values,
    keyed,
    mapping,
    rules,
    serve,
    struct,
    verdict,
)

UNIQUE = "self.all(a, self.exists_one(b, a == b))"
TEXT = STRING | {"maxLength": 5}
FIELDS = {
    "s": TEXT,
    "e": STRING | {"enum": ["a", "b" * 25]},
    "n": INTEGER,
    "l": array(TEXT, maxItems=3),
    "m": mapping(TEXT, maxProperties=2),
    "o": array(struct(s=TEXT), maxItems=2),
    "v": INT_OR_STRING | {"maxLength": 5},
    "d": STRING | {"format": "duration"},
    "namespace": TEXT,
}
PRICED = """
self.n > 1 ; self.n == self.n ; has(self.s) && !has(self.m.a) ; self.s == self.e ; self.s < 'abc'
self.s + 'a' == self.e ; self.s in self.l ; self.s in ['a', 'b'] ; self.s in self.m ; self.l[0] == self.m['a']
self.m.a == self.s ; self.v == self.s ; self.l.all(x, x == self.s) ; self.m.exists(k, k == self.s)
self.m.all(k, v, v == self.s) ; self.l.exists_one(x, x != '') ; self.o.map(x, x.s).all(x, x == self.s)
self.l.filter(x, x != '').all(x, x == self.s) ; self.l.map(x, x != '', 1).size() > 0
self.m.transformMap(k, v, 1).size() > 0 ; self.l.transformMapEntry(i, v, {v: i}).size() > 0
['a', 'bb'].all(x, x == self.s) ; (self.n > 0 ? self.s : self.e).contains(self.s) ; self.s.matches('^[a-z]+$')
self.s.startsWith(self.e) ; size(self.s) > 1 ; self.s.split('/').all(x, true) ; self.s.split('/', 2).all(x, x == 'a')
self.l.join(',') == self.e ; self.l.isSorted() ; self.s.replace('a', 'bb').contains('a')
self.s.lowerAscii().indexOf('a') > 0 ; self.s.findAll('a').size() > 0 ; self.?s.orValue('') == self.e
self.?s.optMap(x, x + 'a').hasValue() ; self.?s.optFlatMap(x, self.?n).hasValue() ; self.?l.orValue([]).all(x, true)
string(self.n) + 'a' == '' ; self.d > duration('1s') ; self.__namespace__ == self.e ; quantity(self.s) == quantity('1')
cidr('::/0').containsIP(self.s) ; ip(self.s) != ip('::') ; url(self.s) == url(self.e)
format.uuid().validate(self.s).hasValue() ; isSemver(self.s) ; sets.equivalent(self.l, self.l) ; type(self.v) == string
self == self ; (self.l + self.l).all(x, true) ; dyn(self.s) + dyn(self.s) == '' ; '%s'.format([self.s]) == self.s
"""


@scenario()
def estimates_agree(api: Recorder) -> None:
    """For a list of ten million items, the factor by which a rule is too dear is its cost for one item."""
    priced = [each.strip() for line in PRICED.strip().split("\n") for each in line.split(" ; ")]
    for count in (10**7, 10**6):
        schema = struct(spec=array(struct(**FIELDS) | rules(*priced), maxItems=count))
        causes = attempt(api.quiet.create, CRDS, definition(api, schema), query=DRY_RUN).body["details"]["causes"]
        for index, rule in enumerate(priced):
            own = [each["message"] for each in causes if each["field"].endswith(f"[{index}].rule")]
            api.note(rule, [message.partition(" (try")[0] for message in own if "contributed" not in message])


@scenario()
def dear_rules_are_refused(api: Recorder) -> None:
    named = struct(name=STRING, size=INTEGER) | {"required": ["name", "size"]}
    message = {"rule": "true", "messageExpression": "'a' + string(self)"}
    judge_schemas(
        api,
        [
            struct(spec=schema)
            for schema in [
                array(STRING) | rules(UNIQUE),
                array(TEXT, maxItems=1100) | rules(UNIQUE),
                array(TEXT, maxItems=1000) | rules(UNIQUE),
                array(INTEGER) | rules("self.all(x, x > 0 && x < 9)"),
                array(named | rules("self.name.matches('^a')")),
                mapping(TEXT | rules("self.contains(self) && self.contains(self) && self.contains(self)")),
                array(TEXT, maxItems=1000) | rules(*[UNIQUE] * 12),
                INTEGER | rules(message),
                PRESERVE | rules("true"),
                struct(a=PRESERVE, grid=array(array(INTEGER)))
                | rules("has(self.a)", "self.grid[0][0] == ''", "self.grid"),
                INT_OR_STRING | rules("self"),
            ]
        ],
    )


@scenario()
def rules_run_within_a_budget(api: Recorder) -> None:
    texts = [str(number) for number in range(150)]
    squared = "sets.contains(self, self)"
    judge_values(
        api,
        {
            "unique": (array(TEXT, maxItems=200) | rules(UNIQUE), [texts, [*texts, "7"]]),
            "call": (array(INTEGER, maxItems=1500) | rules(squared), [[1] * 999, [1] * 1000]),
            "all": (array(INTEGER, maxItems=990) | rules(*[squared] * 11), [[1] * 900, [1] * 990]),
        },
    )


@scenario()
def sets_keyed_lists_and_unchanged_values(api: Recorder) -> None:
    items = array(struct(name=TEXT, size=INTEGER) | {"required": ["name"]}, maxItems=3) | keyed("name")
    spec = struct(tags=array(TEXT, maxItems=3) | SET, a=items, size=INTEGER, other=INTEGER)
    checks = rules("self.tags == ['a', 'b']", "(self.tags + ['a']).size() == 2", "(self.a + self.a).size() == 1")
    casks = serve(api, struct(spec=spec | checks))
    lists = {"a": [{"name": "x", "size": 1}]}
    for tags in (["a", "c"], ["b", "a"]):
        verdict(api, str(tags), attempt(api.quiet.create, casks, casks("a", spec=lists | {"tags": tags, "size": 0})))
    stricter = struct(spec=spec | {"properties": spec["properties"] | {"size": INTEGER | rules("self > 0")}})
    changed = definition(api, stricter)
    api.quiet.patch(CRDS, changed["metadata"]["name"], {"spec": changed["spec"]})
    refused = casks("b", spec={"size": 0})
    api.wait_until(lambda: "self > 0" in str(attempt(api.quiet.create, casks, refused, query=DRY_RUN).body), "the rule")
    api.note("warnings", attempt(api.quiet.patch, casks, "a", {"spec": {"other": 1}}).warnings)
