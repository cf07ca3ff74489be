from tests.bot.conftest import record, store, thread, valkey, workspace

__all__ = ["record", "store", "thread", "valkey", "workspace"]
