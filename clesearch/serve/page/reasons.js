// Why a hit was found.

import { element, foreign } from "./elements.js";
import { meaningOf } from "./glosses.js";

export function reasons(hit, pair) {
  const details = element("details", {}, element("summary", {}, "Why this result"));
  details.addEventListener("toggle", () => details.append(matchList(hit, pair), figures(hit)), { once: true });
  return details;
}

function matchList(hit, pair) {
  const rows = [...Map.groupBy(hit.matches, (match) => match.query_word)].flatMap(([word, matches]) => [
    element("dt", {}, foreign(word, pair.to)),
    element("dd", {}, ...matches.flatMap((match, place) => [place > 0 && ", ", ...described(match, pair)])),
  ]);
  return element("dl", {}, ...rows);
}

function described(match, pair) {
  if (match.document_word === null) return ["no match"];
  const word = [foreign(match.document_word, pair.from), " ", meaningOf(match.document_word, pair)];
  if (match.weight) return [...word, ` (${match.weight.toFixed(2)})`];
  return ["no translation; closest is ", ...word, ` (similarity ${match.similarity.toFixed(2)})`];
}

function figures({ rank, score, parts, confidence }) {
  const terms = Object.entries(parts).map(([name, value]) => `${name} ${value.toFixed(3)}`);
  const text = `Rank ${rank}. Score ${score.toFixed(3)} = ${terms.join(" + ")}.`;
  return element("p", { className: "quiet" }, text, confidence !== null && ` Confidence ${confidence.toFixed(2)}.`);
}
