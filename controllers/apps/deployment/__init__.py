"""Deployment. `controller` and `family` write; `sizes`, `revisions` and `status` only decide."""
