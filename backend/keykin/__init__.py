"""Keyword suggestions mined from past ads."""
