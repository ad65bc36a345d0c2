"""Request counts and times for Prometheus, added up over a host's workers."""

import zlib
from bisect import bisect_left
from collections.abc import Iterator

from keykin.services.backend import Backend
from keykin.services.health import Health
from keykin.web.counters import shared_counters

OUTCOMES = OK, REFUSED, FAILED = range(3)
_OUTCOME_NAMES = "ok", "refused", "failed"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
# A route's counters: one for each outcome, its total microseconds, then one for each bucket and one beyond.
_MICROSECONDS = len(OUTCOMES)
_FIRST_BUCKET = _MICROSECONDS + 1
_COUNT = _FIRST_BUCKET + len(_BUCKETS) + 1


class Metrics:
    def __init__(self, backend: Backend, routes: list[str]) -> None:
        # Named after its layout, so that a release with other routes starts a file of its own.
        file = backend.settings.home / f"metrics-{zlib.crc32(repr((routes, _BUCKETS)).encode()):08x}.counters"
        counters = shared_counters(file, _COUNT * len(routes))
        self._routes = {route: counters[_COUNT * index : _COUNT * (index + 1)] for index, route in enumerate(routes)}

    def count(self, route: str, outcome: int, seconds: float) -> None:
        counters = self._routes[route]
        counters[outcome] += 1
        counters[_MICROSECONDS] += int(seconds * 1e6)
        counters[_FIRST_BUCKET + bisect_left(_BUCKETS, seconds)] += 1

    def exposition(self, health: Health) -> Iterator[str]:
        yield "# TYPE keykin_requests_total counter"
        for route, counters in self._routes.items():
            for outcome, name in enumerate(_OUTCOME_NAMES):
                yield f'keykin_requests_total{{route="{route}",outcome="{name}"}} {counters[outcome]}'
        yield "# TYPE keykin_request_seconds histogram"
        for route, counters in self._routes.items():
            so_far = 0
            for bound, count in zip([*_BUCKETS, "+Inf"], counters[_FIRST_BUCKET:], strict=True):
                so_far += count
                yield f'keykin_request_seconds_bucket{{route="{route}",le="{bound}"}} {so_far}'
            yield f'keykin_request_seconds_sum{{route="{route}"}} {counters[_MICROSECONDS] / 1e6}'
            yield f'keykin_request_seconds_count{{route="{route}"}} {so_far}'
        gauges = {
            "cache_up": int(health.cache == "ok"),
            "model_built_seconds": health.model.built if health.model else 0,
        }
        for name, value in gauges.items():
            yield f"# TYPE keykin_{name} gauge"
            yield f"keykin_{name} {value}"
