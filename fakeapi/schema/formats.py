"""The string formats that the real server checks. It ignores any other."""

import datetime
import ipaddress
import re
from collections.abc import Callable

from fakeapi.meta import times

_BYTE = r"(?:0|[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])"
_TIME = re.compile(r"(\d\d):(\d\d):(\d\d)(?:.\d+)?(?:z|[+-]\d\d:\d\d)", re.ASCII)
_SECONDS = {
    ("ns", "nano"): 1e-9,
    ("us", "µs", "micro"): 1e-6,
    ("ms", "milli"): 1e-3,
    ("s", "sec"): 1,
    ("m", "min"): 60,
    ("h", "hr", "hour"): 3600,
    ("d", "day"): 86400,
    ("w", "wk", "week"): 604800,
}
_MAC_PAIRS = r"H{2}([:-])H{2}(?:\1H{2}){4}(?:(?:\1H{2}){2}|(?:\1H{2}){14})?"
_MAC_QUADS = r"H{4}(?:\.H{4}){2}(?:\.H{4}|(?:\.H{4}){7})?"
_CARD = r"4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11}"


def _matches(pattern: str) -> Callable[[str], bool]:
    return lambda text: re.fullmatch(pattern, text, re.ASCII) is not None


def _parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def check(text: str) -> bool:
        try:
            parse(text)
        except (ValueError, OverflowError):
            return False
        return True

    return check


def _uuid(version: str, variant: str) -> Callable[[str], bool]:
    return _matches(
        r"(?i)H{8}-?H{4}-?VH{3}-?WH{3}-?H{12}".replace("V", version).replace("W", variant).replace("H", r"[\da-f]")
    )


def _is_date(text: str) -> bool:
    return _matches(r"\d{4}-\d\d-\d\d")(text) and _parses(datetime.date.fromisoformat)(re.sub("^0000", "2000", text))


def _is_date_time(text: str) -> bool:
    date, time, *_ = [*text.lower().split("t"), ""]
    parts = _TIME.fullmatch(time)
    return _is_date(date) and parts is not None and parts[1] <= "23" and parts[2] <= "59" and parts[3] <= "59"


def seconds(text: str) -> float:
    """Of a duration as Go writes it, or in words such as `3 days`. Raises ValueError."""
    try:
        return times.parse_duration(text)
    except ValueError:
        parts = [
            int(count) * size
            for count, unit in re.findall(r"(?<![0-9])([0-9]+)\s*([A-Za-zµ]+)", text)
            for spellings, size in _SECONDS.items()
            if unit.lower() in spellings or unit.lower().startswith(spellings[-1])
        ]
    if not parts:
        raise ValueError(f"unable to parse {text} as duration")
    return sum(parts)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Zeros may lead the parts of an IPv4 address."""
    if "%" in text:
        raise ValueError("an address with a zone")
    return ipaddress.ip_address(text if ":" in text else re.sub(r"(?<![0-9])0+(?=[0-9])", "", text))


def _is_cidr(text: str) -> bool:
    address, _, bits = text.partition("/")
    return _parses(_address)(address) and _matches(r"\d{1,9}")(bits) and int(bits) <= _address(address).max_prefixlen


def _is_hostname(text: str) -> bool:
    labels = text.split(".")
    if len(text.encode()) > 255 or any(len(label.encode()) > 63 for label in labels):
        return False
    letter = r"(?:[^\W_]|[$+<=>^`|~])"
    if len(labels) == 1:
        return re.fullmatch(rf"{letter}-?{letter}*", text) is not None
    inner = rf"{letter}(?:(?:{letter}|-)*{letter})?"
    return len(labels[-1]) > 1 and labels[-1].isalpha() and all(re.fullmatch(inner, each) for each in labels[:-1])


def _is_email(text: str) -> bool:
    atom = r'[^\x00-\x20\x7f()<>\[\]:;@\\,".]+'
    dotted = rf"{atom}(?:\.{atom})*"
    address = rf'(?:{dotted}|"(?:[^"\\]|\\.)+")@(?:{dotted}|\[[0-9a-fA-F.:]+\])'
    return (
        re.fullmatch(rf'{address}(?: *\([^()]*\))?|(?:"[^"]*" *|[^<>@,;:"]*)<{address}>', text.strip(" \t")) is not None
    )


def is_request_uri(text: str) -> bool:
    """An absolute URI or an absolute path."""
    target = text.partition("?")[0]
    if re.search(r"[\x00-\x1f\x7f]", text):
        return False
    if scheme := re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", target):
        target = target[scheme.end() :]
        if not target.startswith("/"):
            return True
        if target.startswith("//"):
            host = target[2:].partition("/")[0].rpartition("@")[2]
            if not re.fullmatch(
                r"(?:\[[^\]]*\]|[^ #\\^`{|}\[][^ #\\^`{|}]*:(?=[0-9]*$)|[^ #\\^`{|}:\[]*):?[0-9]*", host[:1000]
            ):
                return False
    return text == "*" or (target.startswith("/") and not re.search("%(?![0-9A-Fa-f]{2})", target))


def _is_isbn10(text: str) -> bool:
    digits = re.sub(r"[\s-]", "", text)
    values = (10 if digit == "X" else int(digit) for digit in digits)
    return _matches(r"\d{9}[\dX]")(digits) and sum(place * value for place, value in enumerate(values, 1)) % 11 == 0


def _is_isbn13(text: str) -> bool:
    digits = re.sub(r"[\s-]", "", text)
    return _matches(r"\d{13}")(digits) and (sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10 == 0


def _is_credit_card(text: str) -> bool:
    digits = re.sub("[^0-9]", "", text)
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return _matches(_CARD)(digits) and (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


_CHECKS: dict[str, Callable[[str], bool]] = {
    "bsonobjectid": _matches("[0-9a-fA-F]{24}"),
    "byte": _matches("(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(?:==|[A-Za-z0-9+/][A-Za-z0-9+/=])"),
    "cidr": _is_cidr,
    "creditcard": _is_credit_card,
    "date": _is_date,
    "datetime": _is_date_time,
    "duration": _parses(seconds),
    "email": _is_email,
    "hexcolor": _matches("#?(?:[0-9a-fA-F]{3}){1,2}"),
    "hostname": _is_hostname,
    "ipv4": lambda text: "." in text and _parses(_address)(text),
    "ipv6": lambda text: ":" in text and _parses(_address)(text),
    "isbn": lambda text: _is_isbn10(text) or _is_isbn13(text),
    "isbn10": _is_isbn10,
    "isbn13": _is_isbn13,
    "mac": _matches(f"(?i){_MAC_PAIRS}|{_MAC_QUADS}".replace("H", r"[\da-f]")),
    "password": lambda text: True,
    "rgbcolor": _matches(rf"rgb\(\s*{_BYTE}\s*,\s*{_BYTE}\s*,\s*{_BYTE}\s*\)"),
    "ssn": _matches(r"\d{3}[- ]\d\d[- ]\d{4}"),
    "uri": is_request_uri,
    "uuid": _uuid("H", "H"),
    "uuid3": _uuid("3", "H"),
    "uuid4": _uuid("4", "[89ab]"),
    "uuid5": _uuid("5", "[89ab]"),
}


def check_of(name: str) -> Callable[[str], bool] | None:
    return _CHECKS.get(name.replace("-", ""))
