"""Whether the split can be trusted, and which method leads."""

import numpy as np

from keykin.experiment.assignment import Experiment
from keykin.experiment.log import Sessions
from keykin.experiment.measures import DECIDING
from keykin.experiment.results import Comparison, SampleRatio, Verdict
from keykin.experiment.statistics import split_p_value

MISMATCH_P_VALUE = 0.001


def sample_ratio(experiment: Experiment, sessions: Sessions) -> SampleRatio:
    """Counts whatever was randomised. The experiment's methods come first in the numbering."""
    method = sessions.method
    if experiment.by_advertiser:
        method = method[np.unique(sessions.advertiser, return_index=True)[1]]
    shares = experiment.shares
    observed = {name: int((method == number).sum()) for number, name in enumerate(shares)}
    p_value = split_p_value(list(observed.values()), list(shares.values()))
    return SampleRatio(
        unit="advertisers" if experiment.by_advertiser else "sessions",
        observed=observed,
        expected={name: share * len(method) for name, share in shares.items()},
        p_value=p_value,
        mismatch=p_value < MISMATCH_P_VALUE,
    )


def judge(funnel: Comparison, split: SampleRatio | None) -> Verdict:
    """A method leads once its any-time interval is clear of every other's. No `split` means nothing was randomised."""
    shares = {name: measures[DECIDING.key].value for name, measures in funnel.methods.items()}
    known = {name: share for name, share in shares.items() if share is not None}
    if not known:
        return Verdict("no_traffic", "It is too early to say.", "No publishing session has been opened.")
    best, *others = sorted(known, key=lambda name: -known[name])
    evidence = f"With {best}, {known[best]:.1%} of publishing sessions ended in an ad with a suggested keyword"
    evidence += f", against {' and '.join(f'{known[name]:.1%} with {name}' for name in others)}." if others else "."

    if split is None:
        why = f"Only {best} was used" if len(shares) == 1 else "This traffic was not split at random"
        return Verdict("not_compared", f"{why}, so no method can be said to lead.", evidence)
    if split.mismatch:
        counts = ", ".join(f"{name} {count:,}" for name, count in split.observed.items())
        evidence = f"The {split.unit} ({counts}) are too far from the weights for chance. Find out why first."
        return Verdict("mismatch", "The split is off, so these results cannot be trusted.", evidence)

    beaten = [
        pair.baseline if pair.method == best else pair.method
        for pair in funnel.differences
        if pair.measures[DECIDING.key].clear_sign == {pair.method: 1, pair.baseline: -1}.get(best)
    ]
    if len(beaten) == len(shares) - 1:
        return Verdict("leads", f"{best} leads.", evidence, leader=best)
    if beaten:
        evidence += f" It is ahead of {' and '.join(beaten)}, but the rest could still be chance."
    elif others:
        evidence += " That could still be chance."
    return Verdict("too_early", "It is too early to say which method leads.", evidence)
