"""CronJobs. Upstream: pkg/controller/cronjob."""
