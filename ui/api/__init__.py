"""The HTTP API, and the checks that every request passes. See docs/http-api.md."""
