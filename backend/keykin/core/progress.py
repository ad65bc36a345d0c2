"""How a long job tells whoever watches how far it is."""

from collections.abc import Callable

# Called with the fraction of a step that is done.
Progress = Callable[[float], None]
# Called with a step's name when it starts; gives the function that hears how far it is.
Steps = Callable[[str], Progress]


def quietly(_step: str) -> Progress:
    return lambda _done: None
