"""The profile that stands in for CRC: OpenShift's admission, identities and stock objects."""

from fakeapi.resources.rbac.defaults import BUILD_WEBHOOKS

from .profile import Profile

PROFILE = Profile(without_objects=(BUILD_WEBHOOKS,))
