// Building the page. A string given as a child becomes a text node, so nothing is ever parsed as markup.

const RIGHT_TO_LEFT_SCRIPTS = ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm"];
const names = new Intl.DisplayNames(["en"], { type: "language" });

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export function linkButton(label, onclick, properties = {}) {
  return element("button", { type: "button", className: "link", onclick, ...properties }, label);
}

// The language sets the direction, since an Arabic text may start with a Latin word.
export function writtenIn(lang) {
  if (!lang) return { dir: "auto" };
  return { lang, dir: RIGHT_TO_LEFT_SCRIPTS.includes(new Intl.Locale(lang).maximize().script) ? "rtl" : "ltr" };
}

// Text whose language and direction may differ from those around it.
export function foreign(text, lang) {
  return element("bdi", { ...writtenIn(lang), textContent: text });
}

export function separated(items, separator) {
  return items.filter(Boolean).flatMap((item, place) => (place ? [separator, item] : [item]));
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function languageName(code) {
  return names.of(code);
}
