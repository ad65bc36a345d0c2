"""Keywords, words, places and meaning."""
