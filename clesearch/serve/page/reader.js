// A hit's whole document, in a box that scrolls by itself. Passages are glossed as they come into view.

import { call } from "./api.js";
import { element } from "./elements.js";
import { lookUpByKeys, lookUpByPointer } from "./lookup.js";
import { isStrong } from "./marks.js";
import { addGloss, passage } from "./passage.js";
import { cut, plain } from "./segments.js";

const MAX_MARKED_WORDS = 200;
const MATCH_HEIGHT = 0.25; // of the box, from its top
// The rest if it is short; else up to the end of a sentence, else of a word, else anywhere.
const PASSAGE = /.{1,500}$|.{200,500}?(?:[.!?؟।]\s+|[。！？]|\n\s*\n)|.{1,500}\s|.{1,500}/gsu;

export async function wholeText(hit) {
  const words = new Set(hit.matches.filter((match) => match.marked).map((match) => match.document_word));
  const marks = [...words].slice(0, MAX_MARKED_WORDS).map((word) => ["mark", word]);
  const found = await call(`document?${new URLSearchParams([["docid", hit.docid], ["index", hit.index], ...marks])}`);
  return found.segments ?? [{ text: found.text, matched: false }];
}

export function openReader(place, segments, hit, pair) {
  const text = plain(segments);
  const starts = [...text.matchAll(PASSAGE)].map((found) => found.index);
  const passages = cut(segments, starts.slice(1)).map((piece) => passage(piece, hit));
  const content = element("div", {});
  for (const node of passages) content.append(node);
  const reader = element("div", { className: "reader", tabIndex: 0, role: "region", ariaLabel: "Whole document" }, content);
  place.append(reader);
  lookUpByPointer(reader, pair);
  lookUpByKeys(reader, pair);
  glossInView(reader, passages, pair);

  const match = matchOffset(text, hit);
  const number = Math.max(starts.findLastIndex((start) => start <= match), 0);
  holdInView(reader, markFrom(passages[number], match - starts[number]));
  return reader;
}

export function passageInView(reader) {
  const { top, height } = reader.getBoundingClientRect();
  const passages = [...reader.querySelectorAll(".passage")];
  return passages.find((node) => node.getBoundingClientRect().bottom > top + height * MATCH_HEIGHT) ?? passages[0];
}

// Of the excerpt's first strong match, or else its start.
function matchOffset(text, hit) {
  const excerpt = hit.snippet.segments;
  const before = excerpt.slice(0, Math.max(excerpt.findIndex((segment) => isStrong(segment, hit)), 0));
  return Math.max(text.indexOf(plain(excerpt)), 0) + plain(before).length;
}

function markFrom(node, offset) {
  const before = new Range();
  before.setStart(node, 0);
  for (const mark of node.querySelectorAll("mark")) {
    before.setEndBefore(mark);
    if (before.toString().length >= offset) return mark;
  }
  return node;
}

// Glosses that arrive would push the match away, so it is held until the reader moves.
function holdInView(reader, target) {
  const scroll = () => {
    const distance = target.getBoundingClientRect().top - reader.getBoundingClientRect().top;
    reader.scrollTop += distance - reader.clientHeight * MATCH_HEIGHT;
  };
  const observer = new ResizeObserver(scroll);
  observer.observe(reader.firstChild);
  for (const type of ["wheel", "pointerdown", "keydown"]) reader.addEventListener(type, () => observer.disconnect(), { passive: true });
  scroll();
}

function glossInView(reader, passages, pair) {
  const glossVisible = (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      addGloss(target, pair);
    }
  };
  const observer = new IntersectionObserver(glossVisible, { root: reader, rootMargin: "200px" });
  for (const node of passages) observer.observe(node);
}
