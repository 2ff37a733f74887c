"""IP addresses and CIDRs, read as leniently as the API's older fields read them, with its errors and warnings."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_network

from .field import quote

Address = IPv4Address | IPv6Address

_DOTTED = re.compile(r"(?<![^:])(?:[0-9]+\.){3}[0-9]+$")
_PLAIN = re.compile(r"(?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])\.){4}")
_LEADING_ZEROS = re.compile(r"\b0+(?=[0-9])")
_LINK_LOCAL_MULTICAST = ip_network("224.0.0.0/24")
_DEPRECATED = "will be considered invalid in a future Kubernetes release"
_NOT_CANONICAL = "should be in RFC 5952 canonical format"


def _without_zeros(text: str) -> str:
    return _DOTTED.sub(lambda dotted: _LEADING_ZEROS.sub("", dotted[0]), text)


@lru_cache(maxsize=16384)
def parse(text: str) -> Address | None:
    """Leading zeros are decimal, and an IPv4-mapped address is an IPv4 one."""
    try:
        if ":" not in text:
            return IPv4Address(_without_zeros(text))
        address = IPv6Address(_without_zeros(text))
    except ValueError:
        return None
    return None if address.scope_id else address.ipv4_mapped or address


def parse_cidr(text: str) -> tuple[Address, int] | None:
    """The address as written, host bits included, and the length of the prefix."""
    host, _, bits = text.partition("/")
    if (address := parse(host)) is None or not re.fullmatch("0*[0-9]{1,3}", bits):
        return None
    length = int(bits[-3:]) - (96 if ":" in host and address.version == 4 else 0)
    return (address, length) if 0 <= length <= address.max_prefixlen else None


def family(text: str) -> str:
    """`IPv4`, `IPv6`, or nothing for what is no address."""
    address = parse(text)
    return "" if address is None else f"IPv{address.version}"


def ip(text: str) -> Sequence[str]:
    """A rule, as in `names`."""
    is_valid = _PLAIN.fullmatch(f"{text}.") or parse(text) is not None
    return () if is_valid else ["must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)"]


def canonical_ip(text: str) -> Sequence[str]:
    """As newer fields read an address: what older ones warn of is an error."""
    if (address := parse(text)) is None:
        return ip(text)
    faults = {
        "must not have leading 0s": text != _without_zeros(text),
        "must not be an IPv4-mapped IPv6 address": ":" in text and address.version == 4,
        f'must be in canonical form ("{address}")': str(address) != text,
    }
    return [problem for problem, found in faults.items() if found][:1]


def cidr(text: str) -> Sequence[str]:
    return () if parse_cidr(text) else ["must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)"]


@lru_cache(maxsize=16384)
def endpoint_ip(text: str) -> Sequence[str]:
    """An address that traffic can be sent to from any node."""
    if (address := parse(text)) is None:
        return ip(text)
    multicast = address in _LINK_LOCAL_MULTICAST if address.version == 4 else int(address) >> 112 & 0xFF0F == 0xFF02
    faults = {
        f"may not be unspecified ({text})": address.is_unspecified,
        "may not be in the loopback range (127.0.0.0/8, ::1/128)": address.is_loopback,
        "may not be in the link-local range (169.254.0.0/16, fe80::/10)": address.is_link_local,
        "may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)": multicast,
    }
    return tuple(problem for problem, found in faults.items() if found)


def _is_standard(text: str, address: Address) -> bool:
    return text == _without_zeros(text) and (":" in text) == (address.version == 6)


def ip_warnings(path: str, text: str) -> Iterator[str]:
    if (address := parse(text)) is None or str(address) == text:
        return
    if _is_standard(text, address):
        yield f'{path}: IPv6 address {quote(text)} {_NOT_CANONICAL} ("{address}")'
    else:
        yield f'{path}: non-standard IP address {quote(text)} {_DEPRECATED}: use "{address}"'


def cidr_warnings(path: str, text: str) -> Iterator[str]:
    if (parsed := parse_cidr(text)) is None:
        return
    address, length = parsed
    network, (host, _, bits) = ip_network(parsed, strict=False), text.partition("/")
    if ambiguous := network.network_address != address:
        meanings = f'"{network}" or "{address}/{address.max_prefixlen}"'
        yield f"{path}: CIDR value {quote(text)} is ambiguous in this context (should be {meanings}?)"
    if not _is_standard(host, address) or bits != str(length):
        yield f'{path}: non-standard CIDR value {quote(text)} {_DEPRECATED}: use "{network}"'
    elif not ambiguous and str(network) != text:
        yield f'{path}: IPv6 CIDR value {quote(text)} {_NOT_CANONICAL} ("{network}")'
