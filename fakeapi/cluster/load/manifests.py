"""Reads manifests from files, folders, text and dicts, and remembers where each came from."""

import codecs
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj, copy
from fakeapi.rest.options import Response
from fakeapi.schema import yaml

from ..not_simulated import is_about_fakeapi

Source: TypeAlias = "str | bytes | os.PathLike[str] | Obj | Iterable[Source]"

_SUFFIXES = (".json", ".yaml", ".yml")
_SAMPLES = Path(__file__).with_name("openshift-samples.yaml")
_RENDERERS = {
    "Chart.yaml": ("a Helm chart", "helm template --include-crds"),
    **dict.fromkeys(("kustomization.yaml", "kustomization.yml"), ("a kustomization", "kubectl kustomize")),
}
_SPACE = re.compile(r"\s*")
_SLIPS = {
    r"^ *\t\s*[\w-]": "is indented with a tab",
    "\u00a0": "has a no-break space",
    r"^```": "is a Markdown fence",
    r"^\s*(//|/\*)": "is a comment that neither JSON nor YAML allows",
    r"\{\{": "looks like a template that was not rendered",
}


class Manifest(NamedTuple):
    obj: Obj
    origin: str
    """Such as `web.yaml:12`, or empty for a dict."""

    def about(self, problem: object) -> str:
        return f"{self.origin}: {problem}" if self.origin else str(problem)

    @contextmanager
    def reporting(self, warnings: list[str]) -> Iterator[Response]:
        """Names this manifest in the error of a call, and in its warnings about what is not simulated."""
        try:
            yield (response := Response())
        except ApiError as error:
            raise ApiError(error.code, error.reason, self.about(error), error.details) from None
        warnings += map(self.about, filter(is_about_fakeapi, response.warnings))


def read(source: Source) -> list[Manifest]:
    """Raises ValueError or OSError, with the file and the line."""
    if isinstance(source, dict):
        return list(_flatten(Manifest(_plain(Manifest(source, "")), "")))
    if isinstance(source, bytes):
        return _parse(source, "<text>")
    if isinstance(source, str) and _is_text(source):
        return _parse(source.encode(errors="surrogatepass"), "<text>")
    if isinstance(source, str | os.PathLike):
        return _read_path(Path(source).expanduser())
    if isinstance(source, Iterable):
        return [manifest for part in source for manifest in read(part)]
    raise TypeError(f"expected a path, YAML or JSON text, a dict, or a list of these, not {type(source).__name__}")


def needs_no_file(source: object) -> bool:
    """Whether it is the manifests themselves, or the name of the built-in samples."""
    return isinstance(source, str) and (_is_text(source) or source == _SAMPLES.stem)


def _is_text(source: str) -> bool:
    looks_like_text = not source.strip() or "\n" in source or ": " in source or source.lstrip().startswith("{")
    return looks_like_text and not os.path.exists(source)


def _read_path(path: Path) -> list[Manifest]:
    if str(path) == _SAMPLES.stem and not path.exists():
        path = _SAMPLES
    try:
        files = sorted(filter(_is_manifest, path.iterdir())) if path.is_dir() else [path]
        if renderer := next((_RENDERERS[file.name] for file in files if file.name in _RENDERERS), None):
            what, command = renderer
            piped = f"{command} {shlex.quote(str(files[0].parent))}"
            raise ValueError(f"{path} is {what}, which has to be rendered first: {piped} | fakeapi run --load - ...")
        found = [manifest for file in files for manifest in _parse(file.read_bytes(), str(file))]
    except OSError as error:
        raise type(error)(f"{error.filename or path}: {error.strerror}") from None
    if not files:
        raise ValueError(f"{path}: no .json, .yaml or .yml files in this folder; subfolders are not read")
    if not found:
        raise ValueError(f"{path}: no objects to apply")
    return found


def _is_manifest(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.is_dir()


def _parse(data: bytes, name: str) -> list[Manifest]:
    text = ""
    try:
        documents = _documents(text := _decode(data))
    except yaml.YamlError as error:
        raise ValueError(f"{name}:{error.line}: {error.problem}{_likely_cause(text, error.line)}") from None
    found = (Manifest(value, f"{name}:{line}") for line, value in documents if value is not None)
    return [manifest for document in found for manifest in _flatten(Manifest(_plain(document), document.origin))]


def _likely_cause(text: str, line: int) -> str:
    """A parser stumbles at, or a little after, what a person would call the mistake."""
    nearby = list(enumerate(text.split("\n")[:line], start=1))[-3:]
    for number, content in reversed(nearby):
        for pattern, cause in _SLIPS.items():
            if re.search(pattern, content):
                return f"; line {number} {cause}"
    return ""


def _decode(data: bytes) -> str:
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise yaml.YamlError(f"the text is not valid {encoding.upper()}; save it as UTF-8", line) from None
    return re.sub("(?m)^\ufeff+", "", text)  # files that were joined keep a byte order mark each


def _documents(text: str) -> list[tuple[int, Any]]:
    if text.lstrip().startswith("{"):
        try:
            return list(_json_documents(text))
        except (ValueError, RecursionError):
            pass  # YAML may start so too, and its parser names the line
    return list(yaml.documents(text.encode()))


def _json_documents(text: str) -> Iterator[tuple[int, Any]]:
    """One object after another, as `jq` writes them."""

    def refuse(constant: str) -> None:
        raise ValueError(constant)

    decoder = json.JSONDecoder(parse_constant=refuse, parse_float=lambda text: yaml.number(float(text)))
    line, start, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        value, end = decoder.raw_decode(text, start)
        yield line, value


def _plain(manifest: Manifest) -> Obj:
    try:
        return copy(manifest.obj)
    except TypeError as error:
        raise ValueError(manifest.about(f"the manifest is not JSON data: {error}")) from None


def _flatten(manifest: Manifest) -> Iterator[Manifest]:
    """The object itself, or the items of a list."""
    obj = manifest.obj
    if not isinstance(obj, dict):
        raise ValueError(manifest.about(f"expected an object with apiVersion and kind, not {obj!r:.60}"))
    if missing := [name for name in ("apiVersion", "kind") if not (obj.get(name) and isinstance(obj[name], str))]:
        raise ValueError(manifest.about(", ".join(f"{name} not set" for name in missing)))
    if obj["kind"].endswith("List") and isinstance(obj.get("items", 0), list | None):
        implied = {"apiVersion": obj["apiVersion"], "kind": obj["kind"].removesuffix("List")}
        for index, item in enumerate(obj["items"] or ()):
            typed = implied | item if isinstance(item, dict) and implied["kind"] else item
            yield from _flatten(Manifest(typed, manifest.about(f"items[{index}]")))
    elif problem := _metadata_problem(obj.get("metadata") or {}):
        raise ValueError(manifest.about(f"{obj['kind']}: {problem}"))
    else:
        yield manifest


def _metadata_problem(meta: Any) -> str:
    if not isinstance(meta, dict):
        return "metadata must be a mapping"
    for name in ("name", "namespace"):
        if not isinstance(meta.get(name), str | None):
            return f"metadata.{name} must be a string, not {meta[name]!r}; put it in quotes"
    if not isinstance(meta.get("annotations"), dict | None):
        return "metadata.annotations must be a mapping"
    if not meta.get("name"):
        return "cannot use generate name with apply" if meta.get("generateName") else "metadata.name not set"
    return ""
