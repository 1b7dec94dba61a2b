"""Index the bundled sample in the default space, show one search, and score every model."""

import logging
import sys
import textwrap
from pathlib import Path

from clesearch import InputError, Searcher, build_index
from clesearch.eval.measures import evaluate
from clesearch.formats.qrels import read_qrels
from clesearch.formats.topics import read_topics
from clesearch.search.models import MODELS
from clesearch.support.pytorch import has_torch

ROOT = Path(__file__).resolve().parent.parent
LANGUAGES = {"de": "German", "it": "Italian", "fi": "Finnish"}
QUERY = "pesticides in baby food"
TRANSLATOR, TRANSLATOR_LANGUAGE = "google-t5/t5-small", "de"


def index_of(language: str) -> Path:
    return ROOT / "indexes" / f"sample-{language}"


def show_hits(language: str) -> None:
    with Searcher(index_of(language), query_language="en") as searcher:
        hits = searcher.search(QUERY, k=3)
        print(f'\n"{QUERY}" in the {LANGUAGES[language]} documents ({searcher.settings.model})')
        for rank, hit in enumerate(hits, 1):
            text = textwrap.shorten(searcher.text(hit.docid), 90, placeholder=" ...")
            print(f"{rank}  {hit.docid}  {hit.score:8.3f}  {text}")


def map_cell(model: str, language: str, topics: dict[str, str]) -> str:
    translator = TRANSLATOR if "translator" in MODELS[model].reads else None
    if translator and (language != TRANSLATOR_LANGUAGE or not has_torch()):
        return "-"
    with Searcher(index_of(language), query_language="en", model=model, translator=translator) as searcher:
        results = searcher.batch_search(list(topics.values()), list(topics), k=1000)
    run = {topic: dict(hits) for topic, hits in results.items()}
    qrels = read_qrels(ROOT / "qrels" / f"sample.{language}.txt")
    return f"{evaluate(qrels, run, ['map'])['map'].overall:.3f}"


def show_table() -> None:
    topics = read_topics(ROOT / "topics" / "sample.en.tsv")
    # Scored before any row is printed, so that messages and progress bars do not split the table.
    rows = {model: [map_cell(model, language, topics) for language in LANGUAGES] for model in MODELS}
    width = max(map(len, ["model", *MODELS]))
    print(f"\nMAP over {len(topics)} English topics")
    for name, cells in [("model", list(LANGUAGES.values())), *rows.items()]:
        print(name.ljust(width), *(cell.rjust(8) for cell in cells))
    print(f"\n- mt-ir uses {TRANSLATOR}, which of these languages translates to {LANGUAGES[TRANSLATOR_LANGUAGE]} only.")
    if not has_torch():
        print("- mt-ir was left out, because it needs torch, which is not installed.")
    print("The sample is model-written and tiny: this is a smoke test, not a comparison of the models.")


def main() -> None:
    logging.getLogger("clesearch.eval").setLevel(logging.ERROR)  # that lm-un misses most topics is no fault
    print("The first run downloads two models and fills the word cache.", file=sys.stderr)
    for language, name in LANGUAGES.items():
        collection = ROOT / "collections" / "sample" / f"{language}.jsonl"
        count = build_index(collection, index_of(language), language, overwrite=True)
        print(f"indexed {count} {name} documents in {index_of(language).relative_to(ROOT)}", file=sys.stderr)
    for language in LANGUAGES:
        show_hits(language)
    show_table()


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
