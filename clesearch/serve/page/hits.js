// One hit: its title and facts, and its excerpt or whole document.

import { element, foreign, languageName, linkButton, separated } from "./elements.js";
import { glossLine, isForeign } from "./glosses.js";
import { closeLookup, lookUpByKeys, lookUpByPointer } from "./lookup.js";
import { markedText } from "./marks.js";
import { addGloss, addTranslation, passage } from "./passage.js";
import { openReader, passageInView, wholeText } from "./reader.js";
import { reasons } from "./reasons.js";
import { cut, plain } from "./segments.js";

export function hitItem(hit, queryLanguage, translatesFrom) {
  const pair = { from: hit.language, to: queryLanguage };
  const { title, body } = titleAndBody(hit);
  const excerpt = excerptOf(body, hit, pair);
  const place = element("div", {}, excerpt);
  const problem = element("p", { className: "error", role: "alert" });
  const toggle = linkButton("Whole document", toggleReader, { ariaExpanded: "false" });
  let reader = null;
  let isLoading = false;

  async function toggleReader() {
    if (isLoading) return;
    problem.textContent = "";
    if (reader) close();
    else await open();
    excerpt.hidden = Boolean(reader);
    toggle.ariaExpanded = String(Boolean(reader));
    toggle.textContent = reader ? "Excerpt only" : "Whole document";
    (reader ?? toggle).focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
  }

  async function open() {
    isLoading = true;
    toggle.textContent = "Loading…";
    try {
      reader = openReader(place, await wholeText(hit), hit, pair);
    } catch (error) {
      problem.textContent = `The document could not be loaded: ${error.message}`;
    }
    isLoading = false;
  }

  function close() {
    closeLookup();
    reader.remove();
    reader = null;
  }

  place.onkeydown = (event) => {
    if (event.key === "Escape" && reader) toggleReader();
  };
  const translate = linkButton("Translate", () => addTranslation(reader ? passageInView(reader) : excerpt, pair));
  const canTranslate = isForeign(pair) && translatesFrom.includes(hit.language);
  const isCut = hit.snippet.cut_before || hit.snippet.cut_after;
  const item = element(
    "li",
    { className: "hit" },
    heading(title, hit, pair, toggleReader),
    glossLine(hit.title, pair),
    facts(hit),
    place,
    problem,
    element("div", { className: "actions" }, (isCut || webAddress(hit)) && toggle, canTranslate && translate, reasons(hit, pair)),
  );
  return item;
}

// A document's text starts with its title, which is shown once.
function titleAndBody({ title, snippet }) {
  if (!title || snippet.cut_before || !plain(snippet.segments).startsWith(`${title}\n`)) {
    return { title: [{ text: title, matched: false }], body: snippet.segments };
  }
  const [marked, , body] = cut(snippet.segments, [title.length, title.length + 1]);
  return { title: marked, body };
}

function excerptOf(segments, hit, pair) {
  const excerpt = passage(segments, hit);
  excerpt.classList.toggle("cut-before", hit.snippet.cut_before);
  excerpt.classList.toggle("cut-after", hit.snippet.cut_after);
  addGloss(excerpt, pair);
  lookUpByPointer(excerpt, pair);
  lookUpByKeys(excerpt, pair);
  return excerpt;
}

function heading(title, hit, pair, openText) {
  const name = hit.title ? markedText("bdi", title, hit) : element("bdi", { className: "docid" }, hit.docid);
  const href = webAddress(hit);
  const node = element("h3", {}, href ? element("a", { href, rel: "noreferrer" }, name) : linkButton(name, openText));
  lookUpByPointer(node, pair);
  return node;
}

function webAddress({ fields: { url } }) {
  return typeof url === "string" && /^https?:\/\//i.test(url) && URL.canParse(url) ? url : null;
}

function facts(hit) {
  const { path, date } = hit.fields;
  const shown = (value) => ["string", "number"].includes(typeof value) && value !== "" && foreign(value);
  const source = shown(path) || (hit.title && foreign(hit.docid));
  const known = [source, shown(date), hit.page && `page ${hit.page}`, languageName(hit.language)];
  return element("p", { className: "facts quiet" }, ...separated(known, " · "));
}
