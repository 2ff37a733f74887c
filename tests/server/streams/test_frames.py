"""The SPDY decoder, on frames cut anywhere and on damaged ones. FUZZ_EXAMPLES lengthens the search."""

import os
import struct
import zlib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fakeapi.server.streams import spdy

search = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "60")), deadline=None, database=None)
ids, words = st.integers(1, 2**31 - 1), st.text("abc", max_size=5)
events = st.lists(
    st.builds(spdy.Open, ids, st.dictionaries(words, words, max_size=3))
    | st.builds(spdy.Data, ids, st.binary(min_size=1, max_size=20))
    | st.one_of(st.builds(kind, ids) for kind in (spdy.End, spdy.Reset, spdy.Ping)),
    max_size=8,
)


def syn_stream(deflater, stream, block):
    body = struct.pack(">IIH", stream, 0, 0) + deflater.compress(block) + deflater.flush(zlib.Z_SYNC_FLUSH)
    return struct.pack(">II", 0x8003_0001, len(body)) + body


def encode(sent):
    deflater = zlib.compressobj(zdict=spdy.DICTIONARY)
    for event in sent:
        match event:
            case spdy.Open(stream, headers):
                texts = (len(text).to_bytes(4) + text.encode() for pair in headers.items() for text in pair)
                yield syn_stream(deflater, stream, len(headers).to_bytes(4) + b"".join(texts))
            case spdy.Data(stream, data):
                yield spdy.data(stream, data)
            case spdy.End(stream):
                yield spdy.data(stream, b"", fin=True)
            case spdy.Reset(stream):
                yield spdy.refuse(stream)
            case spdy.Ping(id):
                yield spdy.ping(id)


def bytewise(found):
    """So that it does not matter where data was cut."""
    return [
        (type(event), event.stream, part) if isinstance(event, spdy.Data) else (type(event), *event)
        for event in found
        for part in (event.data if isinstance(event, spdy.Data) else [None])
    ]


def test_the_dictionary_has_the_checksum_that_peers_send():
    assert zlib.adler32(spdy.DICTIONARY) == 0xE3C6A7C2


@search
@given(events, st.integers(1, 40))
def test_cuts_change_nothing(sent, size):
    wire, decoder = b"".join(encode(sent)), spdy.Decoder()
    found = [event for at in range(0, len(wire), size) for event in decoder.feed(wire[at : at + size])]
    assert bytewise(found) == bytewise(sent)


@search
@given(events, st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=4), st.binary(max_size=40))
def test_damage_is_at_worst_a_protocol_error(sent, edits, block):
    wire = bytearray(b"".join(encode(sent)) + block + b"\0")
    for at, value in edits:
        wire[at % len(wire)] = value
    for data in (bytes(wire), syn_stream(zlib.compressobj(zdict=spdy.DICTIONARY), 1, block)):
        with suppress(spdy.ProtocolError):
            assert len(list(spdy.Decoder().feed(data))) <= len(data) // 4


def test_headers_cannot_swell_without_limit():
    with pytest.raises(spdy.ProtocolError, match="too long"):
        list(spdy.Decoder().feed(syn_stream(zlib.compressobj(zdict=spdy.DICTIONARY), 1, bytes(10**7))))
