"""The HTTP API and the pages that the backend serves."""
