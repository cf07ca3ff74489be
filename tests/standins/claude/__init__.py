from tests.standins.claude.server import Claude

__all__ = ["Claude"]
