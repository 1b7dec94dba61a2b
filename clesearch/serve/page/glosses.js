// What a document's words mean. All that is asked for at one time goes to the server together, and is remembered.

import { post } from "./api.js";
import { element, foreign, writtenIn } from "./elements.js";

const MAX_TEXTS = 100;
const MAX_BYTES = 60_000;
const MAX_LENGTH = 1_000;

const known = new Map();
let waiting = [];

// A pair is the documents' language, `from`, and the query's, `to`.
export function isForeign(pair) {
  return pair.from !== pair.to;
}

// Of a word or two; empty for a name or a doubtful word.
export async function meaning(text, pair) {
  const { words } = await gloss(text, pair);
  const meant = words.map((word) => word.gloss).filter(Boolean).join(" ");
  return meant.toLowerCase() === text.toLowerCase() ? "" : meant;
}

// Filled in later. The page is whole without it, so a failure leaves it empty.
export function meaningOf(text, pair) {
  if (!isForeign(pair)) return null;
  const node = element("bdi", { className: "meaning", ...writtenIn(pair.to) });
  meaning(text, pair).then((meant) => node.append(meant), () => {});
  return node;
}

// Filled in later.
export function glossLine(text, pair) {
  if (!isForeign(pair) || !text.trim()) return null;
  const line = element("p", { className: "gloss" }, element("span", { className: "tag" }, "Word by word"), " ");
  line.ariaBusy = "true"; // a language's first gloss waits for its words to be encoded
  gloss(text, pair).then(
    (found) => line.append(foreign(found.text, pair.to)),
    (error) => line.append(`not available: ${error.message}`),
  ).finally(() => line.removeAttribute("aria-busy"));
  return line;
}

function gloss(whole, { from, to }) {
  const text = whole.slice(0, MAX_LENGTH).toWellFormed();
  const key = JSON.stringify([text, from, to]);
  if (!known.has(key)) {
    if (!waiting.length) setTimeout(sendWaiting);
    known.set(key, new Promise((resolve, reject) => waiting.push({ key, text, from, to, resolve, reject })));
  }
  return known.get(key);
}

function sendWaiting() {
  let batch = [];
  let bytes = 0;
  for (const asked of waiting) {
    const size = new Blob([JSON.stringify(entry(asked))]).size;
    if (batch.length && (batch.length === MAX_TEXTS || bytes + size > MAX_BYTES || asked.to !== batch[0].to)) {
      send(batch);
      batch = [];
      bytes = 0;
    }
    batch.push(asked);
    bytes += size;
  }
  send(batch);
  waiting = [];
}

async function send(batch) {
  try {
    const { glosses } = await post("gloss", { language: batch[0].to, texts: batch.map(entry) });
    batch.forEach((asked, place) => asked.resolve(glosses[place]));
  } catch (error) {
    for (const asked of batch) {
      known.delete(asked.key);
      asked.reject(error);
    }
  }
}

function entry({ text, from }) {
  return { text, language: from };
}
