// A stretch of a document, with its gloss and its translation.

import { post } from "./api.js";
import { element, foreign } from "./elements.js";
import { glossLine } from "./glosses.js";
import { labelMarks, markedText } from "./marks.js";

export function passage(segments, hit) {
  return element("div", { className: "passage" }, markedText("p", segments, hit));
}

export function addGloss(node, pair) {
  const text = node.querySelector(".text");
  text.after(glossLine(text.textContent, pair) ?? "");
  labelMarks(text, pair);
}

export async function addTranslation(node, pair) {
  const text = node.querySelector(".text").textContent;
  const answer = element("span", { ariaLive: "polite" }, "Translating… The first time, this loads a model.");
  node.querySelector(".translation")?.remove();
  node.append(element("p", { className: "translation" }, element("span", { className: "tag" }, "Machine translation"), " ", answer));
  try {
    const translated = await post("translate", { text, source: pair.from, language: pair.to });
    answer.replaceChildren(foreign(translated.text, pair.to));
  } catch (error) {
    answer.replaceChildren(element("span", { className: "error" }, `failed: ${error.message}`));
  }
}
