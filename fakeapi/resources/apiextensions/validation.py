"""Validation of a CustomResourceDefinition.

The real server holds what all versions have in common at the top of the spec, and so its errors name paths such as
`spec.validation` and `spec.subresources`, which no manifest has.
"""

import base64
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from fakeapi.meta import checks, conditions, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, dig, without
from fakeapi.resources.admissionregistration import client_config
from fakeapi.resources.core.podspec.rules import chosen
from fakeapi.resources.core.secret import PEM_BLOCK

from . import version_validation

APPROVAL = "api-approved.kubernetes.io"
REVIEW_VERSIONS = ("v1", "v1beta1")
_POLICY = "see https://github.com/kubernetes/enhancements/pull/1111"


def is_protected(group: str) -> bool:
    return re.search(r"(^|\.)(k8s|kubernetes)\.io$", group) is not None


def approval(crd: Obj) -> str:
    """Missing, Unapproved, Approved or Invalid."""
    if not (text := annotations_of(crd).get(APPROVAL)):
        return "Missing"
    if text.startswith("unapproved"):
        return "Unapproved"
    try:
        url = urlsplit(text)
    except ValueError:
        return "Invalid"
    return "Approved" if url.scheme and url.netloc else "Invalid"


def validate(crd: Obj, old: Obj | None) -> Errors:
    spec = crd["spec"]
    for key in ("generateName", "name") if old is None else ():
        if (name := crd["metadata"].get(key)) and name != f"{spec['names']['plural']}.{spec['group']}":
            yield field.invalid(f"metadata.{key}", name, 'must be spec.names.plural+"."+spec.group')
    if old is None or spec != old["spec"]:
        yield from _spec(spec, dig(old, "spec", "versions") or [])
    if old is not None:
        yield from _unchanged(spec, old)
        yield from _still_trusted(crd, old)
    yield from status(crd)
    if is_protected(spec["group"]) and (old is None or approval(old) != approval(crd)):
        yield from _approval(crd)
    if spec.get("preserveUnknownFields"):
        detail = (
            "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead"
        )
        yield field.invalid("spec.preserveUnknownFields", True, detail)


def _spec(spec: Obj, earlier: list[Obj]) -> Errors:
    group, versions = spec["group"], spec["versions"] or []
    if not group:
        yield field.required("spec.group")
    elif names.dns_subdomain(group):
        yield from _joined(names.dns_subdomain, "spec.group", group)
    elif "." not in group:
        yield field.invalid("spec.group", group, "should be a domain with at least one dot")
    yield from chosen("spec.scope", spec["scope"], ("Cluster", "Namespaced"))
    for index, version in enumerate(versions):
        if dig(version, "schema", "openAPIV3Schema") is None:
            yield field.required(f"spec.versions[{index}].schema.openAPIV3Schema")
    if spec.get("preserveUnknownFields") and any(_has_defaults(dig(v, "schema", "openAPIV3Schema")) for v in versions):
        yield field.invalid("spec.preserveUnknownFields", True, "must be false in order to use defaults in the schema")
    common = version_validation.common_parts(versions)
    own = [without(version, *common) for version in versions]
    for index, version in enumerate(own):
        at = f"spec.versions[{index}]"
        yield from _joined(names.dns_1035_label, f"{at}.name", version["name"])
        yield from version_validation.deprecation(at, version)
        yield from version_validation.parts(at, version, versions[index : index + 1], earlier)
    if len({version["name"] for version in versions}) < len(versions):
        yield field.invalid("spec.versions", list(map(_held, own)), "must contain unique version names")
    if sum(version["storage"] for version in versions) != 1:
        detail = "must have exactly one version marked as storage version"
        yield field.invalid("spec.versions", list(map(_held, own)) or None, detail)
    if versions and versions[0]["name"]:
        yield from _joined(names.dns_1035_label, "spec.version", versions[0]["name"])
    for name in ("plural", "singular", "kind", "listKind"):
        if not spec["names"].get(name):
            yield field.required(f"spec.names.{name}")
    yield from _names("spec.names", spec["names"])
    yield from version_validation.parts("spec", common, versions, earlier)
    if spec["conversion"]["strategy"] != "None" and spec.get("preserveUnknownFields"):
        detail = "must be None if spec.preserveUnknownFields is true"
        yield field.invalid("spec.conversion.strategy", spec["conversion"]["strategy"], detail)
    yield from _conversion(spec["conversion"])


def _has_defaults(props: Any) -> bool:
    if not isinstance(props, dict):
        return False
    inner: list[Any] = []
    for keyword in ("items", "additionalItems", "additionalProperties", "not", "allOf", "anyOf", "oneOf"):
        inner += held if isinstance(held := props.get(keyword), list) else [held]
    for keyword in ("properties", "patternProperties", "definitions", "dependencies"):
        inner += props.get(keyword, {}).values()
    return "default" in props or any(map(_has_defaults, inner))


def _held(version: Obj) -> Obj:
    """A version as the real server's messages show it."""
    flags = {name.capitalize(): version.get(name, False) for name in ("name", "served", "storage", "deprecated")}
    rest = ("deprecationWarning", "schema", "subresources", "additionalPrinterColumns", "selectableFields")
    return flags | {name[0].upper() + name[1:]: version.get(name) for name in rest}


def _joined(rule: Callable[[str], Sequence[str]], path: str, value: str, lead: str = "") -> Errors:
    if problems := rule(value):
        yield field.invalid(path, value, lead + ",".join(problems))


def _names(path: str, given: Obj) -> Errors:
    for name in ("plural", "singular"):
        if given.get(name):
            yield from _joined(names.dns_1035_label, f"{path}.{name}", given[name])
    for name in ("kind", "listKind"):
        if given.get(name):
            lead = "may have mixed case, but should otherwise match: "
            yield from _joined(lambda kind: names.dns_1035_label(kind.lower()), f"{path}.{name}", given[name], lead)
    for index, short in enumerate(given.get("shortNames", ())):
        yield from _joined(names.dns_1035_label, f"{path}.shortNames[{index}]", short)
    if given["kind"] and given["kind"] == given.get("listKind"):
        yield field.invalid(f"{path}.listKind", given["kind"], "kind and listKind may not be the same")
    for index, category in enumerate(given.get("categories", ())):
        yield from _joined(names.dns_1035_label, f"{path}.categories[{index}]", category)


def _conversion(conversion: Obj) -> Errors:
    yield from chosen("spec.conversion.strategy", conversion["strategy"], ("None", "Webhook"))
    config, reviews = (dig(conversion, "webhook", name) for name in ("clientConfig", "conversionReviewVersions"))
    config_path, reviews_path = "spec.conversion.webhookClientConfig", "spec.conversion.conversionReviewVersions"
    if conversion["strategy"] != "Webhook":
        for path, is_set in ((config_path, config is not None), (reviews_path, bool(reviews))):
            if is_set:
                yield field.forbidden(path, "should not be set when strategy is not set to Webhook")
        return
    if config is None:
        yield field.required(config_path, "required when strategy is set to Webhook")
    else:
        yield from client_config.validate(config_path, config)
    if not reviews:
        yield field.required(reviews_path)
        return
    for index, version in enumerate(reviews):
        if version in reviews[:index]:
            yield field.invalid(f"{reviews_path}[{index}]", version, "duplicate version")
        else:
            yield from checks.follows(names.dns_1035_label, f"{reviews_path}[{index}]", version)
    if not set(reviews).intersection(REVIEW_VERSIONS):
        yield field.invalid(reviews_path, reviews, f"must include at least one of {', '.join(REVIEW_VERSIONS)}")


def _unchanged(spec: Obj, old: Obj) -> Errors:
    established = ("scope", "names.kind") if conditions.is_true(old, "Established") else ()
    for path in (*established, "group", "names.plural"):
        steps = path.split(".")
        yield from checks.unchanged(f"spec.{path}", dig(spec, *steps), dig(old["spec"], *steps))


def _ca_bundle(crd: Obj) -> str:
    return str(dig(crd, "spec", "conversion", "webhook", "clientConfig", "caBundle") or "")


def ca_bundle_problem(crd: Obj) -> str:
    """Why the conversion webhook's certificate could not be checked."""
    if not (text := base64.b64decode(_ca_bundle(crd))):
        return ""
    from cryptography import x509

    if not (blocks := list(PEM_BLOCK.finditer(text))):
        return "unable to parse bytes as PEM block"
    certificates = [block[0] for block in blocks if block[1] == b"CERTIFICATE"]
    for certificate in certificates:
        with suppress(ValueError, x509.InvalidVersion):
            x509.load_pem_x509_certificate(certificate)
            return ""
    if certificates:
        return "failed to parse certificate: x509: malformed certificate"
    return "no valid certificate authority data seen"


def _still_trusted(crd: Obj, old: Obj) -> Errors:
    """Once a definition is served, a usable bundle, or none, cannot give way to a broken one."""
    if crd["spec"]["conversion"]["strategy"] != "Webhook" or not conditions.is_true(old, "Established"):
        return
    if _ca_bundle(crd) != _ca_bundle(old) and (problem := ca_bundle_problem(crd)) and not ca_bundle_problem(old):
        path = "spec.conversion.webhookClientConfig.caBundle"
        yield field.invalid(path, _ca_bundle(crd), f"unable to load root certificates: {problem}")


def accepted_names(crd: Obj) -> Errors:
    return _names("status.acceptedNames", crd["status"]["acceptedNames"])


def status(crd: Obj) -> Errors:
    yield from accepted_names(crd)
    path, stored, versions = "status.storedVersions", crd["status"]["storedVersions"], crd["spec"]["versions"] or []
    if not stored:
        yield field.invalid(path, stored, "must have at least one stored version")
        return
    unmatched = set(stored)
    for version in versions:
        if version["storage"] and version["name"] not in unmatched:
            yield field.invalid(path, stored, f"must have the storage version {version['name']}")
        unmatched.discard(version["name"])
    for index, name in enumerate(stored):
        if name in unmatched:
            detail = (
                f"missing from spec.versions; {name} was previously a storage version, and must remain in spec.versions"
                f" until a storage migration ensures no data remains persisted in {name} and removes {name} from"
                " status.storedVersions"
            )
            yield field.invalid(f"{path}[{index}]", name, detail)


def _approval(crd: Obj) -> Errors:
    path, demand = f"metadata.annotations[{APPROVAL}]", f'protected groups must have approval annotation "{APPROVAL}"'
    if approval(crd) == "Missing":
        yield field.required(path, f"{demand}, {_POLICY}")
    elif approval(crd) == "Invalid":
        detail = f'{demand} with either a URL or a reason starting with "unapproved", {_POLICY}'
        yield field.invalid(path, annotations_of(crd)[APPROVAL], detail)
