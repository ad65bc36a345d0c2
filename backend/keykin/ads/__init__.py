"""Ad accounts: ads, negatives, results, queries and documents, and the files that hold them."""
