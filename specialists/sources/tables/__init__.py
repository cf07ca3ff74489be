"""Tables that people attach or paste, loaded into DuckDB for a model to query."""
