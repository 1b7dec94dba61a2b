"""Web pages, parsed as a browser parses them, by Lexbor."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from clesearch.documents.files.outcome import Extract
from clesearch.documents.files.plain import decoded, tidy_lines

_UNSEEN = "script, style, template, noscript, iframe, svg, select, rt, rp, [hidden]:not([hidden=until-found])"
_MAIN = "main, [role=main]"
_NAVIGATION = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], "
    ":is(header, footer, aside):not(:is(article, section, main, [role=main]) *, :has(h1)), "
    # What pages without those elements, and DocBook, Sphinx and Texinfo, call their navigation.
    "#nav, #navbar, #navigation, #menu, #sidebar, #footer, #toc, .nav, .navbar, .navigation, .breadcrumb, "
    ".breadcrumbs, .navheader, .navfooter, .toc, .headerlink, .sphinxsidebar, .nav-panel, .skip-link, "
    ".list-of-tables, .list-of-figures, .list-of-examples"
)
_BLOCKS = frozenset(
    "address article aside blockquote br caption dd details div dl dt fieldset figcaption figure footer form "  # noqa: SIM905
    "h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table tr ul".split()
)
_CELLS = frozenset({"td", "th", "button", "label", "img"})
_DATES = 'meta[property="article:published_time"], meta[name="date" i], meta[name="dcterms.date" i]'
_DECLARATION = re.compile(rb"(?i)\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)|<meta[^>]+charset\s*=")
_XML_DECLARATION = re.compile(rb"""<\?xml[^>]+encoding=["']([\w-]+)""")
# XHTML may close these at once, where HTML would take the rest of the page for their content.
_SELF_CLOSED = re.compile(rb"<(?:script|title|style|textarea|iframe)\b[^<>]*/>")


def read_html(data: bytes, encoding: str) -> Extract:
    page = parsed(data, encoding)
    title = _text_of(page.css_first("head > title"))
    date = _attribute(page.css_first(_DATES), "content")
    url = _attribute(page.css_first("link[rel=canonical]"), "href")
    if not url.startswith(("http://", "https://")):
        url = ""
    drop_navigation(page)
    return Extract(visible_text(page), title or first_heading(page), date, url)


def parsed(data: bytes, encoding: str) -> LexborHTMLParser:
    """`encoding` is for a page that declares none."""
    data = _SELF_CLOSED.sub(b"", data)
    if declared := _XML_DECLARATION.match(data):
        return LexborHTMLParser(decoded(data, declared[1].decode()))
    if _DECLARATION.search(data, 0, 1024):
        return LexborHTMLParser(data, encoding=True)
    return LexborHTMLParser(decoded(data, encoding))


def drop_navigation(page: LexborHTMLParser) -> None:
    for node in reversed(page.css(_NAVIGATION)):
        # A class such as `toc` may also style the whole page.
        if node.tag not in ("html", "body") and node.css_first(_MAIN) is None:
            node.decompose(recursive=False)


def first_heading(page: LexborHTMLParser) -> str:
    return _text_of(page.css_first("h1"))


def visible_text(page: LexborHTMLParser) -> str:
    """A line for each block."""
    for unseen in reversed(page.css(_UNSEEN)):
        unseen.decompose(recursive=False)
    pieces: list[str] = []
    ahead: list[LexborNode | str] = [page.body] if page.body else []
    while ahead:
        node = ahead.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.is_text_node:
            pieces.append((node.text_content or "").replace("\n", " "))
        elif node.tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            pieces.append(f"\n{node.text()}\n")
        elif node.is_element_node:
            if node.tag in _BLOCKS or node.tag in _CELLS:
                gap = "\n" if node.tag in _BLOCKS else " "
                pieces.append(gap)
                ahead.append(gap)
            ahead.extend(reversed(list(node.iter(include_text=True))))
    return tidy_lines("".join(pieces))


def _text_of(node: LexborNode | None) -> str:
    return node.text().strip() if node else ""


def _attribute(node: LexborNode | None, name: str) -> str:
    return (node.attributes.get(name) or "").strip() if node else ""
