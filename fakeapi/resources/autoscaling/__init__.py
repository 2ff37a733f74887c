"""The autoscaling API group. Upstream: pkg/apis/autoscaling and pkg/registry/autoscaling."""
