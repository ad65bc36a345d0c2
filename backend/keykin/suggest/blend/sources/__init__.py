"""Where candidates come from. To add a source, write a file with `COLUMNS` and `find`, and name it here.

`find` gets the round's context and returns candidates with named columns of evidence. It reads the market through
`context.view` alone, which is where privacy is applied.
"""

from keykin.suggest.blend.sources import (
    ad_text,
    associations,
    frames,
    local,
    outside,
    results,
    searches,
    similar_ads,
    swaps,
    variations,
)

# Those that give ideas as text, each with its chance.
OF_IDEAS = {
    "results": results,
    "ad_text": ad_text,
    "frames": frames,
    "swaps": swaps,
    "variations": variations,
    "local": local,
    "searches": searches,
    "outside": outside,
}
# Those that give keywords of the market.
OF_KEYWORDS = {"similar_ads": similar_ads, "associations": associations}
SOURCES = OF_IDEAS | OF_KEYWORDS
