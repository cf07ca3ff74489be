from tests.standins.web.server import Web

__all__ = ["Web"]
