"""The routes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated

from fastapi import FastAPI, Query, Response
from starlette.middleware.cors import CORSMiddleware

from clesearch.search.plan import Edits
from clesearch.serve import answers
from clesearch.serve.catalogue import Catalogue, Choice
from clesearch.serve.failures import EXPECTED, BadRequest, explain_failure
from clesearch.serve.guard import Guard
from clesearch.serve.pool import SearcherPool
from clesearch.serve.schema import (
    Document,
    EditedSearch,
    Failure,
    Glosses,
    GlossRequest,
    Lookup,
    Offer,
    Results,
    Search,
    Translated,
    TranslationRequest,
)
from clesearch.serve.translator import Translator
from clesearch.support.errors import InputError
from clesearch.text.languages import Language, find_language

_PAGE = files("clesearch.serve").joinpath("page")
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def make_app(catalogue: Catalogue, *, is_local: bool = True, origins: Sequence[str] = ()) -> FastAPI:
    """Opens the default searcher. With `is_local`, a request must name a loopback host.

    Pages from `origins` may read the answers.
    """
    pool = SearcherPool(catalogue.open, catalogue.default)
    translator = Translator(catalogue.translator) if catalogue.translator else None
    glossing = asyncio.Lock()  # a language's first gloss is slow, and those behind it must not take searches' threads

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        pool.close()
        if translator:
            translator.close()

    app = FastAPI(
        title="clesearch",
        version=version("clesearch"),
        docs_url=None,  # both pages load their scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        responses={"default": {"model": Failure, "description": "An error"}},
        exception_handlers=dict.fromkeys(EXPECTED, explain_failure),
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Guard, is_local=is_local)
    if origins:  # around the guard, so that such a page can read its errors too
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"])

    def choose(language: str | None, model: str | None = None) -> Choice:
        try:
            return catalogue.choose(language, model)
        except InputError as error:
            raise BadRequest(str(error)) from None

    async def find(request: Search, edits: Edits) -> Results:
        choice = choose(request.language, request.model)
        if edits and not choice.has_translations:
            raise BadRequest(f"only hybrid and psq take edits, not {choice.model}")
        return await pool.run(choice, lambda searcher: answers.results(searcher, request, edits))

    @app.get("/api/search")
    async def search(request: Annotated[Search, Query()]) -> Results:
        """The best k documents, as `clesearch search` ranks them."""
        return await find(request, {})

    @app.post("/api/search")
    async def search_with_edits(request: EditedSearch) -> Results:
        """The same, with some translations switched off, added or weighted anew."""
        return await find(request, request.edits)

    @app.get("/api/document")
    async def document(lookup: Annotated[Lookup, Query()]) -> Document:
        """A document's whole text."""
        language = _language(lookup.language) if lookup.language else None
        return await pool.run(catalogue.default, lambda searcher: answers.document(searcher, lookup, language))

    @app.post("/api/gloss")
    async def gloss(request: GlossRequest) -> Glosses:
        """Texts of documents, word by word in the query's language."""
        texts = [entry.text for entry in request.texts]
        languages = [_language(entry.language).code for entry in request.texts]
        choice = choose(request.language)
        async with glossing:
            return await pool.run(choice, lambda searcher: answers.glosses(searcher, texts, languages))

    @app.post("/api/translate")
    async def translate(request: TranslationRequest) -> Translated:
        """A text of a document, put into the query's language by the server's translation model."""
        if translator is None:
            raise BadRequest("this server has no translator; start it with --translator")
        source, target = _language(request.source), _language(choose(request.language).language)
        if source.code not in (offered := await pool.run(catalogue.default, answers.document_languages)):
            raise BadRequest(f"source must be one of {', '.join(offered)}")
        return Translated(text=await translator.translate(request.text, source, target))

    @app.get("/api/info")
    async def info() -> Offer:
        """The indexes, and the languages and models to choose from."""
        return await pool.run(catalogue.default, lambda searcher: answers.offer(searcher, catalogue))

    for file in _PAGE.iterdir():
        if media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/{file.name}"
            respond = _page_file(file.read_bytes(), media_type)
            app.add_api_route(path, respond, methods=["GET", "HEAD"], include_in_schema=False)
    return app


def _language(code: str) -> Language:
    try:
        return find_language(code)
    except InputError as error:
        raise BadRequest(str(error)) from None


def _page_file(content: bytes, media_type: str) -> Callable[[], Awaitable[Response]]:
    async def respond() -> Response:
        return Response(content, media_type=media_type)

    return respond
