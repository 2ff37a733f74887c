"""Jobs. Upstream: pkg/controller/job."""
