"""Read an experiment's log and performance data, and work out its report."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from keykin.errors import KeykinError, NotFoundError
from keykin.experiment.assignment import Experiment
from keykin.experiment.log import Numbering
from keykin.experiment.report import analyse
from keykin.experiment.results import Report, Rewrites
from keykin.experiment.rewrites import exported_rewrites
from keykin.store.columns import keywords_of
from keykin.store.database import Store, packed
from keykin.store.experiments import list_experiments
from keykin.store.exported_rewrites import read_exported
from keykin.store.report_catalogue import read_catalogued, read_performance
from keykin.store.report_log import reading_log
from keykin.store.rewrites import count_grades
from keykin.suggest.names import DEFAULT_METHOD


def make_report(store: Store, name: str | None = None, *, outside: bool = False, by_ad: bool = False) -> Report:
    """Of the latest experiment by default; of the traffic outside experiments if `outside`, or there was none."""
    if outside and name is not None:
        raise KeykinError("Ask for one experiment or for the traffic outside experiments, not both.")
    experiments = {experiment.name: experiment for experiment in list_experiments(store)}
    experiment = None if outside else _find(experiments, name)
    if by_ad and experiment and experiment.by_advertiser:
        raise KeykinError(f"{experiment.name!r} was split by advertiser, so its intervals must be clustered that way.")
    # The databases do most of the reading, and do not hold Python's lock meanwhile.
    with reading_log(store, experiment and experiment.name) as reader, ThreadPoolExecutor(1) as beside:
        reading = beside.submit(reader.read, list(experiment.weights) if experiment else [])
        performance = read_performance(store, reader.ads, reader.keywords)
        log = reading.result()
    log = log._replace(methods=log.methods or [DEFAULT_METHOD])
    # The log cannot tell how many keywords an ad has if it only ever saw additions to it.
    added_to = {log.ads[number]: number for number in log.only_added_to().tolist()}
    catalogued = read_catalogued(store, added_to, log.keywords)
    report = analyse(
        experiment, log, performance, catalogued, _follow_up(store, by_ad), count_grades(store), by_ad=by_ad
    )
    if not report.simulated and any(each.simulated for each in experiments.values()):
        report.notes.append("The grades of rewrites include simulated ones.")
    return report


def _follow_up(store: Store, by_ad: bool) -> Rewrites:
    """Of the rewrites that were exported to an ad platform."""
    exported, keywords = read_exported(store), Numbering()
    numbers = {name: number for number, name in enumerate(exported)}
    return exported_rewrites(
        keywords_of(np.arange(len(numbers)), list(map(packed, exported.values())), keywords),
        read_catalogued(store, numbers, keywords),
        read_performance(store, numbers, keywords),
        Numbering().of([advertiser for advertiser, _ in exported]),
        by_ad,
    )


def _find(experiments: dict[str, Experiment], name: str | None) -> Experiment | None:
    if name is None:
        return next(iter(experiments.values()), None)
    if name not in experiments:
        known = f"Choose from {', '.join(map(repr, experiments))}." if experiments else "None has been started."
        raise NotFoundError(f"There is no experiment {name!r}. {known}")
    return experiments[name]
