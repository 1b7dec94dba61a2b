// Running searches: from the form and the URL to the parts that show the results.

import { post } from "./api.js";
import { byId, foreign, linkButton } from "./elements.js";
import { showFilters } from "./filters.js";
import { loadOffer, refreshCollections } from "./offer.js";
import { addHits, clearHits, summary } from "./results.js";
import { PAGE, address, readState, searchRequest } from "./state.js";
import { showTranslations } from "./translations.js";

const SLOW_MS = 2000;
const SLOW = "Still searching. The first search in a language or with a model prepares the index, which can take minutes.";

let offer, state, running;
let nextOffset = 0;

// Resolves to whether the page can search.
async function start() {
  try {
    offer = await loadOffer();
  } catch (error) {
    say(`The page could not start: ${error.message}. Search to try again.`, true);
    return false;
  }
  const typed = byId("q").value;
  window.onpopstate = restore;
  restore();
  if (typed) byId("q").value = typed;
  return true;
}

function restore() {
  state = readState(offer);
  for (const name of ["q", "language", "model"]) byId(name).value = state[name];
  if (state.model !== offer.default_model) byId("options").open = true;
  search();
}

function submit() {
  const [q, language, model] = ["q", "language", "model"].map((name) => byId(name).value);
  const edits = language === state.language ? state.edits : new Map();
  go({ q, language, model, k: PAGE, edits, correct: state.correct || q !== state.q });
}

function go(changes) {
  Object.assign(state, changes);
  if (address(state) !== location.search) history.pushState(null, "", address(state));
  search();
}

function say(message, isError = false) {
  Object.assign(byId("status"), { textContent: message, className: isError ? "error" : "quiet" });
}

async function search() {
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("q").lang = state.language;
  byId("operators").hidden = !offer.models_with_translations.includes(state.model);
  byId("more").hidden = true;
  document.title = state.q ? `${state.q} – clesearch` : "clesearch";
  if (!state.q.trim()) {
    show(null);
    return say("Write a query in your own language. It is translated for you.");
  }
  byId("results").ariaBusy = "true";
  say("Searching…");
  const timer = setTimeout(() => signal.aborted || say(SLOW), SLOW_MS);
  const request = searchRequest(state, offer);
  try {
    const results = await post("search", request, signal);
    if (signal.aborted) return;
    show(results);
    refreshCollections();
  } catch (error) {
    if (signal.aborted) return;
    show(null);
    say(`The search failed: ${error.message}`, true);
    const withoutEdits = linkButton("Search without my edits", () => go({ edits: new Map() }));
    if (Object.keys(request.edits).length) byId("status").append(" ", withoutEdits);
  } finally {
    clearTimeout(timer);
  }
}

function show(results) {
  const focused = document.activeElement?.id;
  clearHits();
  nextOffset = 0;
  if (results) addPage(results);
  showCorrections(results);
  showFilters(results?.facets ?? {}, state.filters, changeFilter);
  showTranslations(results?.words ?? [], state.language, state.edits, () => go({}));
  byId("reading-hint").hidden = !byId("found").querySelector(".gloss");
  byId("skip").hidden = !results?.hits.length;
  byId("more-problem").textContent = "";
  byId("results").ariaBusy = "false";
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function addPage(results) {
  const items = addHits(results, offer.translates_from);
  nextOffset += results.hits.length;
  byId("more").hidden = !results.has_more || nextOffset >= offer.max_k;
  say(summary(results, state.filters.length > 0));
  return items;
}

async function showMore() {
  running.abort();
  const { signal } = (running = new AbortController());
  byId("more-problem").textContent = "";
  try {
    const results = await post("search", { ...searchRequest(state, offer), k: PAGE, offset: nextOffset }, signal);
    if (signal.aborted) return;
    addPage(results)[0]?.querySelector("a, button").focus();
    state.k = Math.min(nextOffset, offer.max_k);
    history.replaceState(null, "", address(state));
  } catch (error) {
    if (!signal.aborted) byId("more-problem").textContent = `More results could not be loaded: ${error.message}`;
  }
}

function changeFilter(filter, applies) {
  const others = state.filters.filter((other) => other !== filter);
  go({ filters: applies ? [...others, filter] : others, k: PAGE });
}

function showCorrections(results) {
  const line = byId("corrections");
  const toggle = (label) => linkButton(label, () => go({ correct: !state.correct, k: PAGE }), { id: "correct" });
  line.replaceChildren();
  for (const [typed, meant] of Object.entries(results?.corrections ?? {})) {
    line.append("Searching for ", foreign(meant), " in place of ", foreign(typed), ". ");
  }
  if (line.hasChildNodes()) line.append(toggle("Search as typed"));
  else if (results && !state.correct) line.append("Searching as typed. ", toggle("Correct the spelling"));
  line.hidden = !line.hasChildNodes();
}

// On a phone the panels would push every result off the screen.
for (const panel of ["filters", "translations"]) byId(panel).open = matchMedia("(min-width: 56rem)").matches;
byId("more").onclick = showMore;
byId("skip").onclick = () => byId("found").querySelector("a, button").focus();

let started = start();
// A choice alone starts no search: arrow keys would prepare the index for every language that they pass.
byId("search").onsubmit = async (event) => {
  event.preventDefault();
  started = started.then((hasStarted) => hasStarted || start());
  if (await started) submit();
};
