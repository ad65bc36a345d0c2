"""The measures that compare methods, and the report."""
