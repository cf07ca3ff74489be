"""Slack messages, as pure functions of what the engine says. Text from outside never becomes markup."""

from bot.replies.blocks.kinds import document, failure, pages, status
from bot.replies.blocks.message import Message

__all__ = ["Message", "document", "failure", "pages", "status"]
