"""EPUB books: the chapters in reading order."""

from clesearch.documents.files.archive import Archive, part_name, stated
from clesearch.documents.files.outcome import Cause, Extract, SkipError
from clesearch.documents.files.web import drop_navigation, parsed, visible_text


def read_epub(data: bytes, encoding: str) -> Extract:
    archive = Archive(data)
    package_name = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = archive.xml(package_name)
    references = {item.get("id"): item.get("href") for item in package.iterfind(".//{*}item")}
    # Many open books encrypt their fonts, so only an encrypted chapter counts.
    ciphers = archive.optional_xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    encrypted = {part_name(cipher.get("URI"), "") for cipher in ciphers}
    chapters = []
    for entry in package.iterfind(".//{*}itemref"):
        name = part_name(references[entry.get("idref")], package_name)
        if name in encrypted:
            raise SkipError(Cause.ENCRYPTED)
        page = parsed(archive.read(name), "utf-8")
        drop_navigation(page)
        chapters.append(visible_text(page))
    return Extract("\n".join(filter(None, chapters)), stated(package, "title"), stated(package, "date"))
