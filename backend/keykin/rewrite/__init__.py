"""Rewrite a rare keyword into one that people search for (Azimi, Alam and Zhang, 2015)."""
