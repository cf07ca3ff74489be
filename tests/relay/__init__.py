"""Lets a person or any model answer the model calls of a command that runs in `tests.sandbox --relay`."""
