"""What a controller stands on: its base class, the work queue, its client and the event recorder."""
