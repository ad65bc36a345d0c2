"""A report as tables, CSV rows, charts and a page."""
