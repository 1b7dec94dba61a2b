// One hit: its snippet, its whole text, and why it was found.

import { call } from "./api.js";
import { element, foreign, languageName } from "./elements.js";

const STRONG = 0.3;
const MAX_MARKED_WORDS = 200;

export function hitItem(hit, queryLanguage) {
  const { segments, cut_before, cut_after } = hit.snippet;
  const text = element("p", { className: "text", lang: hit.language, dir: "auto" });
  const show = (parts, before, after) =>
    text.replaceChildren(before ? "… " : "", ...parts.map((part) => segment(part, hit, queryLanguage)), after ? " …" : "");
  show(segments, cut_before, cut_after);

  const problem = element("p", { className: "error", role: "alert" });
  const toggle = element("button", { type: "button", className: "link", ariaExpanded: "false" }, "Whole document");
  toggle.onclick = async () => {
    const opens = toggle.ariaExpanded === "false";
    problem.textContent = "";
    try {
      if (opens) {
        toggle.textContent = "Loading…";
        show(await wholeText(hit));
      } else {
        show(segments, cut_before, cut_after);
      }
      toggle.ariaExpanded = String(opens);
      text.classList.toggle("whole", opens);
    } catch (error) {
      problem.textContent = `The document could not be loaded: ${error.message}`;
    }
    toggle.textContent = toggle.ariaExpanded === "true" ? "Excerpt only" : "Whole document";
  };

  const heading = element("h3", {}, `${hit.rank}. `, element("bdi", { className: "docid", textContent: hit.docid }));
  const facts = element("span", { className: "quiet" }, `${languageName(hit.language)} · score ${hit.score.toFixed(3)}`);
  const actions = element("div", { className: "actions" }, (cut_before || cut_after) && toggle, reasons(hit, queryLanguage));
  return element("li", { className: "hit" }, element("div", { className: "heading" }, heading, facts), text, problem, actions);
}

async function wholeText(hit) {
  const words = new Set(hit.matches.filter((match) => match.marked).map((match) => match.document_word));
  const marks = [...words].slice(0, MAX_MARKED_WORDS).map((word) => ["mark", word]);
  const found = await call(`document?${new URLSearchParams([["docid", hit.docid], ["index", hit.index], ...marks])}`);
  return found.segments ?? [{ text: found.text, matched: false }];
}

// A matched word carries the query word that it stands for above it.
function segment(part, hit, queryLanguage) {
  if (!part.matched) return part.text;
  const worth = (match) => match.weight || match.similarity;
  const matches = hit.matches.filter((match) => match.marked && part.words.includes(match.document_word));
  const isWeak = matches.every((match) => worth(match) < STRONG);
  const shown = matches.filter((match) => isWeak || worth(match) >= STRONG);
  const meaning = [...new Set(shown.map((match) => match.query_word))].slice(0, 3).join(", ");
  const gloss = element("rt", { lang: queryLanguage, dir: "auto", textContent: isWeak ? `${meaning}?` : meaning });
  return element("ruby", { className: isWeak ? "weak" : "" }, element("mark", { textContent: part.text }), gloss);
}

function reasons(hit, queryLanguage) {
  const byWord = new Map();
  for (const match of hit.matches) byWord.set(match.query_word, [...(byWord.get(match.query_word) ?? []), match]);
  const rows = [...byWord].flatMap(([word, matches]) => [
    element("dt", {}, foreign(word, queryLanguage)),
    element("dd", {}, ...matches.flatMap((match, place) => [place > 0 && ", ", ...described(match, hit.language)])),
  ]);
  const parts = Object.entries(hit.parts).map(([name, value]) => `${name} ${value.toFixed(3)}`);
  return element(
    "details",
    {},
    element("summary", {}, "Why this result"),
    element("dl", {}, ...rows),
    element("p", { className: "quiet" }, `Score: ${parts.join(" + ")}`),
  );
}

function described(match, language) {
  if (match.document_word === null) return ["no match"];
  const word = foreign(match.document_word, language);
  if (match.weight) return [word, ` (${match.weight.toFixed(2)})`];
  return ["no translation; closest is ", word, ` (similarity ${match.similarity.toFixed(2)})`];
}
