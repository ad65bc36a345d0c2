"""Build a model from the ads and from what advertisers chose in the panel, and switch to it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import partial
from itertools import islice

import msgspec

from keykin.core.backend import Backend
from keykin.core.progress import Steps, quietly
from keykin.core.records import METHODS
from keykin.core.store.database import Store
from keykin.sessions.store.use import Results, ShownRound, Use, later_results, read_tastes, read_use, save_taste
from keykin.suggest.blend.taste import OWN_RESULTS, Choice, Row, learn, lift, traits_of, words_of
from keykin.suggest.build import build_model, build_options, read_corpus
from keykin.suggest.methods import BuildOptions
from keykin.suggest.model import Model, ModelInfo, model_folder
from keykin.text.phrases import gist_of

# These bound the time that learning takes.
MAX_ROUNDS, MAX_EVENTS, MAX_CHOICES = 3000, 60_000, 50_000
MAX_RANK, MAX_TYPED, RIVALS = 30, 5, 6
# The rows taken to have been on screen in a round that does not say.
FIRST_SCREEN = 5
# An accept weighs 1 until its keyword has results. Having no click says something only after this many impressions.
CONVERTED, CLICKED, NEVER_CLICKED, MANY_IMPRESSIONS = 3.0, 2.0, 0.5, 100
# People type what the list lacks, which is only partly a matter of taste.
TYPED = 0.25


def build(
    backend: Backend, options: BuildOptions | None = None, methods: Sequence[str] = METHODS, steps: Steps = quietly
) -> ModelInfo:
    options = options or build_options(backend)
    with model_folder(backend).locked():
        reading = steps("Reading ads")
        corpus = read_corpus(backend.store)
        reading(1)
        info, arrays = build_model(corpus, options, methods, steps)
        if "blend" in methods:
            learning = steps("Learning from use")
            learned = learn(logged_choices(backend.store, options), options.min_advertisers)
            info = msgspec.structs.replace(info, learning=learned)
            learning(1)
        saving = steps("Saving the model")
        if info.taste:
            save_taste(backend.store, info.version, info.taste)
        model_folder(backend).switch_to(Model(info, arrays))
        saving(1)
    return info


def logged_choices(store: Store, options: BuildOptions) -> list[Choice]:
    uses, rounds, events = [], 0, 0
    for use in read_use(store):
        uses.append(use)
        rounds, events = rounds + len(use.rounds), events + len(use.events)
        if rounds >= MAX_ROUNDS or events >= MAX_EVENTS:
            break
    accepted: dict[str, dict[str, date]] = defaultdict(dict)
    for use in uses:
        day = datetime.fromtimestamp(use.opened, UTC).date()
        accepted[use.advertiser] |= {event.keyword: day for event in use.events if event.type == "accepted"}
    results = later_results(store, accepted)
    # One advertiser's results must not show in another's list.
    if len({advertiser for advertiser, _ in results}) < options.min_advertisers:
        results = {}
    tastes = read_tastes(store, {shown.model for use in uses for shown in use.rounds})
    chance = random.Random(options.seed)
    choices = (
        choice
        for use in uses
        for shown in use.rounds
        for choice in _choices(use, shown, tastes.get(shown.model, {}), results, chance)
    )
    return list(islice(choices, MAX_CHOICES))


def _choices(
    use: Use,
    shown: ShownRound,
    taste: Mapping[str, float],
    results: Mapping[tuple[str, str], Results],
    chance: random.Random,
) -> Iterator[Choice]:
    """Taken rows beat those passed over, and both beat dismissed ones. A keyword's last event stands."""
    last = {keyword: (kind, at) for _, kind, keyword, at, _ in use.events if kind not in ("seen", "sense", "offered")}
    verdicts = {keyword: kind for keyword, (kind, at) in last.items() if at == shown.iteration}
    seed_words = words_of(shown.keywords)

    def row(keyword: str, rank: int) -> Row:
        traits = traits_of(keyword, shown.sources[rank - 1], seed_words)
        return Row(traits, rank, lift(taste, traits) if taste else 0.0)

    taken, passed, dismissed = [], [], []
    for rank, keyword in enumerate(shown.suggestions[: min(_on_screen(use, shown), MAX_RANK)], 1):
        if shown.sources[rank - 1] == OWN_RESULTS:
            continue
        if verdicts.get(keyword) in ("accepted", "typed"):
            taken.append((row(keyword, rank), _worth(results.get((use.advertiser, keyword)))))
        elif verdicts.get(keyword) == "dismissed":
            dismissed.append(row(keyword, rank))
        elif keyword not in last or last[keyword][0] in ("removed", "restored"):
            passed.append(row(keyword, rank))
    typed = [
        keyword
        for keyword, kind in verdicts.items()
        if kind == "typed" and keyword not in shown.suggestions and gist_of(keyword) & seed_words
    ]

    # Each opinion weighs the same, however many rows it is compared with.
    choice, others = partial(Choice, use.advertiser, use.session), passed + dismissed
    for better, worth in taken:
        rivals = chance.sample(others, min(len(others), RIVALS))
        yield from (choice(better, rival, worth / len(rivals)) for rival in rivals)
    for worse in dismissed:
        rivals = chance.sample(passed, min(len(passed), RIVALS))
        yield from (choice(rival, worse, 1 / len(rivals), is_dismissal=True) for rival in rivals)
    for keyword in typed[:MAX_TYPED]:
        rivals = chance.sample(passed, min(len(passed), RIVALS))
        # It has no source or rank, so it borrows its rival's, and only their wording differs.
        yield from (choice(row(keyword, rival.rank), rival, TYPED / len(rivals), is_typed=True) for rival in rivals)


def _on_screen(use: Use, shown: ShownRound) -> int:
    """The rows above one that was clicked were seen. That row is left out, as it would count only when clicked."""
    ranks = [(kind, rank) for _, kind, _, at, rank in use.events if at == shown.iteration and rank]
    clicked = max((rank for kind, rank in ranks if kind in ("accepted", "dismissed")), default=0)
    untold = FIRST_SCREEN if clicked else 0
    furthest: int = max(max((rank for kind, rank in ranks if kind == "seen"), default=untold), clicked - 1)
    return furthest


def _worth(results: Results | None) -> float:
    if results and (results.conversions or results.clicks):
        return CONVERTED if results.conversions else CLICKED
    return NEVER_CLICKED if results and results.impressions >= MANY_IMPRESSIONS else 1.0
