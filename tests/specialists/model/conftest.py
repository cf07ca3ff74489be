from tests.specialists.model.asking import open_model, replay

__all__ = ["open_model", "replay"]
