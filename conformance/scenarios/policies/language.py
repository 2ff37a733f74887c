"""CEL itself: what compiles, what an expression comes to, and what it costs."""

from bisect import bisect_left

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS

from ..schemas._kit import DRY_RUN, attempt
from ._setup import POLICIES, enforce, policy, subject

COMPILED = r"""
'a'.reverse() == 'a' ; [2, 1].sort() == [] ; [[1]].flatten() == [] ; lists.range(2) == [] ; math.greatest(1, 2) == 2
cel.bind(a, 1, a == 1) ; base64.encode(b'a') == '' ; [1].slice(0, 1) == [] ; [1].first().hasValue() ; object.a ; 1 +
a b ; (true ; true = true ; has(object) ; [1].all(1, true) ; [1].map(1, true) == [] ; 'é' + other == 'é' ; 1 == 1.0
1 < 1.0 ; 1 + 1u == 2 ; 'a' == null ; request == null ; [1, 'a'] == [] ; {'a': 1, 'b': object.a} == {}
['a', object.a] == [] ; [[], [1]] == [] ; 1 && true ; true ? 1 : 'a' ; [1].all(x, x) ; [1].exists_one(x, x)
[1].filter(x, x) == [] ; 1.all(x, true) ; request.uid == '' ; has(request.typo) ; request.name.a ; request.?name
duration('1d') > duration('1s') ; timestamp('today') > timestamp(0) ; 'a'.matches('(') ; 'a'.find('(') == ''
int('a') == 1 ; '%d'.format(['a']) == '' ; '%s'.format([]) == '' ; '%s'.format([1, 2]) == '' ; '%z'.format([1]) == ''
'%s %d'.format(['a', 1]) == '' ; ['a'].sum() == 1 ; quantity('1').sign() == 1 ; quantity('1') > quantity('2')
size(1) == 1 ; [1].map(x, x > 0, x * 2) ; {'a': 1}.transformMap(k, v, [v]) ; optional.of(1).optMap(x, 'a') ; type(1)
duration('1s') ; [1].all(i, i, true) ; [?1] == [] ; Object{a: 1} == null ; 1 in {'a': 1} ; 'a'.size() == size('a')
url('/a').a
"""
EVALUATED = r"""
object.x.y ; object.data.n.y ; [1][object.data.size()] ; dyn([1]).a ; has(dyn(1).a) ; has(dyn([1]).a)
dyn(1) + dyn('a') ; dyn(1).size() ; dyn(true) + 1 ; dyn(null) < 1 ; dyn(1).startsWith('a') ; dyn(1).matches('a')
dyn(1).lowerAscii() ; !dyn(1) ; dyn(1) && true ; dyn(1) ? 1 : 2 ; dyn(1).all(x, true) ; dyn(null).all(x, true)
1 in dyn(1) ; int(dyn([object])) ; object.x || true ; false && object.x ; [0, 1].exists(x, 1 / x == 1)
[0, 1].all(x, 1 / x == 1) ; dyn(1) == dyn(true) ; dyn(1) == 1.0 ; dyn([1]) == [1u] ; -7 / 2 ; -7 % 2 ; 7 % -2 ; 7 % 0
9223372036854775807 + 1 ; 0u - 1u ; 1.0 / 0.0 ; int(2.9) ; string(1e6) ; string(123456.5) ; string(0.00001)
string(1e21) ; string(2.0) ; int(object.kind) ; double('1e3') ; bool('T') ; [1.5, 2.0] ; {'b': [b'a'], 'a': []}
type(1u) ; null ; '%.2f %f'.format([1234.567, 0.5]) ; '%e'.format([1234.5]) ; '%x %X %o %b %%'.format([255, 'é', 8, 5])
'%d'.format([object.kind]) ; strings.quote('a"\n') ; 'éab'.charAt(1) ; 'ab'.charAt(3) ; 'abab'.indexOf('b', 2)
'ab'.indexOf('b', 5) ; 'abab'.lastIndexOf('b', 2) ; 'ab'.lastIndexOf('') ; 'abc'.substring(2, 1) ; 'abc'.substring(4)
'a,b,c'.split(',', 2) ; 'abc'.split('', 2) ; ''.split(',') ; 'aaa'.replace('a', 'b', 2) ; 'Éa'.upperAscii()
dyn([1]).join() ; 'a'.matches(object.kind + '(') ; 'a'.find(object.kind + '(') ; 'a\x00b'.size() ; b'é'.size()
duration('1h1.5s') ; duration('90m').getHours() ; duration('1.5s').getMilliseconds() ; duration(object.kind)
timestamp('2024-02-29T23:00:00.000000001Z') + duration('1h') ; timestamp(86400).getDayOfWeek() ; timestamp(object.kind)
timestamp(0).getHours('Asia/Tokyo') ; timestamp(0).getHours('-02:30') ; timestamp(0).getHours('Nowhere')
timestamp(5) - timestamp(0) ; {'a': 1}.transformMap(k, v, v > 0, k) ; [5].transformMapEntry(i, v, {v: i})
[5, 5].transformMapEntry(i, v, {v: i}) ; [5, 6].transformList(i, v, i > 0, v) ; {'a': 1}.existsOne(k, v, v == 1)
[1].map(x, [2].map(x, x) + [x]) ; [1, 2].map(x, x > 1, -x) ; object.?x.y.orValue(1)
object.?data[?'z'].or(optional.of('b')).value() ; optional.none().value() ; [?object.?x, ?object.?kind]
{?'a': optional.ofNonZeroValue(''), ?'b': optional.of('c')} ; optional.of(1).optFlatMap(x, optional.of(x + 1)).value()
optional.unwrap([optional.of(1), optional.none()]) ; [1, 2].last().value() ; dyn([]).sum() ; dyn([1, 2]).max()
dyn([]).min() ; semver('1.2.3-a.1+b').isLessThan(semver('1.2.3')) ; semver('1.0.0-2').compareTo(semver('1.0.0-10'))
semver('v01.2', true).minor() ; isSemver('v1.0.0') ; semver('1.2') ; semver('1.02.3') ; semver('1.2.x')
semver('1.2.3-') ; semver('1.0.0+a') == semver('1.0.0') ; format.dns1123Label().validate('A').value()
format.dns1123LabelPrefix().validate('a-').hasValue() ; format.named('x').hasValue()
format.named('uuid').value().validate('a').value() ; format.uri().validate('a').value()
format.qualifiedName().validate('a/b/c').value() ; quantity('x') ; quantity('1.5').asInteger()
quantity('1Gi').asInteger() ; url('a') ; ip('a') ; ip('::ffff:1.2.3.4') ; cidr('a') ; type(ip('::1'))
request.userInfo.groups ; request.dryRun ; request.options.kind ; namespaceObject.spec.finalizers
"""
COSTED = r"""
true ; has(object.data.n) ; object.data['n'] == object.kind ; object.kind in ['a', 'b'] ; object.kind in [object.kind]
[1, 2, 3].all(x, x > 0) ; [1, 2, 3].exists(x, x > 2) ; [1, 2, 3].exists_one(x, x > 1) ; [1, 2].map(x, x + 1).size() > 0
[1, 2].filter(x, x > 1).size() > 0 ; (true ? object.kind : 'a') == '' ; object.kind.matches('^[A-Za-z]+$')
object.kind.split('i').join('-') == '' ; object.?x.orValue('') == '' ; {'a': object.kind}.a == ''
sets.contains([1, 2], [1])
"""


def _expressions(text):
    return [each.strip() for line in text.strip().split("\n") for each in line.split(" ; ")]


@scenario()
def what_compiles(api: Recorder) -> None:
    expressions = _expressions(COMPILED)
    causes = attempt(api.quiet.create, POLICIES, policy(api, "p", *expressions), query=DRY_RUN).body["details"][
        "causes"
    ]
    said = {cause["field"]: cause["message"] for cause in causes}
    for index, expression in enumerate(expressions):
        api.note(expression, said.get(f"spec.validations[{index}].expression"))


@scenario()
def what_expressions_come_to(api: Recorder) -> None:
    expressions = _expressions(EVALUATED)
    validations = [
        {
            "expression": f"object.data.n != '{index}' || [dyn({each})].size() == 0",
            "messageExpression": f"object.data.n != '{index}' ? '' : '<%s>'.format([dyn({each})])",
        }
        for index, each in enumerate(expressions)
    ]
    enforce(api, policy(api, "p", *validations))
    for index, expression in enumerate(expressions):
        reply = attempt(api.quiet.create, CONFIG_MAPS, subject("p", n=str(index)), query=DRY_RUN)
        api.note(expression, reply.body["message"].rpartition("denied request: ")[2].rpartition("resulted in ")[2])


@scenario()
def what_expressions_cost(api: Recorder) -> None:
    """`contains` uses up nearly all of the limit, and the length of a further text shows how much is left."""
    expressions = _expressions(COSTED)
    spending = "object.data.a.contains(object.data.b) || object.data.c.contains('z')"
    tests = (f"object.data.n != '{n}' || {spending} || dyn({each}) != null" for n, each in enumerate(expressions))
    enforce(api, policy(api, "p", *tests))
    for index, expression in enumerate(expressions):

        def is_refused(tens, index=index):
            data = {"n": str(index), "a": "a" * 9_870, "b": "b" * 10_130, "c": "c" * 10 * tens}
            return not attempt(api.quiet.create, CONFIG_MAPS, subject("p", **data), query=DRY_RUN).ok

        api.note(expression, bisect_left(range(255), True, key=is_refused))
