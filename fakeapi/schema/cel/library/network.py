"""URLs, IP addresses and CIDRs. Upstream: urls.go, ip.go and cidr.go in k8s.io/apiserver/pkg/cel/library."""

import ipaddress
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib import parse

from fakeapi.meta import addresses
from fakeapi.meta.field import quote

from ... import formats
from .. import types
from ..errors import CelError
from ..functions import declare, scan, scans_first, scans_first_twice, succeeds


@dataclass(frozen=True)
class URL:
    TYPE: ClassVar = types.opaque("url", "kubernetes.URL").name
    parts: parse.SplitResult

    @property
    def host(self) -> str:
        return self.parts.netloc.rpartition("@")[2]

    @property
    def name_and_port(self) -> tuple[str, str]:
        name, colon, port = self.host.rpartition(":")
        return (name.strip("[]"), port) if colon and "]" not in port else (self.host.strip("[]"), "")


@dataclass(frozen=True)
class IP:
    TYPE: ClassVar = types.opaque("ip", "net.IP", is_object=False).name
    address: addresses.Address


@dataclass(frozen=True)
class CIDR:
    TYPE: ClassVar = types.opaque("cidr", "net.CIDR", is_object=False).name
    ip: IP
    bits: int

    @property
    def network(self) -> Any:
        return ipaddress.ip_network((self.ip.address, self.bits), strict=False)


def why_no_uri(text: str) -> str:
    why = "invalid URI for request" if text else "empty url"
    return "" if formats.is_request_uri(text) else f"parse {quote(text)}: {why}"


def _url(text: str) -> URL:
    try:
        if not (why := why_no_uri(text)):
            return URL(parse.urlsplit(text))
    except ValueError as error:
        why = f"parse {quote(text)}: {error}"
    raise CelError(f"URL parse error during conversion from string: {why}")


def _ip(text: str | IP) -> IP:
    if isinstance(text, IP):
        return text
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        why = f"ParseAddr({quote(text)}): unable to parse IP"
        raise CelError(f"IP Address {quote(text)} parse error during conversion from string: {why}") from None
    if "%" in text:
        raise CelError(f"IP address {quote(text)} with zone value is not allowed")
    if getattr(address, "ipv4_mapped", None):
        raise CelError(f"IPv4-mapped IPv6 address {quote(text)} is not allowed")
    return IP(address)


def _cidr(text: str | CIDR) -> CIDR:
    if isinstance(text, CIDR):
        return text
    host, slash, bits = text.partition("/")
    if (parsed := addresses.parse_cidr(text)) is None or bits != str(parsed[1]) or not succeeds(_ip)(host):
        failed = "network address parse error during conversion from string"
        why = "not a prefix" if slash else "no '/'"
        raise CelError(f"{failed}: {failed}: netip.ParsePrefix({quote(text)}): {why}")
    return CIDR(_ip(host), parsed[1])


def _is_global_unicast(ip: IP) -> bool:
    address = ip.address
    special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    return not special and str(address) != "255.255.255.255"


def _is_link_local_multicast(ip: IP) -> bool:
    packed = ip.address.packed
    return packed[:3] == b"\xe0\0\0" if len(packed) == 4 else packed[0] == 0xFF and packed[1] & 0xF == 2


def _contains_cidr(outer: CIDR, other: CIDR | str) -> bool:
    inner = _cidr(other)
    return inner.bits >= outer.bits and inner.ip.address in outer.network


def _comparing(outer: CIDR, other: Any) -> int:
    return scan(2 * -(-outer.bits // 8)) + (scan(len(other)) if isinstance(other, str) else 0)


OVERLOADS = [
    *declare(
        {
            "url url string": _url,
            "ip ip string": _ip,
            "bool isIP string": succeeds(_ip),
            "cidr cidr string": _cidr,
            "bool isCIDR string": succeeds(_cidr),
        },
        scans_first,
    ),
    *declare({"bool ip.isCanonical string": lambda text: str(_ip(text).address) == text}, scans_first_twice),
    *declare({"bool .containsIP cidr ip|string": lambda outer, inner: _ip(inner).address in outer.network}, _comparing),
    *declare({"bool .containsCIDR cidr cidr|string": _contains_cidr}, lambda *args: _comparing(*args) + 2),
    *declare(
        {
            "bool isURL string": succeeds(_url),
            "string .getScheme url": lambda url: url.parts.scheme,
            "string .getHost url": lambda url: url.host,
            "string .getHostname url": lambda url: url.name_and_port[0],
            "string .getPort url": lambda url: url.name_and_port[1],
            "string .getEscapedPath url": lambda url: parse.quote(url.parts.path, "/%!$&'()*+,;=:@[]"),
            "map<string,list<string>> .getQuery url": lambda url: parse.parse_qs(
                url.parts.query, keep_blank_values=True
            ),
            "int .family ip": lambda ip: ip.address.version,
            "bool .isUnspecified ip": lambda ip: ip.address.is_unspecified,
            "bool .isLoopback ip": lambda ip: ip.address.is_loopback,
            "bool .isLinkLocalUnicast ip": lambda ip: ip.address.is_link_local,
            "bool .isLinkLocalMulticast ip": _is_link_local_multicast,
            "bool .isGlobalUnicast ip": _is_global_unicast,
            "string string ip": lambda ip: str(ip.address),
            "ip .ip cidr": lambda cidr: cidr.ip,
            "cidr .masked cidr": lambda cidr: CIDR(IP(cidr.network.network_address), cidr.bits),
            "int .prefixLength cidr": lambda cidr: cidr.bits,
            "string string cidr": lambda cidr: f"{cidr.ip.address}/{cidr.bits}",
        }
    ),
]
