// The fields with few values, as boxes to tick.

import { byId, element, foreign, languageName } from "./elements.js";

const FIRST = ["language", "type"];

// `change` takes a filter, and whether it is to apply.
export function showFilters(facets, chosen, change) {
  const unlisted = new Set(chosen);
  const choice = (filter, label, count) => {
    unlisted.delete(filter);
    const box = element("input", { id: encodeURIComponent(`filter ${filter}`), type: "checkbox", checked: chosen.includes(filter) });
    box.onchange = () => change(filter, box.checked);
    const figure = count && element("span", { className: "quiet" }, count.toLocaleString("en"));
    return element("li", {}, element("label", {}, box, foreign(label), figure));
  };

  const groups = [];
  for (const field of new Set([...FIRST, ...Object.keys(facets)])) {
    const values = Object.entries(facets[field] ?? {});
    const isChosen = values.some(([value]) => chosen.includes(equals(field, value)));
    if (!isChosen && !dividesCollection(field, values)) continue;
    const label = (value) => (field === "language" ? languageName(value) : value);
    groups.push(group(field, values.map(([value, count]) => choice(equals(field, value), label(value), count))));
  }
  // Such as a range from the URL, or a value that the other filters leave no document with.
  if (unlisted.size) groups.push(group("other", [...unlisted].map((filter) => choice(filter, filter))));
  byId("facets").replaceChildren(...groups);
  byId("filter-count").textContent = chosen.length ? `${chosen.length} on` : "";
  byId("filters").hidden = !groups.length;
}

// `==` is an operator too, and would take a value's first sign.
function equals(field, value) {
  return `${field}${value.startsWith("=") ? "==" : "="}${value}`;
}

// In a small collection even paths are few, but each names one document.
function dividesCollection(field, values) {
  return values.length > 1 && (FIRST.includes(field) || values.some(([, count]) => count > 1));
}

function group(field, choices) {
  return element("fieldset", {}, element("legend", {}, foreign(field)), element("ul", { className: "choices" }, ...choices));
}
