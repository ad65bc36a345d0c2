"""Monitoring, the overview, the demo editor and the OpenAPI document."""
