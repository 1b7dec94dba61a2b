// A query word's translations, and the controls that edit them.

import { element, foreign, languageName } from "./elements.js";

const UNFOLDED = 5;

// `edits` maps document words to weights. `change` takes a function that alters the latest such map.
export function wordPanel({ word, translations, ignored_edits }, queryLanguage, edits, change, unfolded) {
  // An id that is the same after the next search, so that the focus can stay.
  const id = (...parts) => encodeURIComponent(JSON.stringify([word, ...parts]));
  const languages = Object.keys(translations);

  const lists = languages.flatMap((language) => {
    const all = translations[language];
    const key = id("fold", language);
    const list = element("ul", { className: "choices" });
    const more = element("button", { id: key, type: "button", className: "link" });
    const isFolded = (translation, place) => place >= UNFOLDED && translation.edit === null;
    const folded = all.filter(isFolded).length;
    const draw = () => {
      const isOpen = unfolded.has(key);
      const shown = all.filter((translation, place) => isOpen || !isFolded(translation, place));
      list.replaceChildren(...shown.map((one) => choice(one, language, id("tick", language, one.word), change)));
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

  const input = element("input", { id: id("add"), dir: "auto", maxLength: 255, autocomplete: "off", autocapitalize: "none" });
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
    // The later edit of a stem wins, so an earlier one of this spelling must not keep its place.
    if (added) change((latest) => (latest.delete(added), latest.set(added, 1)));
  };

  const ignored = ignored_edits.map((edit) =>
    element("p", { className: "note", role: "alert" }, "“", foreign(edit, input.lang), "” has no effect: the collection lacks it, or it is a stopword."),
  );
  return element("fieldset", {}, element("legend", {}, foreign(word, queryLanguage)), ...lists, form, ...ignored);
}

function choice({ word, weight, suggested, edit }, language, id, change) {
  const box = element("input", { id, type: "checkbox", checked: weight > 0 });
  box.onchange = () =>
    change((latest) => {
      const key = edit ?? word;
      const wasEdited = latest.delete(key);
      if (!box.checked) latest.set(key, 0);
      else if (!wasEdited || !suggested) latest.set(key, suggested || 1);
    });
  const figure = element("span", { className: "quiet" }, weight > 0 ? weight.toFixed(2) : "off");
  return element("li", {}, element("label", {}, box, foreign(word, language), figure));
}
