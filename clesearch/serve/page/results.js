// The list of hits, with the weak ones below a line.

import { byId, counted } from "./elements.js";
import { hitItem } from "./hits.js";
import { closeLookup } from "./lookup.js";

const LIKELY = 0.5;
const HOPELESS = 0.03; // a right hit for one word can have 0.1

const shown = new Map();
const isBelow = (hit, bound) => hit.confidence !== null && hit.confidence < bound;

export function clearHits() {
  closeLookup();
  shown.clear();
  byId("likely").replaceChildren();
  byId("weak").replaceChildren();
  byId("weak-line").hidden = true;
}

// Returns the new items. After an update, a later page may repeat a hit.
export function addHits({ hits, language }, translatesFrom) {
  const items = [];
  for (const hit of hits) {
    const key = `${hit.index} ${hit.docid}`;
    if (shown.has(key)) continue;
    shown.set(key, hit);
    items.push(hitItem(hit, language, translatesFrom));
    byId(isBelow(hit, LIKELY) ? "weak" : "likely").append(items.at(-1));
  }
  byId("weak-line").hidden = !byId("weak").hasChildNodes();
  return items;
}

export function summary({ has_more, words }, isFiltered) {
  const advice = `Try other words${isFiltered ? " or fewer filters" : ""}${words?.length ? ", or add a translation" : ""}.`;
  if ([...shown.values()].every((hit) => isBelow(hit, HOPELESS))) return `Nothing matches. ${advice}`;
  return `${has_more ? "The best " : ""}${counted(shown.size, "result")}.`;
}
