// The search form, and its state, which lives in the URL.

import { call, post } from "./api.js";
import { counted, element, languageName } from "./elements.js";
import { hitItem } from "./hits.js";
import { wordPanel } from "./translations.js";

const PAGE = 10;
const SLOW_MS = 2000;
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

const byId = (id) => document.getElementById(id);
const unfolded = new Set();
let offer, state, running;

// Maps, since a query word may be "constructor".
function readEdits(text) {
  try {
    return new Map(Object.entries(JSON.parse(text)).map(([word, edits]) => [word, new Map(Object.entries(edits))]));
  } catch {
    return new Map();
  }
}

function plainEdits() {
  const edited = [...state.edits].filter(([, edits]) => edits.size);
  return Object.fromEntries(edited.map(([word, edits]) => [word, Object.fromEntries(edits)]));
}

function address() {
  const parameters = new URLSearchParams({ q: state.q, language: state.language, model: state.model });
  const edits = JSON.stringify(plainEdits());
  if (state.k !== PAGE) parameters.set("k", state.k);
  if (edits !== "{}") parameters.set("edits", edits);
  return `?${parameters}`;
}

function restore() {
  const parameters = new URLSearchParams(location.search);
  const chosen = (name, among, otherwise) => (among.includes(parameters.get(name)) ? parameters.get(name) : otherwise);
  state = {
    q: parameters.get("q") ?? "",
    language: chosen("language", offer.languages, offer.default_language),
    model: chosen("model", offer.models, offer.default_model),
    k: Math.min(Math.max(parseInt(parameters.get("k")) || PAGE, 1), offer.max_k),
    edits: readEdits(parameters.get("edits")),
  };
  for (const name of ["q", "language", "model"]) byId(name).value = state[name];
  return search();
}

function go(changes) {
  Object.assign(state, changes);
  if (address() !== location.search) history.pushState(null, "", address());
  return search();
}

function say(message, isError = false) {
  Object.assign(byId("status"), { textContent: message, className: isError ? "error" : "quiet" });
}

async function search() {
  running?.abort();
  const { signal } = (running = new AbortController());
  const { q, language, model, k } = state;
  byId("q").lang = language;
  document.title = q ? `${q} – clesearch` : "clesearch";
  if (!q.trim()) {
    show(null);
    return say("Write a query in your own language. It is translated for you.");
  }
  byId("results").ariaBusy = "true";
  say("Searching…");
  const slow = "Still searching. The first search in a language or with a model prepares the index, which can take minutes.";
  const timer = setTimeout(() => signal.aborted || say(slow), SLOW_MS);
  const edits = offer.models_with_translations.includes(model) ? plainEdits() : {};
  try {
    const results = await post("search", { q, language, model, k, edits }, signal);
    if (signal.aborted) return;
    forgetEditsOfOtherWords(results.words);
    show(results);
    say(summary(results));
  } catch (error) {
    if (signal.aborted) return;
    show(null);
    say(`The search failed: ${error.message}`, true);
    if (Object.keys(edits).length) {
      const onclick = () => go({ edits: new Map() });
      byId("status").append(" ", element("button", { type: "button", onclick }, "Search without my edits"));
    }
  } finally {
    clearTimeout(timer);
  }
}

// They would come back unnoticed in a later query.
function forgetEditsOfOtherWords(words) {
  if (!words) return;
  state.edits = new Map([...state.edits].filter(([edited]) => words.some(({ word }) => word === edited)));
  history.replaceState(null, "", address());
}

function summary({ hits, words }) {
  if (!hits.length) return `No results. Try other words${words?.length ? ", or add a translation" : ""}.`;
  const count = hits.length === state.k ? `The best ${counted(hits.length, "result")}` : counted(hits.length, "result");
  return `${count}. Above a marked word is the query word that it stands for; “?” means a weak match.`;
}

function showCorrections(corrections) {
  const line = byId("corrections");
  line.replaceChildren();
  for (const [typed, meant] of Object.entries(corrections)) {
    line.append("Searching for ", element("bdi", {}, meant), " in place of ", element("bdi", {}, typed), ". ");
  }
  line.hidden = !line.hasChildNodes();
}

function show(results) {
  const focused = document.activeElement?.id;
  const { hits = [], words, language, corrections = {} } = results ?? {};
  showCorrections(corrections);
  const panels = (words ?? []).map((entry) => {
    const edits = () => state.edits.get(entry.word) ?? new Map();
    const change = (alter) => {
      state.edits.set(entry.word, edits());
      alter(edits());
      go({});
    };
    return wordPanel(entry, language, edits(), change, unfolded);
  });
  byId("words").replaceChildren(...panels);
  byId("translations").hidden = !panels.length;
  byId("hits").replaceChildren(...hits.map((hit) => hitItem(hit, language)));
  byId("more").hidden = hits.length < state.k || state.k >= offer.max_k;
  byId("results").ariaBusy = "false";
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function submit() {
  const language = byId("language").value;
  const edits = language === state.language ? state.edits : new Map();
  go({ q: byId("q").value, language, model: byId("model").value, k: PAGE, edits });
}

async function showMore() {
  const shown = state.k;
  await go({ k: Math.min(shown + PAGE, offer.max_k) });
  byId("hits").children[shown]?.querySelector("button, summary").focus();
}

function setUp(offered) {
  offer = offered;
  const languages = offer.languages.map((code) => new Option(languageName(code), code));
  byId("language").append(...languages.sort((a, b) => a.text.localeCompare(b.text)));
  byId("model").append(...offer.models.map((name) => new Option(MODELS[name] ? `${name}: ${MODELS[name]}` : name, name)));
  byId("q").maxLength = offer.max_query_length;
  byId("collections").textContent = offer.indexes
    .map(({ name, language, documents }) => `${name}: ${counted(documents, "document")} in ${languageName(language)}`)
    .join(" · ");
  // On a phone the translations would push every result off the screen.
  byId("translations").open = matchMedia("(min-width: 56rem)").matches;
  byId("more").onclick = showMore;
  window.onpopstate = restore;
  const typed = byId("q").value;
  restore();
  if (typed) byId("q").value = typed;
}

const ready = call("info").then(setUp, (error) => say(`The page could not start: ${error.message}`, true));
// A choice alone starts no search: arrow keys would prepare the index for every language that they pass.
byId("search").onsubmit = async (event) => {
  event.preventDefault();
  await ready;
  if (offer) submit();
};
