"""What F_L looks things up in: the thesaurus, and the phrases of keywords and of queries."""

from keykin.progress import Progress
from keykin.suggest.corpus import Corpus
from keykin.suggest.legacy.containing import pack_phrases
from keykin.suggest.legacy.mythes import thesaurus_files
from keykin.suggest.legacy.thesaurus import pack_thesaurus
from keykin.suggest.methods import BuildOptions
from keykin.suggest.types import Arrays


def build(corpus: Corpus, _built: Arrays, options: BuildOptions, _progress: Progress) -> Arrays:
    return {
        **pack_thesaurus(thesaurus_files(options.thesaurus)),
        **pack_phrases("legacy.keywords", corpus.keywords),
        **pack_phrases("legacy.queries", corpus.queries),
    }
