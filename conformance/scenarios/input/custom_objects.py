"""What a custom object may hold where no schema narrows it."""

from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import CRDS

from ._common import YAML, attempt


def define(api: Recorder) -> tuple[Kind, str]:
    """A kind whose spec takes anything, and the JSON of one with a place for its spec."""
    group = f"{api.unique('input')}.test"
    schema = {"type": "object", "properties": {"spec": {"x-kubernetes-preserve-unknown-fields": True}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": "Cask", "plural": "casks"}, "versions": [version]}
    api.quiet.create(CRDS, CRDS(f"casks.{group}", spec=spec))
    kind = api.wait_served(Kind(f"{group}/v1", "Cask", "casks"))
    return kind, f'{{"apiVersion":"{group}/v1","kind":"Cask","metadata":{{"name":"a"}},"spec":{{"n":%s}}}}'


@scenario()
def numbers_nesting_and_types(api: Recorder) -> None:
    casks, body = define(api)
    for number in (2**63 - 1, 2**64 + 1, -(2**63), -(2**63) - 1, "1.0", "1e3", "0.1", "1e999", "9" * 5000):
        attempt(api, casks, body % number)
    rounded = api.quiet.create(casks, body % (2**63 + 1), query={"dryRun": "All"}).body["spec"]["n"]
    api.note("rounded", [float(rounded), rounded == 2**63 + 1])  # Go writes this float without an exponent
    for levels in (100, 10_001):
        attempt(api, casks, body % ("[" * levels + "]" * levels))
    for text in ("null", "{}", "[]", '{"metadata":{"name":"a"}}', (body % 1).replace("Cask", "Keg"), (body % 1)[:-1]):
        attempt(api, casks, text)
    attempt(api, casks, body % "[yes, 0644, 1e3, ~]", YAML)
