"""Whose each row is. Every reader asks here, so a confined import cannot write for anyone else."""

import shlex
from collections.abc import Mapping

from keykin.ads.readers.cells import storable
from keykin.ads.readers.summary import AdvertiserError, Summary
from keykin.core.errors import KeykinError
from keykin.core.records import DEFAULT_ADVERTISER, MAX_NAME, PUBLIC

NOT_OWN = "it belongs to another advertiser"


class Owners(dict[str, str | None]):
    """The owner for each name in the files, a blank one included. None where the row must be left out."""

    def __init__(self, advertiser: str, renamed: Mapping[str, str], confined: bool) -> None:
        if confined and advertiser == PUBLIC:
            raise KeykinError("An advertiser's own import cannot add public data.")
        self.advertiser, self.confined, self._renamed = advertiser, confined, renamed

    def __missing__(self, written: str) -> str | None:
        name = storable(written, MAX_NAME)
        owner = (self.advertiser and self._renamed.get(name, name)) or self.advertiser
        self[written] = None if self.confined and owner != self.advertiser else owner
        return self[written]

    def check(self, summary: Summary) -> None:
        """Once all is read. Ads under a second name would count as another advertiser's, and so be shared."""
        others = sorted({owner or name for name, owner in self.items() if owner != self.advertiser})
        if not others or (self.advertiser == DEFAULT_ADVERTISER and not self.confined):
            return
        names = ", ".join(f'"{name}"' for name in others[:5]) + f" and {len(others) - 5:,} more" * (len(others) > 5)
        rename = f"--rename {shlex.quote(f'{others[0]}={self.advertiser}')}"
        if self.advertiser not in self.values():
            raise AdvertiserError(
                f'No row is for the advertiser "{self.advertiser}": the rows name {names}.',
                f"If that is the same advertiser, add {rename}. To keep the file's names, leave out --advertiser.",
                others,
            )
        if not self.confined:
            summary.note(f'Some rows went to {names}, not to "{self.advertiser}".', f"To merge names: {rename}.")
