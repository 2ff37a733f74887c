"""The requests that OpenShift authorizes as something other than what their URL says."""

from fakeapi.rest.authorizer import Attributes


def as_authorized(attributes: Attributes) -> Attributes:
    """A project is within its own namespace. Anyone may ask about themselves, whatever the kind of review.

    Only its body tells whom a review is about, so its endpoint authorizes one that is about somebody else.
    """
    group, resource = attributes.group, attributes.resource
    if group == "project.openshift.io" and resource == "projects":
        return attributes._replace(namespace=attributes.name)
    if group == "authorization.openshift.io" and resource in ("subjectaccessreviews", "localsubjectaccessreviews"):
        return attributes._replace(group="authorization.k8s.io", resource="selfsubjectaccessreviews")
    return attributes
