// Building the page. A string given as a child becomes a text node, so nothing is ever parsed as markup.

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// Text whose language and direction may differ from those around it.
export function foreign(text, lang) {
  return element("bdi", { lang, dir: "auto", textContent: text });
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

const names = new Intl.DisplayNames(["en"], { type: "language" });

export function languageName(code) {
  return names.of(code);
}
