"""Word and PowerPoint files (Office Open XML)."""

from clesearch.documents.files.archive import Archive, Element, marked_up_text, part_name, stated
from clesearch.documents.files.outcome import Extract, paged

_GAPS = {"p": "\n", "br": "\n", "cr": "\n", "tab": " "}
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "fld"}  # the last holds a slide's number or date
_PLACEHOLDER_TITLES = {"Word Document", "PowerPoint Presentation"}


def read_docx(data: bytes, encoding: str) -> Extract:
    archive = Archive(data)
    main = _main_part(archive, "word/document.xml")
    body = archive.xml(main)
    texts = [_text(body)]
    for kind in ("footnotes", "endnotes"):
        texts += [_text(archive.xml(name)) for name in _related(archive, main, kind).values()]
    headings = body.xpath(
        "(//*[local-name()='pStyle'][@*='Title' or @*='Titel' or @*='Heading1'])[1]/../..",
    )
    properties = archive.optional_xml("docProps/core.xml")
    title = _title(properties, headings)
    return Extract("\n".join(filter(None, texts)), title, stated(properties, "modified", "created"))


def read_pptx(data: bytes, encoding: str) -> Extract:
    """A slide with its notes is a page."""
    archive = Archive(data)
    main = _main_part(archive, "ppt/presentation.xml")
    names = _related(archive, main, "slide")
    texts = []
    headings: list[Element] = []
    for key in archive.xml(main).xpath("*/*[local-name()='sldId']/@*[local-name()='id' and namespace-uri()]"):
        slide = archive.xml(names[key])
        notes = [archive.xml(name) for name in _related(archive, names[key], "notesSlide").values()]
        texts.append("\n".join(filter(None, map(_text, [slide, *notes]))))
        headings = headings or slide.xpath("//*[local-name()='ph'][@type='title' or @type='ctrTitle']/../../..")
    properties = archive.optional_xml("docProps/core.xml")
    return paged(texts, _title(properties, headings), stated(properties, "modified", "created"))


def _text(element: Element) -> str:
    for hyphen in element.findall(".//{*}noBreakHyphen"):
        hyphen.tag, hyphen.text = "t", "-"
    return marked_up_text(element, _GAPS, _UNSEEN, only="t")


def _title(properties: Element, headings: list[Element]) -> str:
    title = stated(properties, "title")
    if title and title not in _PLACEHOLDER_TITLES:
        return title
    return _text(headings[0]) if headings else ""


def _main_part(archive: Archive, usual_name: str) -> str:
    return next(iter(_related(archive, "", "officeDocument").values()), usual_name)


def _related(archive: Archive, origin: str, kind: str) -> dict[str, str]:
    """The names of the parts of one kind that a part refers to, by their keys."""
    folder, slash, name = origin.rpartition("/")
    names = {}
    for link in archive.optional_xml(f"{folder}{slash}_rels/{name}.rels"):
        if link.get("Type", "").endswith(f"/{kind}") and link.get("TargetMode") != "External":
            names[link.get("Id")] = part_name(link.get("Target"), origin)
    return names
