"""Speed, cost and memory, measured on the stand-ins. See docs/performance.md."""
