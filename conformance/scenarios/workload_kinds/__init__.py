"""What the API server does with StatefulSets, DaemonSets, Jobs, CronJobs, autoscalers and disruption budgets."""
