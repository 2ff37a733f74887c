"""The annotation in which `kubectl apply` keeps the manifest that it last applied."""

import orjson

from .objects import Obj

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def encode(manifest: Obj) -> str:
    """Returns the annotation's value, byte for byte as Go writes it. An earlier value in the manifest is left out."""
    meta = dict(manifest["metadata"])
    if "annotations" in meta:
        meta["annotations"] = {key: value for key, value in (meta["annotations"] or {}).items() if key != LAST_APPLIED}
    text = orjson.dumps(manifest | {"metadata": meta}, option=orjson.OPT_SORT_KEYS).decode()
    return text.translate(_GO_ESCAPES) + "\n"
