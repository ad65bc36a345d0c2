"""A made-up public query log for the demo, drawn from the same model-written vocabulary as the ads."""

from random import Random

from keykin.samples.vocabulary import load_trades

# Typical count of the first entry of each list; the nth is searched 1 / n times as often.
HEAD_SEARCHES = 40_000
TOPIC_SEARCHES = 12_000
UNBID_SEARCHES = 1_500


def sample_queries(seed: int = 0) -> list[tuple[str, int]]:
    """Return distinct queries with their counts, commonest first. Advertisers' own names are not among them."""
    random = Random(seed)
    counts: dict[str, int] = {}
    for trade in load_trades():
        lists = [(trade.keywords, HEAD_SEARCHES), (trade.queries, UNBID_SEARCHES)]
        lists += [(keywords, TOPIC_SEARCHES) for keywords in trade.topics.values()]
        for queries, searches in lists:
            for rank, query in enumerate(queries, start=1):
                counts[query] = counts.get(query, 0) + round(searches / rank * random.uniform(0.6, 1.4))
    return sorted(counts.items(), key=lambda entry: -entry[1])
