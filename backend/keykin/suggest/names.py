"""The methods' names, apart from `methods` so that the command line can list them without loading NumPy."""

# In the order in which they are built. Every model has the first.
METHODS = ("synonyms", "legacy", "blend")
DEFAULT_METHOD = "blend"
