"""The first paper's method, F_N."""
