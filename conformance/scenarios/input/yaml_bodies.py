"""YAML, which Kubernetes reads by rules of its own, and writes so that it reads back the same."""

import yaml

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS
from conformance.harness.manifests import config_map

from ._common import POD_TEMPLATES, REVISIONS, YAML, attempt

HEAD = "metadata: {name: a}\n"


@scenario()
def encodings_anchors_and_documents(api: Recorder) -> None:
    text = HEAD + "data:\n  k: |\n    one\n    é\n"
    for body in (text.replace("\n", "\r\n"), "\ufeff" + text, text.encode("utf-16"), f"{text}---\n{HEAD}data: 1\n"):
        attempt(api, CONFIG_MAPS, body, YAML)
    attempt(api, CONFIG_MAPS, "metadata: {name: a, labels: &l {a: b}}\ndata: {<<: *l, c: d}\n", YAML)
    attempt(api, CONFIG_MAPS, "", YAML)
    attempt(api, CONFIG_MAPS, "# nothing\n", YAML)


@scenario()
def broken_documents(api: Recorder) -> None:
    for rest in ("data:\n\tk: v\n", "data: *absent\n", "data: &d {k: *d}\n", "data: {k: v\n", "data: {k: .inf}"):
        attempt(api, CONFIG_MAPS, HEAD + rest, YAML)
    for body in ("- a", "text", f"{HEAD}data: {'[' * 10_001}{']' * 10_001}"):
        attempt(api, CONFIG_MAPS, body, YAML)


@scenario()
def aliases_of_aliases(api: Recorder) -> None:
    for levels in (3, 4, 9):
        lines = [f"  l{n}: &l{n} [{', '.join([f'*l{n - 1}' if n else 'x'] * 9)}]" for n in range(levels)]
        attempt(api, REVISIONS, "\n".join([f"{HEAD}revision: 1\ndata:", *lines]), YAML)


@scenario()
def unquoted_scalars(api: Recorder) -> None:
    for text in ("yes", "off", "n", "1e3", "089", "2024-03-09", "2024-03-09T10:00:00Z", "12:30", "=", "~"):
        attempt(api, CONFIG_MAPS, f"{HEAD}data:\n  k: {text}\n", YAML)
    attempt(api, CONFIG_MAPS, f"{HEAD}data:\n  yes: a\n  80: b\n", YAML)
    for mode in ("0644", "0o644", "644"):
        volume = f"{{name: v, secret: {{secretName: s, defaultMode: {mode}}}}}"
        spec = f"{{containers: [{{name: c, image: i}}], volumes: [{volume}]}}"
        attempt(api, POD_TEMPLATES, f"{HEAD}template: {{spec: {spec}}}", YAML)


@scenario()
def replies_quote_what_would_be_misread(api: Recorder) -> None:
    texts = ("y", "N", "1e3", "089", "0o7", "1_0", "~", "", "12:30", "2024-03-09", ".5", "plain", "a\nb\n", "é", "a: b")
    api.quiet.create(CONFIG_MAPS, config_map("a", **{f"k{chr(97 + n)}": text for n, text in enumerate(texts)}, y="1"))
    reply = api.quiet.get(CONFIG_MAPS, "a", headers={"Accept": YAML})
    api.note("type", reply.headers["Content-Type"])
    api.note("data", reply.body.partition("kind:")[0].splitlines())
    api.replace(CONFIG_MAPS, reply.raw, "a", headers={"Content-Type": YAML})
    api.note("list", sorted(yaml.safe_load(api.quiet.list(CONFIG_MAPS, headers={"Accept": YAML}).body)))
    api.get(CONFIG_MAPS, "absent", headers={"Accept": YAML})
