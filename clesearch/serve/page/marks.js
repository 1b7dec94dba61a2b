// A hit's text with its matches marked, and above each what it means.

import { element, writtenIn } from "./elements.js";
import { isForeign, meaning } from "./glosses.js";
import { cut, plain } from "./segments.js";

const STRONG = 0.3;
const NAMED_QUERY_WORDS = 3;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const RIGHTWARD = String.raw`[\p{L}--[\p{scx=Arab}\p{sc=Hebr}\p{sc=Thaa}\p{sc=Syrc}\p{sc=Nkoo}\p{sc=Adlm}]]`;
const LEFTWARD = String.raw`[\p{L}--${RIGHTWARD}]`;
const runOf = (letter) => new RegExp(String.raw`${letter}(?:[ \-.,&'’\/]*[${letter}\p{M}\p{N}])*`, "gv");
const OPPOSED_RUNS = { rtl: runOf(RIGHTWARD), ltr: runOf(LEFTWARD) };
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

// A mark has no direction of its own, so a run such as a Latin name in Arabic is isolated whole, with its marks.
export function markedText(tag, segments, hit) {
  const { lang, dir } = writtenIn(hit.language);
  const runs = [...plain(segments).matchAll(OPPOSED_RUNS[dir])];
  const pieces = cut(segments, runs.flatMap((run) => [run.index, run.index + run[0].length]));
  const nodes = pieces.flatMap((piece, place) => {
    const children = piece.flatMap((segment) => (segment.matched ? marks(segment, hit) : segment.text));
    const isMarkedRun = place % 2 && piece.some((segment) => segment.matched);
    return isMarkedRun ? element("bdi", { dir: dir === "rtl" ? "ltr" : "rtl" }, ...children) : children;
  });
  const text = element(tag, { className: "text", lang, dir }, ...nodes);
  text.querySelectorAll(".match").forEach(takeInPunctuation);
  return text;
}

// A line may break after a labelled match, and would then start with a full stop.
function takeInPunctuation(match) {
  const next = match.nextSibling;
  const length = next instanceof Text && /^\p{Term}+/u.exec(next.data)?.[0].length;
  if (!length) return;
  next.splitText(length);
  match.append(next);
}

// A word whose meaning is not known gets no label: the query word that it was matched for may be its opposite.
export function labelMarks(text, pair) {
  if (!isForeign(pair)) return;
  for (const match of text.querySelectorAll(".match")) {
    match.dataset.label = "";
    meaning(match.querySelector("mark").textContent, pair).then((meant) => (match.dataset.label = meant), () => {});
  }
}

export function isStrong(segment, hit) {
  return matchesOf(segment, hit).some((match) => worth(match) >= STRONG);
}

function worth(match) {
  return match.weight || match.similarity;
}

function matchesOf({ words }, hit) {
  return hit.matches.filter((match) => match.marked && words.includes(match.document_word));
}

function marks(segment, hit) {
  const { text } = segment;
  const matches = matchesOf(segment, hit).sort((a, b) => worth(b) - worth(a));
  const queryWords = [...new Set(matches.map((match) => match.query_word))].slice(0, NAMED_QUERY_WORDS);
  const className = isStrong(segment, hit) ? "match" : "match faint";
  // Without spaces, overlapping matches join into one of many words.
  const parts = UNSPACED.test(text) ? [...segmenter.segment(text)].map((part) => part.segment) : [text];
  return parts.map((part) => {
    const match = element("span", { className }, element("mark", {}, part));
    match.dataset.matchedFor = queryWords.join(", ");
    return match;
  });
}
