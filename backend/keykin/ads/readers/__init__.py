"""Files in, plain records out."""
