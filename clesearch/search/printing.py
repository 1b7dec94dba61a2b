"""An answer on a terminal."""

import sys

from clesearch.search.answer import Json
from clesearch.search.scoring.confidence import LIKELY

_TITLE_LENGTH = 120


def print_answer(answer: Json, explain: bool) -> None:
    """A line for each hit, and on standard error what else the user should know."""
    for typed, meant in answer["corrections"].items():
        print(f"searching for {meant} in place of {typed}", file=sys.stderr)
    for hit in answer["hits"]:
        passage = "".join(segment["text"] for segment in hit["snippet"]["segments"])
        print(f"{hit['rank']}\t{hit['docid']}\t{hit['score']:.4f}\t{_summary(hit, hit['title'], passage)}")
        if hit["gloss"] is not None and hit["language"] != answer["language"]:
            print(f"\tword by word: {_summary(hit, hit['title_gloss'], hit['gloss'])}")
        if explain:
            _print_explanation(hit)
    best = next(iter(answer["hits"]), None)
    if best and best["rank"] == 1 and best["confidence"] is not None and best["confidence"] < LIKELY:
        print(f"nothing is a likely match: the best hit's confidence is {best['confidence']:.2f}", file=sys.stderr)


def _summary(hit: Json, title: str, passage: str) -> str:
    """`Title (p. 3): …the passage…`"""
    snippet, title, passage = hit["snippet"], _on_one_line(title), _on_one_line(passage)
    if not snippet["cut_before"] and (passage + " ").startswith(title + " "):
        passage = passage.removeprefix(title).lstrip()
    passage = "…" * snippet["cut_before"] + passage + "…" * snippet["cut_after"]
    heading = title if len(title) <= _TITLE_LENGTH else title[: _TITLE_LENGTH - 1] + "…"
    if hit["page"] is not None:
        heading = f"{heading} (p. {hit['page']})".lstrip()
    return ": ".join(filter(None, [heading, passage]))


def _print_explanation(hit: Json) -> None:
    print("\tscore =", " + ".join(f"{name} {value:.4f}" for name, value in hit["parts"].items()))
    if hit["confidence"] is not None:
        print(f"\tconfidence = {hit['confidence']:.2f}")
    width = max((len(match["query_word"]) for match in hit["matches"]), default=0)
    for match in hit["matches"]:
        figures = [f"weight {match['weight']:.2f}"] if match["weight"] > 0 else []
        if match["similarity"] is not None:
            figures.append(f"similarity {match['similarity']:.2f}")
        word = match["document_word"]
        found = "(no match)" if word is None else f"{word}  ({', '.join(figures)})"
        print(f"\t{match['query_word']:<{width}} -> {found}")


def _on_one_line(text: str) -> str:
    """Without control characters that a terminal would obey."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())
