"""What goes out to Slack: how it looks, and how it gets there exactly once."""
