"""The real bot, queue and worker on the stand-ins, with a terminal in place of Slack's window."""
