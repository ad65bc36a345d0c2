"""The route for rewriting a rare keyword."""

import msgspec
from flask import Blueprint

from keykin.records import Title
from keykin.rewrite.answers import Rewrites
from keykin.services.backend import Backend
from keykin.services.rewriting import Rewriter
from keykin.store.tokens import Token
from keykin.web.api import ANY_TOKEN, api

blueprint = Blueprint("rewrites", __name__)


class RewriteRequest(msgspec.Struct):
    """With `only_if_rare`, a keyword that is common or names a place gets a reason and causes no search."""

    keyword: Title
    only_if_rare: bool = False


@blueprint.post("/v1/rewrites")
@api(ANY_TOKEN)
def rewrite(backend: Backend, token: Token, body: RewriteRequest) -> Rewrites:
    """Rewrite a rare keyword into common ones, best first, or say why there are none."""
    rewriter = backend.part(Rewriter)
    return rewriter.offer(body.keyword, token.advertiser, only_if_rare=body.only_if_rare, review=not token.is_staff)
