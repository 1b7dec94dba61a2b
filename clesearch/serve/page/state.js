// What is searched for, which lives in the URL.

export const PAGE = 10;

export function readState(offer) {
  const parameters = new URLSearchParams(location.search);
  const chosen = (name, among, otherwise) => (among.includes(parameters.get(name)) ? parameters.get(name) : otherwise);
  return {
    q: parameters.get("q") ?? "",
    language: chosen("language", offer.languages, offer.default_language),
    model: chosen("model", offer.models, offer.default_model),
    k: Math.min(Math.max(parseInt(parameters.get("k")) || PAGE, 1), offer.max_k),
    filters: parameters.getAll("filter"),
    correct: parameters.get("correct") !== "false",
    edits: readEdits(parameters.get("edits")),
  };
}

export function address({ q, language, model, k, filters, correct, edits }) {
  const parameters = new URLSearchParams({ q, language, model });
  const edited = JSON.stringify(plainEdits(edits));
  if (k !== PAGE) parameters.set("k", k);
  for (const filter of filters) parameters.append("filter", filter);
  if (!correct) parameters.set("correct", false);
  if (edited !== "{}") parameters.set("edits", edited);
  return `?${parameters}`;
}

export function searchRequest({ q, language, model, k, filters, correct, edits }, offer) {
  const takesEdits = offer.models_with_translations.includes(model);
  return { q, language, model, k, filter: filters, correct, edits: takesEdits ? plainEdits(edits) : {} };
}

// Maps, since a query word may be "constructor".
function readEdits(text) {
  try {
    return new Map(Object.entries(JSON.parse(text)).map(([word, edits]) => [word, new Map(Object.entries(edits))]));
  } catch {
    return new Map();
  }
}

function plainEdits(edits) {
  const edited = [...edits].filter(([, weights]) => weights.size);
  return Object.fromEntries(edited.map(([word, weights]) => [word, Object.fromEntries(weights)]));
}
