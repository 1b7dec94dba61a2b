import gzip
import tracemalloc

import pytest
from support import write

from clesearch import InputError
from clesearch.formats import lines
from clesearch.formats.collection import read_collection

DUTCH = "<HEAD>x<SEC>x</SEC></HEAD><BODY><TI><P>a</P></TI><LE><P>b</P></LE><TE><P>ç</P></TE><OS><P>d</P></OS></BODY>"
# In each layout the text is `a b ç d`, and `x` must not be indexed.
LAYOUTS = {
    "LA010194-0001": "<DATE><P>x</P></DATE><HEADLINE><P>a</P></HEADLINE><BYLINE><P>x</P></BYLINE>"
    "<TEXT><P>b</P><P>ç d</P></TEXT><SUBJECT><P>x</P></SUBJECT>",
    "GH950103-000000": "<HEADLINE>a</HEADLINE><BYLINE>x</BYLINE><EDITION>x</EDITION><TEXT>b ç d</TEXT>",
    "SPIEGEL9495-000878": "<TITLE>a</TITLE><TITLE>b</TITLE><LEAD>ç</LEAD><TEXT>d</TEXT>",
    "FR940116-000367": "<DATE>x</DATE><TITLE>a</TITLE><TEXT>b ç</TEXT><TEXT>d</TEXT>",
    "SDA.940106.0101": "<LC>x</LC><KW>a</KW><TI>b</TI><LD>ç</LD><TX>d</TX><AU>x</AU>",
    "LASTAMPA94-003869": "<AUTHOR>x</AUTHOR><TITLE>a b</TITLE><TEXT>ç d</TEXT>",
    "AGZ.940101.0035": "<KW>x</KW><TI>a</TI><LD>b</LD><TX>ç</TX><TX>d</TX>",
    "AAMU19940101-000359": "<TEXT>a b ç d</TEXT>",
    "NH19940106-0122": DUTCH,
    "AD19940103-0040": DUTCH,
    "AP880212-0001": "<FILEID>x</FILEID><HEAD>a</HEAD><DATELINE>x</DATELINE><TEXT>b<F P=105>ç</F>d</TEXT>",
}


def document(docid, markup):
    return f"<DOC>\n<DOCID> 1 </DOCID>\n<DOCNO> {docid} </DOCNO>\n{markup}\n</DOC>\n"


def read(path, content, **options):
    return [(docid, " ".join(text.split())) for docid, text in read_collection(write(path, content), "clef", **options)]


@pytest.mark.parametrize("docid", LAYOUTS)
def test_each_layout(tmp_path, caplog, docid):
    assert read(tmp_path / "a", document(docid, LAYOUTS[docid]).encode("latin-1")) == [(docid, "a b ç d")]
    assert not caplog.text


def test_izvestia(tmp_path):
    content = "<IZV>" + document("IZV950106-00025", "<TITLE>а</TITLE><SUBJECT>б</SUBJECT><TEXT>в</TEXT>") + "</IZV>"
    assert read(tmp_path / "a.xml", content, language="RU") == [("IZV950106-00025", "а б в")]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("AT&T & R&notes; a < b <5 x<y und z>w <<Ciao>> <Le Monde> <![x <? <!-- Ende <", None),
        ("H&auml;user &amp; &#228;&#xE4; &lt;P&gt; &amp;lt; a&hyph;b", "Häuser & ää <P> &lt; a-b"),
        ("a<!-- <P> x -->b <![CDATA[c<d> &amp;]]>", "a b c<d> &amp;"),
        ("a<TITLE>b<P>c</P></TITLE><BODY>d</BODY><SCRIPT>e<br/>f</B>", "a b c d e f"),
        ("a</P>b", "a b"),
        ("a \x01 \x1a b", None),
        pytest.param("<P>a" * 3000, "a " * 2999 + "a", id="unclosed"),
    ],
)
def test_no_text_is_lost(tmp_path, markup, text):
    content = document("d", f"<TEXT>{markup}</TEXT><AU>x</AU><TX>z</TX>")
    assert read(tmp_path / "a", content) == [("d", f"{text or markup} z")]


def test_folder_with_compression_any_names_and_lower_case(tmp_path):
    write(tmp_path / "a" / "la010194.gz", gzip.compress(document("a", "<TEXT>eins</TEXT>").encode()))
    write(tmp_path / "b.1994", '<doc n="1"><docid>b</docid><Text>zwei</TEXT></Doc>')
    write(tmp_path / "paper.DTD", "<!ELEMENT DOC (TEXT)>")
    assert list(read_collection(tmp_path, "clef")) == [("a", "eins"), ("b", "zwei")]


def test_extension_implies_the_format_and_txt_is_not_taken_for_lines(tmp_path):
    content = document("a", "<TEXT>eins</TEXT>")
    assert list(read_collection(write(tmp_path / "a.sgml", content))) == [("a", "eins")]
    with pytest.raises(InputError, match=r"SGML.*--format"):
        list(read_collection(write(tmp_path / "a.txt", content)))


def test_unknown_layout_is_indexed_and_reported_once(tmp_path, caplog):
    content = "".join(document(docid, "<DATE>x</DATE><STORY>eins</STORY>") for docid in "ab") + document("c", "")
    assert read(tmp_path / "a", content) == [("a", "eins"), ("b", "eins"), ("c", "")]
    assert caplog.text.count("<STORY>") == 1


def test_document_that_is_mostly_unknown_tags_is_reported(tmp_path, caplog):
    read(tmp_path / "a", document("a", f"<TITLE>eins</TITLE><STORY>{'wort ' * 200}</STORY>"))
    assert "not indexed, such as <STORY>" in caplog.text


@pytest.mark.parametrize("block", [3, 1000])
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("<DOC>\n<DOCNO>b</DOCNO><TEXT>ei", "cut short"),
        ("<DO", "cut short"),
        ("<DOC>\n" + document("b", ""), "before the next, on line 7"),
        ("</DOC>", "without <DOC>"),
        ("<DOC><TEXT>eins</TEXT></DOC>", "no id"),
        (document("a", ""), "repeated"),
        (document("b c", ""), "whitespace"),
    ],
)
def test_fault_names_file_and_line(tmp_path, monkeypatch, block, ending, cause):
    monkeypatch.setattr(lines, "_BLOCK_LENGTH", block)
    with pytest.raises(InputError, match=f"bad:6: .*{cause}"):
        read(tmp_path / "bad", document("a", "<TEXT>eins</TEXT>") + ending)


@pytest.mark.parametrize("content", ["", "a\tplain text\n"])
def test_file_without_documents(tmp_path, content):
    with pytest.raises(InputError, match="bad:1: holds no <DOC>"):
        read(tmp_path / "bad", content)


@pytest.mark.parametrize(
    ("text", "start", "written", "named"),
    [
        ("groß«", "", "latin-1", None),
        ("Häuser", "", "utf-8", "utf-8"),
        ("Häuser", "\ufeff", "utf-8", None),
        ("Häuser", '<?xml version="1.0"?>', "utf-8", None),
        ("дом", "<?xml version='1.0' encoding='KOI8-R'?>", "koi8-r", None),
        ("дом", "<?xml version='1.0' encoding='KOI8-R'?>", "cp1251", "cp1251"),
    ],
)
def test_encodings(tmp_path, text, start, written, named):
    content = (start + document("a", f"<TEXT>{text}</TEXT>")).encode(written)
    assert read(tmp_path / "a", content, encoding=named) == [("a", text)]


@pytest.mark.parametrize(
    ("text", "written", "language"), [("Häuser", "utf-8", "de"), ("дом", "utf-8", None), ("дом", "koi8-r", "ru")]
)
def test_wrong_default_encoding_is_refused(tmp_path, text, written, language):
    with pytest.raises(InputError, match=r"bad:4: .*--encoding"):
        read(tmp_path / "bad", document("a", f"<TEXT>{text}</TEXT>").encode(written), language=language)


def test_large_file_on_one_line_is_streamed(tmp_path):
    content = "".join(document(number, f"<TEXT>{'wort ' * 5000}</TEXT>") for number in range(1000))
    path = write(tmp_path / "a.sgm", content.replace("\n", ""))
    tracemalloc.start()
    try:
        assert [len(text) for _, text in read_collection(path)] == [24_999] * 1000
        assert tracemalloc.get_traced_memory()[1] < len(content) / 4
    finally:
        tracemalloc.stop()
