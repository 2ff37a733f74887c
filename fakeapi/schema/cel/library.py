"""The functions that Kubernetes adds to CEL.

Upstream: k8s.io/apiserver/pkg/cel/library.

The engine has no opaque values, so a quantity, URL, address or CIDR is a map with one entry that holds its text.
"""

import ipaddress
import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any
from urllib import parse

from cel_expr_python import cel

from fakeapi.meta import addresses, quantity
from fakeapi.meta.field import quote

from .. import formats, patterns
from . import wellknown

_Boxed = dict[str, str]
_TYPES = {
    "bool": cel.Type.BOOL,
    "bytes": cel.Type.BYTES,
    "double": cel.Type.DOUBLE,
    "duration": cel.Type.DURATION,
    "int": cel.Type.INT,
    "list": cel.Type.LIST,
    "map": cel.Type.MAP,
    "string": cel.Type.STRING,
    "timestamp": cel.Type.TIMESTAMP,
    "uint": cel.Type.UINT,
}
_RESULTS = _TYPES | {"dyn": cel.Type.DYN}


def _succeeds(function: Callable[[str], object]) -> Callable[[str], bool]:
    def test(text: str) -> bool:
        try:
            function(text)
        except ValueError:
            return False
        return True

    return test


def _pick(choose: Callable[[list[Any]], Any]) -> Callable[[list[Any]], Any]:
    def pick(values: list[Any]) -> Any:
        if not values:
            raise ValueError(f"{choose.__name__} called on empty list")
        return wellknown.of(choose(values))

    return pick


def _sum(values: list[Any]) -> Any:
    return wellknown.of(sum(values[1:], values[0])) if values else 0


def _index(values: list[Any], wanted: Any) -> int:
    return values.index(wanted) if wanted in values else -1


def _last_index(values: list[Any], wanted: Any) -> int:
    return len(values) - 1 - values[::-1].index(wanted) if wanted in values else -1


def _find_all(text: str, pattern: str, limit: int = -1) -> list[str]:
    def found() -> Iterator[str]:
        end = -1
        for match in patterns.compiled(pattern).finditer(text):
            if match.end() != end:  # Go passes over an empty match right after another
                yield match.group()
            end = match.end()

    return list(itertools.islice(found(), None if limit < 0 else limit))


def _quantity(amount: Fraction) -> _Boxed:
    return {"quantity": str(amount)}


def _amount(value: _Boxed | int) -> Fraction:
    return Fraction(value if isinstance(value, int) else value["quantity"])


def _compare(left: _Boxed, right: _Boxed | int) -> int:
    return (_amount(left) > _amount(right)) - (_amount(left) < _amount(right))


def _is_integer(value: _Boxed) -> bool:
    return _amount(value).denominator == 1 and abs(_amount(value)) < 2**63


def _as_integer(value: _Boxed) -> int:
    if not _is_integer(value):
        raise ValueError("cannot convert value to integer")
    return int(_amount(value))


def _url(text: str) -> _Boxed:
    if not formats.is_request_uri(text):
        raise ValueError(f"URL parse error during conversion from string: parse {quote(text)}: invalid URI for request")
    return {"url": text}


def _url_parts(value: _Boxed) -> parse.SplitResult:
    return parse.urlsplit(value["url"])


def _host(value: _Boxed) -> str:
    return _url_parts(value).netloc.rpartition("@")[2]


def _host_and_port(value: _Boxed) -> tuple[str, str]:
    name, colon, port = _host(value).rpartition(":")
    return (name.strip("[]"), port) if colon and "]" not in port else (_host(value).strip("[]"), "")


def _ip(text: str) -> _Boxed:
    if (address := addresses.parse(text)) is None or ipaddress.ip_address(text) != address:
        raise ValueError(f"IP Address {quote(text)} parse error during conversion from string")
    return {"ip": str(address)}


def _address(value: _Boxed | str) -> addresses.Address:
    return ipaddress.ip_address((_ip(value) if isinstance(value, str) else value)["ip"])


def _is_global_unicast(value: _Boxed) -> bool:
    address = _address(value)
    special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    return not special and str(address) != "255.255.255.255"


def _is_link_local_multicast(value: _Boxed) -> bool:
    packed = _address(value).packed
    return packed[:3] == b"\xe0\0\0" if len(packed) == 4 else packed[0] == 0xFF and packed[1] & 0xF == 2


def _cidr(text: str) -> _Boxed:
    host, _, bits = text.partition("/")
    if (parsed := addresses.parse_cidr(text)) is None or bits != str(parsed[1]):
        raise ValueError(f"network address parse error during conversion from string: {quote(text)}")
    return {"cidr": f"{_ip(host)['ip']}/{bits}"}


def _network(value: _Boxed | str) -> Any:
    return ipaddress.ip_network((_cidr(value) if isinstance(value, str) else value)["cidr"], strict=False)


def _contains_cidr(outer: _Boxed, inner: _Boxed | str) -> bool:
    return _network(outer).version == _network(inner).version and bool(_network(inner).subnet_of(_network(outer)))


def _as_string(value: _Boxed) -> str:
    if value.keys() not in ({"ip"}, {"cidr"}):
        raise ValueError("no such overload")
    return next(iter(value.values()))


# `result name parameters...`. A name that starts with a dot is a method, and `a|b` is either type.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "bool .isSorted list": lambda values: all(left <= right for left, right in itertools.pairwise(values)),
    "dyn .sum list": _sum,
    "dyn .min list": _pick(min),
    "dyn .max list": _pick(max),
    f"int .indexOf list {'|'.join(_TYPES)}": _index,
    f"int .lastIndexOf list {'|'.join(_TYPES)}": _last_index,
    "string .find string string": lambda text, pattern: "".join(_find_all(text, pattern, 1)),
    "list .findAll string string": _find_all,
    "list .findAll string string int": _find_all,
    "map quantity string": lambda text: _quantity(quantity.parse(text)),
    "bool isQuantity string": _succeeds(quantity.parse),
    "int sign map": lambda value: _compare(value, 0),
    "int .compareTo map map": _compare,
    "bool .isGreaterThan map map": lambda left, right: _compare(left, right) > 0,
    "bool .isLessThan map map": lambda left, right: _compare(left, right) < 0,
    "map .add map map|int": lambda left, right: _quantity(_amount(left) + _amount(right)),
    "map .sub map map|int": lambda left, right: _quantity(_amount(left) - _amount(right)),
    "bool .isInteger map": _is_integer,
    "int .asInteger map": _as_integer,
    "double .asApproximateFloat map": lambda value: float(_amount(value)),
    "map url string": _url,
    "bool isURL string": _succeeds(_url),
    "string .getScheme map": lambda value: _url_parts(value).scheme,
    "string .getHost map": _host,
    "string .getHostname map": lambda value: _host_and_port(value)[0],
    "string .getPort map": lambda value: _host_and_port(value)[1],
    "string .getEscapedPath map": lambda value: parse.quote(_url_parts(value).path, "/%!$&'()*+,;=:@[]"),
    "map .getQuery map": lambda value: parse.parse_qs(_url_parts(value).query, keep_blank_values=True),
    "map ip string": _ip,
    "bool isIP string": _succeeds(_ip),
    "bool ip.isCanonical string": lambda text: _ip(text)["ip"] == text,
    "int .family map": lambda value: _address(value).version,
    "bool .isUnspecified map": lambda value: _address(value).is_unspecified,
    "bool .isLoopback map": lambda value: _address(value).is_loopback,
    "bool .isLinkLocalUnicast map": lambda value: _address(value).is_link_local,
    "bool .isLinkLocalMulticast map": _is_link_local_multicast,
    "bool .isGlobalUnicast map": _is_global_unicast,
    "map cidr string": _cidr,
    "bool isCIDR string": _succeeds(_cidr),
    "bool .containsIP map map|string": lambda outer, inner: _address(inner) in _network(outer),
    "bool .containsCIDR map map|string": _contains_cidr,
    "map .ip map": lambda value: {"ip": value["cidr"].partition("/")[0]},
    "map .masked map": lambda value: {"cidr": str(_network(value))},
    "int .prefixLength map": lambda value: _network(value).prefixlen,
    "string string map": _as_string,
}


def extension() -> cel.CelExtension:
    overloads: dict[str, list[cel.Overload]] = {}
    for signature, function in _FUNCTIONS.items():
        result, name, *parameters = signature.split()
        for chosen in itertools.product(*(each.split("|") for each in parameters)):
            types = [_TYPES[each] for each in chosen]
            overload = cel.Overload(f"k8s:{name}{chosen}", _RESULTS[result], types, name.startswith("."), function)
            overloads.setdefault(name.removeprefix("."), []).append(overload)
    return cel.CelExtension("kubernetes", [cel.FunctionDecl(name, each) for name, each in overloads.items()])
