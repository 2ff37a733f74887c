"""image.openshift.io: image streams, images, and the views of them."""
