"""Tokens, logins and the block list."""
