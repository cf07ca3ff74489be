"""Slack on loopback: the Web API, events by Socket Mode or signed HTTP, and the people who use it."""

from tests.standins.slack.server import Slack

__all__ = ["Slack"]
