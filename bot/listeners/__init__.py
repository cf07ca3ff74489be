"""What comes in from Slack. A listener saves, queues and returns: only then does Bolt acknowledge."""
