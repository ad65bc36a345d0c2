"""The suggestion methods and their models: arrays in, arrays out."""
