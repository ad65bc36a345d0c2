"""The first paper's baseline, F_L."""
