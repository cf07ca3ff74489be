"""The processes that run chains: they take threads from the line, answer them, and cover for each other."""
