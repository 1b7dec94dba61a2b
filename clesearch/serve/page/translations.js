// A query word's translations, and the controls that edit them.

import { byId, element, foreign, languageName } from "./elements.js";
import { meaningOf } from "./glosses.js";

const UNFOLDED = 5;

// Both outlast a search, which draws the panel anew.
const unfolded = new Set();
const inputs = new Map();

// `edits` maps query words to their edits. It is changed in place, and then `search` is called.
export function showTranslations(words, queryLanguage, edits, search) {
  const editsOf = (word) => edits.get(word) ?? new Map();
  const panels = words.map((entry) => {
    const change = (alter) => {
      edits.set(entry.word, editsOf(entry.word));
      alter(editsOf(entry.word));
      search();
    };
    return wordPanel(entry, queryLanguage, editsOf(entry.word), change);
  });
  byId("words").replaceChildren(...panels);
  byId("edited").hidden = !words.some(({ word }) => editsOf(word).size);
  byId("translations").hidden = !panels.length;
}

// `edits` maps document words to weights. `change` takes a function that alters the latest such map.
function wordPanel({ word, translations, ignored_edits }, queryLanguage, edits, change) {
  // An id that is the same after the next search, so that the focus can stay.
  const id = (...parts) => encodeURIComponent(JSON.stringify([word, ...parts]));
  const languages = Object.keys(translations);

  const lists = languages.flatMap((language) => {
    const all = translations[language];
    const pair = { from: language, to: queryLanguage };
    const key = id("fold", language);
    const list = element("ul", { className: "choices" });
    const more = element("button", { id: key, type: "button", className: "link" });
    const isFolded = (translation, place) => place >= UNFOLDED && translation.edit === null;
    const folded = all.filter(isFolded).length;
    const draw = () => {
      const isOpen = unfolded.has(key);
      const shown = all.filter((translation, place) => isOpen || !isFolded(translation, place));
      list.replaceChildren(...shown.map((one) => choice(one, pair, id("tick", language, one.word), change)));
      Object.assign(more, { textContent: isOpen ? "Fewer" : `${folded} more`, ariaExpanded: String(isOpen) });
    };
    more.onclick = () => {
      if (!unfolded.delete(key)) unfolded.add(key);
      draw();
    };
    draw();
    return [
      languages.length > 1 && element("p", { className: "quiet" }, languageName(language)),
      all.length ? list : element("p", { className: "quiet" }, "No translation was found."),
      folded > 0 && more,
    ];
  });

  const input = inputs.get(word) ?? element("input", { id: id("add"), dir: "auto", maxLength: 255, autocomplete: "off", autocapitalize: "none" });
  inputs.set(word, input);
  Object.assign(input, { placeholder: "Your translation", ariaLabel: `Add a translation of ${word}` });
  if (languages.length === 1) input.lang = languages[0];
  const reset = element("button", { id: id("reset"), type: "button", ariaLabel: `Reset ${word}` }, "Reset");
  reset.onclick = () => {
    input.focus();
    change((latest) => latest.clear());
  };
  const add = element("button", { id: id("submit") }, "Add");
  const form = element("form", { className: "add" }, input, add, edits.size > 0 && reset);
  form.onsubmit = (event) => {
    event.preventDefault();
    const added = input.value.trim();
    input.value = "";
    // The later edit of a stem wins, so an earlier one of this spelling must not keep its place.
    if (added) change((latest) => (latest.delete(added), latest.set(added, 1)));
  };

  const ignored = ignored_edits.map((edit) =>
    element("p", { className: "note", role: "alert" }, "“", foreign(edit, input.lang), "” has no effect: the collection lacks it, or it is a stopword."),
  );
  return element("fieldset", {}, element("legend", {}, foreign(word, queryLanguage)), ...lists, form, ...ignored);
}

function choice({ word, weight, suggested, edit }, pair, id, change) {
  const box = element("input", { id, type: "checkbox", checked: weight > 0 });
  box.onchange = () =>
    change((latest) => {
      const key = edit ?? word;
      const wasEdited = latest.delete(key);
      if (!box.checked) latest.set(key, 0);
      else if (!wasEdited || !suggested) latest.set(key, suggested || 1);
    });
  const figure = element("span", { className: "quiet" }, weight > 0 ? weight.toFixed(2) : "off");
  return element("li", {}, element("label", {}, box, foreign(word, pair.from), meaningOf(word, pair), figure));
}
