"""Shorthands for schemas, and for custom kinds that have them."""

from conformance.client import Refused
from conformance.harness import Kind

CRDS = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", namespaced=False)
DRY_RUN = {"dryRun": "All"}
STRING, INTEGER, NUMBER, BOOLEAN = ({"type": name} for name in ("string", "integer", "number", "boolean"))
PRESERVE = {"x-kubernetes-preserve-unknown-fields": True}
EMBEDDED = {"x-kubernetes-embedded-resource": True}
INT_OR_STRING = {"x-kubernetes-int-or-string": True}
SET = {"x-kubernetes-list-type": "set"}
ATOMIC = {"x-kubernetes-map-type": "atomic"}


def struct(**properties):
    return {"type": "object", "properties": properties}


def array(items, **more):
    return {"type": "array", "items": items, **more}


def mapping(values, **more):
    return {"type": "object", "additionalProperties": values, **more}


def keyed(*keys):
    return {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": list(keys)}


def rules(*given):
    return {"x-kubernetes-validations": [{"rule": rule} if isinstance(rule, str) else rule for rule in given]}


def definition(api, schema, **version):
    group = f"{api.unique('cellar')}.example.com"
    served = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}, **version}
    spec = {"group": group, "scope": "Namespaced", "names": {"plural": "casks", "kind": "Cask"}, "versions": [served]}
    return CRDS(f"casks.{group}", spec=spec)


def attempt(call, *args, **options):
    """The reply to a quiet call, also if it is a refusal."""
    try:
        return call(*args, **options)
    except Refused as refusal:
        # The real server answers 503 for an instant whenever it sets a changed definition up anew.
        return attempt(call, *args, **options) if refusal.reply.code == 503 else refusal.reply


def verdict(api, label, reply):
    """The real server walks properties in a random order."""
    causes = reply.body.get("details", {}).get("causes", ())
    said = sorted({f"{cause.get('field')} {cause.get('reason')} {cause['message']}" for cause in causes})
    api.note(label, [reply.code, said or reply.body.get("message")])


def judge_schemas(api, schemas):
    for index, schema in enumerate(schemas):
        reply = attempt(api.quiet.create, CRDS, definition(api, schema), query=DRY_RUN)
        verdict(api, f"schema {index}", reply)


def serve(api, schema, **version):
    manifest = definition(api, schema, **version)
    api.quiet.create(CRDS, manifest)
    return api.wait_served(Kind(f"{manifest['spec']['group']}/v1", "Cask", "casks"))


def judge_values(api, cases):
    """`cases` has for each name a schema and the values to try."""
    casks = serve(api, struct(spec=struct(**{name: schema for name, (schema, _) in cases.items()})))
    for name, (_, values) in cases.items():
        for value in values:
            reply = attempt(api.quiet.create, casks, casks("a", spec={name: value}), query=DRY_RUN)
            verdict(api, f"{name} {value!r}", reply)
