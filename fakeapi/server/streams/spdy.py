"""As much of SPDY/3.1's framing as exec and port-forward use. Kubernetes' peers do no flow control."""

import struct
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import NamedTuple

_SYN_STREAM, _SYN_REPLY, _RST_STREAM, _PING, _GOAWAY, _HEADERS = 1, 2, 3, 6, 7, 8
_CONTROL, _VERSION, _FIN = 0x8000_0000, 3, 1
_ID = _CONTROL - 1
_MAX_CONTROL = 64 * 1024
_REFUSED_STREAM = 3

# The protocol's preset dictionary for compressed headers.
_WORDS = (
    "options,head,post,put,delete,trace,accept,accept-charset,accept-encoding,accept-language,accept-ranges,age,allow,"
    "authorization,cache-control,connection,content-base,content-encoding,content-language,content-length,"
    "content-location,content-md5,content-range,content-type,date,etag,expect,expires,from,host,if-match,"
    "if-modified-since,if-none-match,if-range,if-unmodified-since,last-modified,location,max-forwards,pragma,"
    "proxy-authenticate,proxy-authorization,range,referer,retry-after,server,te,trailer,transfer-encoding,upgrade,"
    "user-agent,vary,via,warning,www-authenticate,method,get,status,200 OK,version,HTTP/1.1,url,public,set-cookie,"
    "keep-alive,origin"
)
DICTIONARY = b"".join(len(word).to_bytes(4) + word.encode() for word in _WORDS.split(",")) + (
    b"100101201202205206300302303304305306307402405406407408409410411412413414415416417502504505"
    b"203 Non-Authoritative Information204 No Content301 Moved Permanently400 Bad Request401 Unauthorized"
    b"403 Forbidden404 Not Found500 Internal Server Error501 Not Implemented503 Service Unavailable"
    b"Jan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec 00:00:00 Mon, Tue, Wed, Thu, Fri, Sat, Sun, GMT"
    b"chunked,text/html,image/png,image/jpg,image/gif,application/xml,application/xhtml+xml,text/plain,"
    b"text/javascript,publicprivatemax-age=gzip,deflate,sdchcharset=utf-8charset=iso-8859-1,utf-,*,enq=0."
)


class ProtocolError(Exception):
    """The connection cannot go on."""


class Open(NamedTuple):
    stream: int
    headers: dict[str, str]


class Data(NamedTuple):
    """A frame's payload, or the part of it that has arrived."""

    stream: int
    data: bytes


class End(NamedTuple):
    """The peer writes no more to the stream, but still reads."""

    stream: int


class Reset(NamedTuple):
    stream: int


class Ping(NamedTuple):
    id: int


class GoAway(NamedTuple):
    pass


Event = Open | Data | End | Reset | Ping | GoAway


class Decoder:
    """Takes bytes cut anywhere. It holds back at most one control frame."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._inflater = zlib.decompressobj(zdict=DICTIONARY)
        self._stream, self._missing, self._ends = 0, 0, False

    def feed(self, data: bytes) -> Iterator[Event]:
        buffer = self._buffer
        buffer += data
        while True:
            if self._missing:
                if not (part := self._take(self._missing)):
                    return
                self._missing -= len(part)
                yield Data(self._stream, part)
            elif self._ends:
                self._ends = False
                yield End(self._stream)
            elif len(buffer) < 8:
                return
            else:
                first, second = struct.unpack_from(">II", buffer)
                fin, length = bool(second >> 24 & _FIN), second & 0xFF_FFFF
                if not first & _CONTROL:
                    self._take(8)
                    self._stream, self._missing, self._ends = first, length, fin
                elif (first & _ID) >> 16 != _VERSION or length > _MAX_CONTROL:
                    raise ProtocolError("a control frame is not of version 3, or is too long")
                elif len(buffer) < 8 + length:
                    return
                else:
                    yield from self._control(first & 0xFFFF, self._take(8 + length)[8:], fin=fin)

    def _take(self, count: int) -> bytes:
        taken = bytes(self._buffer[:count])
        del self._buffer[:count]
        return taken

    def _control(self, kind: int, body: bytes, *, fin: bool) -> Iterator[Event]:
        if kind in (_SYN_STREAM, _SYN_REPLY, _HEADERS):  # all header blocks are one compressed stream
            stream, headers = _number(body, 0) & _ID, self._headers(body[10 if kind == _SYN_STREAM else 4 :])
            if kind == _SYN_STREAM:
                yield Open(stream, headers)
            if fin:
                yield End(stream)
        elif kind == _RST_STREAM:
            yield Reset(_number(body, 0) & _ID)
        elif kind == _PING:
            yield Ping(_number(body, 0))
        elif kind == _GOAWAY:
            yield GoAway()

    def _headers(self, compressed: bytes) -> dict[str, str]:
        try:
            block = self._inflater.decompress(compressed, _MAX_CONTROL)
        except zlib.error as error:
            raise ProtocolError(f"headers cannot be decompressed: {error}") from None
        if len(block) == _MAX_CONTROL or self._inflater.eof:
            raise ProtocolError("headers are too long, or end their compressed stream")
        texts, at = [], 4
        for _ in range(2 * _number(block, 0)):
            start, at = at + 4, at + 4 + _number(block, at)
            texts.append(block[start:at].decode("latin-1"))
        if at != len(block):
            raise ProtocolError("headers are not as long as they say")
        return {name.lower(): value for name, value in zip(texts[::2], texts[1::2], strict=True)}


def _number(data: bytes, at: int) -> int:
    if len(data) < at + 4:
        raise ProtocolError("a control frame is cut short")
    return int.from_bytes(data[at : at + 4])


class Acceptor:
    """Makes the frames that accept streams. They must be sent in the order in which they are made."""

    def __init__(self) -> None:
        self._deflater = zlib.compressobj(zdict=DICTIONARY)

    def accept(self, stream: int) -> bytes:
        no_headers = self._deflater.compress(bytes(4)) + self._deflater.flush(zlib.Z_SYNC_FLUSH)
        return _control_frame(_SYN_REPLY, stream.to_bytes(4) + no_headers)


class Peer:
    """The client's side of a connection, whatever carries its bytes."""

    def __init__(self, chunks: AsyncIterator[bytes], send: Callable[[bytes], Awaitable[None]]) -> None:
        self._chunks, self.send, self._acceptor = chunks, send, Acceptor()

    async def events(self) -> AsyncIterator[Event]:
        """Until it leaves. Its pings are answered. Raises ProtocolError."""
        decoder = Decoder()
        async for chunk in self._chunks:
            for event in decoder.feed(chunk):
                if isinstance(event, GoAway):
                    return
                if isinstance(event, Ping):
                    await self.send(ping(event.id))
                else:
                    yield event

    async def accept(self, stream: int) -> None:
        await self.send(self._acceptor.accept(stream))


def data(stream: int, payload: bytes, *, fin: bool = False) -> bytes:
    return struct.pack(">II", stream, fin << 24 | len(payload)) + payload


def refuse(stream: int) -> bytes:
    return _control_frame(_RST_STREAM, struct.pack(">II", stream, _REFUSED_STREAM))


def ping(id: int) -> bytes:
    return _control_frame(_PING, id.to_bytes(4))


def _control_frame(kind: int, body: bytes) -> bytes:
    return struct.pack(">II", _CONTROL | _VERSION << 16 | kind, len(body)) + body
