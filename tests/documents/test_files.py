import bz2
import gzip
import lzma
import os
import subprocess
import sys
from datetime import datetime
from email.message import EmailMessage

import pytest
from sample_files import LINKS, WORD, docx, links, pdf, zipped

from clesearch.documents.files import Skipped, file_id, limits, read_files, worker
from clesearch.documents.files.pdf import joined_words
from clesearch.documents.files.reading import Job, read_file
from clesearch.documents.folder import files_below


@pytest.fixture
def read(tmp_path):
    def read(name, data, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        os.utime(path, (0, datetime(2020, 5, 17, 12).timestamp()))
        return read_file(Job(path, tmp_path, encoding))

    return read


def shown(document):
    return document.title, document.fields["date"], document.text


@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)]
)
def test_a_text_file_is_one_document(read, suffix, pack):
    document = read(f"Bericht Mai.TXT{suffix}", pack("\ufeffGrüße\r\n\r\naus Köln\r\n".encode()))
    assert (document.id, document.title) == (f"Bericht%20Mai.TXT{suffix}", "Bericht Mai")
    assert document.text == "Grüße\n\naus Köln"
    assert document.fields == {"path": f"Bericht Mai.TXT{suffix}", "type": "txt", "date": "2020-05-17"}


def test_a_page_loses_navigation_and_scripts(read):
    page = """<title>Hard
        disks</title><link rel=canonical href="https://example.org/a"><meta name=Date content=2019-01-02>
        <body class=toc><header>Site</header><nav class=nav id=nav><div class=toc>Home</div></nav>
        <script>run()</script><style>p {}</style><!-- note --><p hidden>unseen</p>
        <main><article><header>By Ada</header><p>Fest<b>platte</b>
        &amp; more<p>next<br>line<table><tr><td>a<td>b</table><pre>x\ny</pre></article></main><footer>Legal</footer>"""
    document = read("a.html", page)
    assert shown(document) == ("Hard disks", "2019-01-02", "By Ada\nFestplatte & more\nnext\nline\na b\nx\ny")
    assert document.fields["url"] == "https://example.org/a"


@pytest.mark.parametrize(
    ("start", "actual", "given"),
    [
        ("", "utf-8", "utf-8"),
        ("", "koi8-r", "koi8-r"),
        ("", "utf-16", "utf-8"),
        ("<meta charset=windows-1251>", "cp1251", "utf-8"),
        ('<?xml version="1.0" encoding="koi8-r"?><script src="a.js"/>', "koi8-r", "utf-8"),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_states(read, start, actual, given):
    assert read("a.html", f"{start}<p>Привет".encode(actual), given).text == "Привет"


def test_deep_nesting_loses_no_text(read):
    assert read("a.html", "<div>" * 3000 + "deep").text == "deep"


def test_markdown_loses_its_markup(read):
    body = "# Disks\n\nA **hard** [disk](other.md).\n\n    code\n"
    assert shown(read("a.md", body)) == ("Disks", "2020-05-17", "Disks\nA hard disk.\ncode")
    with_settings = read("a.md", f"---\ntitle: 'A: b'\ndate: 2018-03-04\n---\n{body}")
    assert shown(with_settings) == ("A: b", "2018-03-04", "Disks\nA hard disk.\ncode")


@pytest.mark.parametrize(("kind", "body"), [("plain", "Schöne Grüße"), ("html", "<p>Schöne <i>Grüße</i>")])
def test_a_mail_is_its_subject_and_body(read, kind, body):
    mail = EmailMessage()
    mail["Subject"], mail["Date"] = "Köln", "Tue, 04 Mar 2014 10:00:00 +0100"
    mail.set_content(body, kind, charset="latin-1", cte="base64")
    mail.add_attachment("attached", filename="a.txt")
    assert shown(read("a.eml", bytes(mail))) == ("Köln", "2014-03-04", "Schöne Grüße")


def test_a_pdf_has_pages_and_whole_words(read):
    info = "/Title(Disks)/CreationDate(D:20110203120000Z)"
    document = read("a.pdf.gz", gzip.compress(pdf(["Die Fest-", "platte ist groß"], [], ["Ende"], info=info)))
    assert shown(document) == ("Disks", "2011-02-03", "Die Festplatte ist groß\n\nEnde")
    assert list(document.pages) == [0, 24, 25]


def test_a_pdf_loses_its_table_of_contents_but_not_its_price_list(read):
    contents = ["1 Tea . . . . . . 2", "2 Coffee.......3"]
    prices = ["Milk . . . . . 2", "2 Coffee . . . . . 40"]
    document = read("a.pdf", pdf(contents + prices, ["1 Tea"], ["2 Coffee"]))
    assert document.text.split("\n") == [*prices, "1 Tea", "2 Coffee"]
    assert document.text[document.pages[2] :] == "2 Coffee"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Debian-\nPaket", "Debian-Paket"),
        ("apt-get or apt-\nget", "apt-get or apt-get"),
        ("паке\xad\nтов", "пакетов"),
        ("2010-\n2020", "2010-\n2020"),
        ("シス\nテム", "システム"),
    ],
)
def test_line_ends_in_words(lines, expected):
    assert joined_words([lines]) == [expected]


def test_a_word_file_has_its_tables_notes_and_accepted_changes(read):
    body = """<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Disks</w:t></w:r></w:p>
        <w:p><w:r><w:t>Fest</w:t></w:r> <w:del><w:r><w:delText>ung</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>platte</w:t><w:tab/><w:t>e</w:t><w:noBreakHyphen/><w:t>mail</w:t></w:r></w:ins></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    parts = {
        "word/_rels/document.xml.rels": links(("footnotes", "footnotes.xml")),
        "word/footnotes.xml": f"<w:footnotes {WORD}><w:p><w:r><w:t>note</w:t></w:r></w:p></w:footnotes>",
        "docProps/core.xml": "<core><title/><modified>2015-06-07T08:00:00Z</modified></core>",
    }
    assert shown(read("a.docx", docx(body, **parts))) == ("Disks", "2015-06-07", "Disks\nFestplatte e-mail\ncell\nnote")


def test_an_entity_does_not_bring_in_another_file(read, tmp_path):
    (tmp_path / "other").write_text("secret")
    prolog = f'<!DOCTYPE d [<!ENTITY other SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    assert read("a.docx", docx("<w:p><w:t>own&other;</w:t></w:p>", prolog)).text == "own"


def test_slides_are_pages_in_the_order_shown(read):
    slide = '<sld><sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><p><t>{}</t></p></sp></sld>'
    order = '<sldIdLst><sldId id="256" r:id="r2"/><sldId id="257" r:id="r1"/></sldIdLst>'
    parts = {
        "ppt/presentation.xml": f'<presentation xmlns:r="{LINKS}">{order}</presentation>',
        "ppt/_rels/presentation.xml.rels": links(("slide", "slides/1.xml"), ("slide", "/ppt/slides/2.xml")),
        "ppt/slides/1.xml": slide.format("last"),
        "ppt/slides/2.xml": slide.format("first"),
        "ppt/slides/_rels/2.xml.rels": links(("notesSlide", "../notes.xml")),
        "ppt/notes.xml": "<notes><p><t>said</t><fld><t>1</t></fld></p></notes>",
    }
    document = read("a.pptx", zipped(parts))
    assert (document.title, document.text, list(document.pages)) == ("first", "first\nsaid\nlast", [0, 11])


def test_opendocument_text(read):
    body = "<h>Disks</h><p>Fest<span>platte</span><s/>und<annotation><p>remark</p></annotation> mehr</p>"
    parts = {"content.xml": f"<d><body>{body}</body></d>", "meta.xml": "<m><date>2016-01-02T03:04:05</date></m>"}
    assert shown(read("a.odt", zipped(parts))) == ("Disks", "2016-01-02", "Disks\nFestplatte und mehr")


def test_a_book_is_read_in_the_order_of_its_spine(read):
    parts = {
        "META-INF/container.xml": '<c><rootfile full-path="b/book.opf"/></c>',
        "b/book.opf": """<package><title>Book</title><item id="a" href="a%20a.xhtml"/><item id="b" href="b.xhtml"/>
            <itemref idref="b"/><itemref idref="a"/></package>""",
        "b/a a.xhtml": "<html><head><title/></head><body><p>zwölf</p></body></html>",
        "b/b.xhtml": "<nav>contents</nav><p>elf</p>",
    }
    assert shown(read("a.epub", zipped(parts))) == ("Book", "2020-05-17", "elf\nzwölf")
    parts["META-INF/encryption.xml"] = '<e><CipherReference URI="b/b.xhtml"/></e>'
    assert read("a.epub", zipped(parts)).cause == "encrypted"


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
UNREADABLE = {
    "a.png": (b"\x89PNG", "image"),
    "a.xls": (b"cells", "unsupported type"),
    "locked.pdf": (pdf(["text"], trailer=LOCK), "encrypted"),
    "scan.pdf": (pdf("BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"), "scanned"),
    "cut.pdf": (pdf(["text"])[:60], "broken"),
    "cut.txt.gz": (gzip.compress(b"some text")[:-9], "broken"),
    "cut.docx": (docx("")[:60], "broken"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "locked.odt": (zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "encrypted"),
    "empty.pdf": (b"", "no text"),
    "script.html": (b"<script>run()</script>", "no text"),
    "latin.txt": (b"K\xf6ln", "wrong encoding"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_what_cannot_be_read_has_a_cause(read, tmp_path, name):
    data, cause = UNREADABLE[name]
    assert read(name, data) == Skipped(name, tmp_path / name, cause)


def test_files_past_the_limits_are_refused(read, tmp_path):
    megabyte = gzip.compress(b"a" * 1_000_000)
    assert read("a.txt.gz", megabyte * 5000).cause == "too large"
    assert read("a.docx", docx(" " * limits.MAX_MARKUP_BYTES)).cause == "too large"
    with (tmp_path / "a.pdf").open("wb") as stream:
        stream.truncate(limits.MAX_FILE_BYTES + 1)
    assert read_file(Job(tmp_path / "a.pdf", tmp_path, "utf-8")).cause == "too large"


def test_files_come_back_in_order_to_a_script_without_a_main_guard(tmp_path):
    for number in range(200):
        (tmp_path / f"{number}.html").write_text(f"<p>{number}")
    (tmp_path / "script.py").write_text(
        "from pathlib import Path\n"
        "from clesearch.documents.files import read_files\n"
        "root = Path(__file__).parent\n"
        "print(*(file.text for file in read_files((root / f'{n}.html' for n in range(200)), root)))"
    )
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True)
    assert printed.split() == [str(number) for number in range(200)]


FAULTY_READER = """
import os, time
from clesearch.documents.files import web
sound = web.read_html
faults = {b"crash": lambda: os._exit(9), b"hang": lambda: time.sleep(99), b"grow": lambda: bytes(3 << 30)}
web.read_html = lambda data, encoding: faults[data]() if data in faults else sound(data, encoding)
"""


@pytest.mark.parametrize(("fault", "cause"), [("crash", "broken"), ("hang", "too slow"), ("grow", "too large")])
def test_a_faulty_reader_loses_one_file(tmp_path, monkeypatch, fault, cause):
    if fault == "grow" and sys.platform != "linux":
        pytest.skip("memory is capped on Linux only")
    if fault == "hang":
        monkeypatch.setattr(limits, "MAX_SECONDS", 1.5)
    monkeypatch.setattr(worker, "_START", FAULTY_READER + worker._START)
    for name, text in {"a": "before", "b": fault, "c": "after"}.items():
        (tmp_path / f"{name}.html").write_text(text)
    before, lost, after = read_files(files_below(tmp_path), tmp_path)
    assert (before.text, lost.cause, after.text) == ("before", cause, "after")


def test_ids_differ_where_paths_do(tmp_path):
    names = ["de/a b.pdf", "de/a%20b.pdf", "100%.pdf", "a\u3000b.pdf", "Ko\u0308ln.pdf"]
    expected = ["de/a%20b.pdf", "de/a%2520b.pdf", "100%.pdf", "a%E3%80%80b.pdf", "Köln.pdf"]
    assert [file_id(tmp_path / name, tmp_path) for name in names] == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_hidden_files_links_and_pipes(tmp_path):
    root = tmp_path / "root"
    for name in ["root/a.txt", "root/.git/b.txt", "root/~$a.docx", "outside/c.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text")
    targets = {"again.txt": "a.txt", "up": "..", "out": "../outside", "out/loop": ".", "gone.txt": "../nothing"}
    for name, target in targets.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.txt")
    found = {file.id: getattr(file, "cause", None) for file in read_files(files_below(root), root)}
    assert found == {"a.txt": None, "gone.txt": "cannot be opened", "out/c.txt": None, "pipe.txt": "unsupported type"}
