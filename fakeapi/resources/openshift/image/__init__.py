"""image.openshift.io: image streams, images, and the views of them.

Upstream: pkg/image in openshift/openshift-apiserver.
"""
