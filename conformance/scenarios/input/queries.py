"""Query strings: selectors, numbers, versions and options."""

import random

from conformance.client import Refused
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, SECRETS
from conformance.harness.manifests import config_map

LIMIT_RANGES = Kind("v1", "LimitRange", "limitranges")


@scenario()
def odd_selectors(api: Recorder) -> None:
    for selector in ("a=é", "é", f"a={'b' * 64}", "a in (é)", f"a>{2**63 - 1}", f"a>{2**63}", "a>-1", "a\0b", ","):
        api.list(SECRETS, labels=selector)
    for selector in ("metadata.name", "metadata.name in (a)", "type=a,type=a", "=", ",", "type=\\x", "type=a=b"):
        api.list(SECRETS, fields=selector)


@scenario()
def random_selectors(api: Recorder) -> None:
    for name, labels in {"ash": {"a": "1", "in": "b"}, "elm": {"a": "", "b": "a"}, "oak": {}}.items():
        api.quiet.create(SECRETS, SECRETS(name, type=name[0], metadata={"labels": labels}))
    chance = random.Random(1)
    words = ("a", "a", "b", "1", " in ", " notin ", "in", "(", ")", ",", ",", "=", "==", "!=", "!", ">", "<", " ")
    for _ in range(150):
        start = chance.choice(("", "a", "a in (", "a=1,"))
        api.list(SECRETS, labels=start + "".join(chance.choices(words, k=chance.randint(1, 4))))
    for _ in range(60):
        parts = chance.choices(("type", "a", "=", "!", "!=", ",", "\\", " "), k=chance.randint(1, 3))
        api.list(SECRETS, fields=chance.choice(("type", "type=", "type!=a,")) + "".join(parts))


@scenario()
def random_quantities(api: Recorder) -> None:
    chance = random.Random(1)
    suffixes = ("", "", "n", "u", "m", "k", "M", "G", "E", "Ki", "Mi", "Ei", "e3", "E-2", "e+1", "e0", "K", "i", "e")
    for _ in range(150):
        whole = chance.choice(("", "0", "1", "01", "12", "1000", "1024", "1500", "9" * 19))
        fraction = chance.choice(("", "", "", ".", ".0", ".5", ".125", ".001", ".0000000001"))
        text = chance.choice(("", "", "", "+", "-")) + whole + fraction + chance.choice(suffixes)
        body = {"metadata": {"name": "a"}, "spec": {"limits": [{"type": "Pod", "max": {"cpu": text}}]}}
        try:
            stored = api.quiet.create(LIMIT_RANGES, body, query={"dryRun": "All"}).body["spec"]["limits"][0]["max"]
        except Refused as refused:
            stored = refused.reply.body["message"]
        api.note(text, stored)


@scenario()
def numbers_and_tokens(api: Recorder) -> None:
    for name in ("limit", "timeoutSeconds"):
        for value in ("x", "1.5", str(2**63), "-1", "", " 1", "0" * 30 + "1"):
            api.list(SECRETS, query={name: value})
    for token in ("junk", "!", "e30"):
        api.list(SECRETS, query={"continue": token})
    api.list(SECRETS, query={"colour": "red"})
    for timeout in ("32s", "1m30.5s", "", "32", "soon"):
        api.list(SECRETS, query={"timeout": timeout})


@scenario()
def resource_versions(api: Recorder) -> None:
    for version in ("abc", "-1", str(2**64)):
        api.list(SECRETS, query={"resourceVersion": version})
    api.list(SECRETS, query={"resourceVersionMatch": "Exact"})
    api.list(SECRETS, query={"resourceVersionMatch": "Newest", "resourceVersion": "0"})
    try:
        api.quiet.list(SECRETS, query={"resourceVersion": 2**60})
    except Refused as refused:
        status = refused.reply.body
        api.note("far ahead", [status | {"message": status["message"].rpartition(" ")[0]}])


@scenario()
def options_of_a_delete(api: Recorder) -> None:
    api.quiet.create(CONFIG_MAPS, config_map("a"))
    for query in ({"propagationPolicy": "Sideways"}, {"gracePeriodSeconds": "x"}, {"dryRun": "Some"}):
        api.delete(CONFIG_MAPS, "a", query=query)
    for body in ({"propagationPolicy": "Sideways"}, {"gracePeriodSeconds": "x"}, "{", "[]", {"kind": "Secret"}):
        api.delete(CONFIG_MAPS, "a", body)
    api.delete(CONFIG_MAPS, "a", "{}", headers={"Content-Type": "text/plain"})
    api.delete(CONFIG_MAPS, "a", headers={"Content-Type": "text/plain"})
