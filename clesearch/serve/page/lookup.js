// What any word of a document means, on pointing, tapping or arrow keys. Words are ranges, and need no elements.

import { byId, element, foreign } from "./elements.js";
import { isForeign, meaning } from "./glosses.js";

const REST_MS = 120;
const MARGIN = 6;
const STEPS = { ltr: { ArrowRight: 1, ArrowLeft: -1 }, rtl: { ArrowRight: -1, ArrowLeft: 1 } };
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const tip = byId("lookup");
let current = null;
let resting;

addEventListener("scroll", placeTip, { capture: true, passive: true });
addEventListener("click", closeLookup, { capture: true });

export function lookUpByPointer(region, pair) {
  if (!isForeign(pair)) return;
  region.onclick = (event) => show(wordAt(event), pair);
  region.onpointermove = (event) => {
    clearTimeout(resting);
    if (event.pointerType !== "touch") resting = setTimeout(() => show(wordAt(event), pair), REST_MS);
  };
  region.onpointerleave = (event) => {
    if (event.pointerType !== "touch") closeLookup();
  };
}

export function lookUpByKeys(region, pair) {
  if (!isForeign(pair)) return;
  region.tabIndex = 0;
  region.setAttribute("aria-describedby", "reading-hint");
  region.onblur = closeLookup;
  region.addEventListener("keydown", (event) => {
    const step = STEPS[region.querySelector(".text").dir][event.key];
    if (event.key === "Escape" && current) {
      event.stopPropagation();
      closeLookup();
    } else if (step && !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      const word = nextWord(region, step);
      if (!word) return;
      keepInView(word, region);
      show(word, pair);
    }
  });
}

export function closeLookup() {
  clearTimeout(resting);
  current = null;
  tip.hidden = true;
  CSS.highlights?.delete("looked-up");
}

function wordsOf(node) {
  const words = [...segmenter.segment(node.data)].filter((part) => part.isWordLike);
  return words.map(({ index, segment }) => {
    const word = new Range();
    word.setStart(node, index);
    word.setEnd(node, index + segment.length);
    return word;
  });
}

function textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes.filter((node) => node.parentElement.closest(".text"));
}

function wordAt({ target, clientX: x, clientY: y }) {
  if (!target.closest(".text")) return null;
  const isUnder = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  return textNodes(target).flatMap(wordsOf).find((word) => [...word.getClientRects()].some(isUnder));
}

// From the current word, or else the first that is in view.
function nextWord(region, step) {
  const nodes = textNodes(region);
  const { top, bottom } = region.getBoundingClientRect();
  const last = region.contains(current?.startContainer) && current.getBoundingClientRect();
  if (!last || last.bottom < top || last.top > bottom) {
    const first = nodes.findIndex((node) => node.parentElement.getBoundingClientRect().bottom > top);
    return findWord(nodes, first, 1, (word) => word.getBoundingClientRect().bottom > top);
  }
  const isBeyond = (word) => word.compareBoundaryPoints(Range.START_TO_START, current) === step;
  return findWord(nodes, nodes.indexOf(current.startContainer), step, isBeyond);
}

function findWord(nodes, first, step, isWanted) {
  for (let place = first; nodes[place]; place += step) {
    const words = wordsOf(nodes[place]);
    const word = step > 0 ? words.find(isWanted) : words.findLast(isWanted);
    if (word) return word;
  }
  return null;
}

function keepInView(word, region) {
  const box = word.getBoundingClientRect();
  const { top, bottom } = region.getBoundingClientRect();
  region.scrollTop += Math.max(box.bottom - bottom, 0) + Math.min(box.top - top, 0);
}

async function show(word, pair) {
  if (!word) return closeLookup();
  current = word;
  CSS.highlights?.set("looked-up", new Highlight(word));
  const answer = await meaning(word.toString(), pair).then(
    (meant) => (meant ? foreign(meant, pair.to) : "a name, or not known"),
    (error) => `not available: ${error.message}`,
  );
  if (current !== word) return;
  const matchedFor = word.startContainer.parentElement.closest(".match")?.dataset.matchedFor;
  tip.replaceChildren(foreign(word.toString(), pair.from), ": ", answer);
  if (matchedFor) tip.append(element("p", { className: "quiet" }, "Matched for ", foreign(matchedFor, pair.to)));
  tip.hidden = false;
  placeTip();
}

function placeTip() {
  if (!current) return;
  const box = current.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
  const fitsBelow = box.bottom + MARGIN + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(MARGIN, Math.min(box.left, rightmost))}px`;
  tip.style.top = `${fitsBelow ? box.bottom + MARGIN : box.top - MARGIN - tip.offsetHeight}px`;
}
