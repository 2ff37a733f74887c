"""Deployment. `controller` and `sync` write; `sizes`, `revisions` and `status` only decide."""
