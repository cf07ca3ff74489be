"""The research engine. It knows neither Slack nor Redis: start at `specialists.engine`."""
