// What the server offers: its collections, languages and models.

import { call } from "./api.js";
import { byId, counted, languageName } from "./elements.js";

const MODELS = {
  hybrid: "words and meaning",
  psq: "weighted translations",
  ensemble: "tbt-qt and agg-idf",
  "agg-idf": "weighted vectors",
  "agg-add": "summed vectors",
  "tbt-qt": "one translation a word",
  "mt-ir": "machine translation",
  "lm-un": "no translation",
};
const LISTED_LANGUAGES = 3;

export async function loadOffer() {
  const offer = await call("info");
  const languages = offer.languages.map((code) => new Option(languageName(code), code));
  byId("language").replaceChildren(...languages.sort((a, b) => a.text.localeCompare(b.text)));
  byId("model").replaceChildren(...offer.models.map((name) => new Option(MODELS[name] ? `${name}: ${MODELS[name]}` : name, name)));
  byId("q").maxLength = offer.max_query_length;
  showCollections(offer);
  return offer;
}

// An update changes the counts. If this fails, the next search tries again.
export function refreshCollections() {
  call("info").then(showCollections, () => {});
}

function showCollections({ indexes }) {
  const lines = indexes.map(({ name, languages, documents }) => {
    const names = Object.keys(languages).map(languageName);
    const written = names.length > LISTED_LANGUAGES ? counted(names.length, "language") : new Intl.ListFormat("en").format(names);
    return `${name}: ${counted(documents, "document")} in ${written}`;
  });
  byId("collections").textContent = lines.join(" · ");
}
