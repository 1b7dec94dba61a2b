"""Adopting indexes that Pyserini's own indexer built."""

import gzip
import json
import shutil
from contextlib import closing

import pytest
from support import DOCUMENTS, SAMPLE, scores, snapshot, write, write_jsonl

from clesearch import InputError, Searcher, build_index, update_index
from clesearch.index.analysis import PAPERS
from clesearch.lucene.jvm import java, lucene, open_directory
from clesearch.lucene.reader import LuceneReader

TEXTS = {docid: text for docid, text in DOCUMENTS.items() if text}  # Pyserini drops empty documents
TEXTS["inflected"] = "Die Hunde und Katzen schlafen in den Häusern, vor deren Türen 3,5 Bäume stehen."
ENGLISH = {
    "e1": "The government's railways are running late, and the dogs are barking at the houses.",
    "e2": "Rivers flooded the cities after heavy rains; the libraries' books were generously replaced.",
    "e3": "A dog runs to the flooded city near the U.S. border, 3.5 miles away.",
}
QUERIES = ["dog house", "moon horse", "puppy zorblax door tree"]
MODELS = ["hybrid", "psq", "ensemble", "agg-idf", "tbt-qt", "lm-un"]
GERMAN = ("-storeRaw", "-language", "de")


def pyserini_index(files, folder, *flags, collection="JsonCollection"):
    """The call that `python -m pyserini.index.lucene` makes."""
    threads = [] if "-threads" in flags else ["-threads", "1"]
    arguments = ["-collection", collection, "-input", files, "-index", folder, "-quiet", *threads, *flags]
    java("io.anserini.index.IndexCollection").main(list(map(str, arguments)))
    return folder


def indexed(tmp_path, texts, *flags):
    return pyserini_index(write_jsonl(tmp_path / "files" / "docs.jsonl", texts).parent, tmp_path / "theirs", *flags)


def build_with_the_papers_analysis(files, folder, language, space):
    """As an adopted index has it: Pyserini's field holds no other words."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("clesearch.index.shard.analysis_for", lambda stemmer: PAPERS)
        build_index(files, folder, language, space=space)


def manifest(index):
    return json.loads((index / "manifest.json").read_text())


def assert_same_results(adopted, built, queries=QUERIES, models=MODELS):
    for model in models:
        with Searcher(adopted, "en", model=model) as ours, Searcher(built, "en", model=model) as reference:
            found, expected = (side.batch_search(queries, queries, 1000) for side in (ours, reference))
        assert any(expected.values())
        for query in queries:
            assert dict(found[query]) == pytest.approx(dict(expected[query]), abs=1e-4), (model, query)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, items = tmp_path_factory.mktemp("files"), list(TEXTS.items())
    for part in range(4):
        write_jsonl(folder / f"{part}.jsonl", dict(items[part::4]))
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory, files, space):
    folder = tmp_path_factory.mktemp("built") / "index"
    build_with_the_papers_analysis(files, folder, "de", space)
    return folder


@pytest.fixture
def pair(tmp_path, files, space):
    theirs, ours = pyserini_index(files, tmp_path / "both" / "theirs", *GERMAN), tmp_path / "both" / "ours"
    build_index(theirs, ours, "de", space=space)
    return theirs, ours


@pytest.mark.parametrize(
    "flags",
    [
        "-storeRaw",
        "-storeContents",
        "-storeRaw -threads 4",
        "-storeRaw -storeContents -storePositions -storeDocvectors -optimize -threads 4",
    ],
)
def test_results_are_those_of_an_index_of_the_same_files(tmp_path, cli, files, built, space, flags):
    theirs, ours = pyserini_index(files, tmp_path / "theirs", "-language", "de", *flags.split()), tmp_path / "ours"
    before = snapshot(theirs)
    outcome = cli("index", input=theirs, language="de", index=ours, space=space)

    assert (outcome.code, outcome.err) == (0, f"indexed {len(TEXTS)} documents in {ours}\n")
    assert manifest(ours)["analyzer"].endswith("GermanAnalyzer")
    assert_same_results(ours, built)
    with Searcher(ours, "en") as searcher:
        assert {docid: searcher.text(docid) for docid in TEXTS} == TEXTS
    assert snapshot(theirs) == before
    assert not list(ours.rglob("segments_*"))


def test_a_read_only_index_is_not_written_to(tmp_path, files, built, space):
    theirs = pyserini_index(files, tmp_path / "theirs", *GERMAN)
    (theirs / "write.lock").unlink()
    paths = [theirs, *theirs.iterdir()]
    for path in paths:
        path.chmod(0o555)
    changed = [path.stat().st_ctime_ns for path in paths]  # permissions do not stop root
    try:
        build_index(theirs, tmp_path / "ours", "de", space=space)
        assert_same_results(tmp_path / "ours", built, models=["hybrid"])
        assert [path.stat().st_ctime_ns for path in paths] == changed
    finally:
        theirs.chmod(0o755)


def test_english_with_the_default_analyzer(tmp_path, space, caplog):
    build_index(indexed(tmp_path, ENGLISH, "-storeRaw"), tmp_path / "ours", "en", space=space)
    build_with_the_papers_analysis(tmp_path / "files", tmp_path / "built", "en", space)
    assert "analyzer" not in caplog.text
    assert_same_results(tmp_path / "ours", tmp_path / "built", ["dog running", "city river floods"])


def test_german_under_the_english_analyzer_is_searched_with_it_after_a_warning(tmp_path, space, caplog):
    theirs = pyserini_index(
        write(tmp_path / "files/de.jsonl", (SAMPLE / "de.jsonl").read_bytes()).parent, tmp_path / "theirs", "-storeRaw"
    )
    build_index(theirs, tmp_path / "ours", "de", space=space)
    assert "built with Pyserini's English analyzer" in caplog.text

    stock = java("io.anserini.search.SimpleSearcher")(str(theirs))
    stock.set_qld(1000.0)
    query = "Gletscher Klimawandels Großstädten"
    expected = {hit.docid: hit.score for hit in stock.search(query, 100)}
    stock.close()
    assert len(expected) > 1
    assert scores(tmp_path / "ours", query, "de", model="lm-un") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("flags", "stemmer"),
    [
        ("-keepStopwords", "default"),
        ("-stemmer krovetz", "english-krovetz"),
        ("-stemmer none", "english-unstemmed"),
        ("-pretokenized", "whitespace"),
    ],
)
def test_the_analyzer_is_found_from_the_terms(tmp_path, flags, stemmer):
    build_index(indexed(tmp_path, ENGLISH, "-storeRaw", *flags.split()), tmp_path / "ours", "en", space="none")
    assert manifest(tmp_path / "ours")["stemmer"] == stemmer
    assert "e3" in scores(tmp_path / "ours", "flooded 3.5", model="lm-un")


@pytest.mark.parametrize(
    ("code", "text", "query"),
    [
        ("fi", "Hallituksen esitykset hyväksyttiin eduskunnassa eilen illalla.", "hallituksen"),
        ("ru", "Правительство приняло новые законы о железных дорогах.", "закон"),
        ("zh", "政府昨天通过了关于铁路的新法律。", "铁路"),
        ("ja", "政府は昨日、鉄道に関する新しい法律を可決しました。", "鉄道"),
        ("ko", "정부는 어제 철도에 관한 새로운 법률을 통과시켰다.", "철도"),
        ("pl", "Rząd przyjął wczoraj nowe ustawy o kolejach w Warszawie.", "ustawa"),
    ],
)
def test_other_languages(tmp_path, code, text, query):
    theirs = indexed(tmp_path, {"a": text}, "-storeRaw", "-language", code)
    build_index(theirs, tmp_path / "ours", code, space="none")
    assert list(scores(tmp_path / "ours", query, code, model="lm-un")) == ["a"]


def test_raw_trec_documents_lose_their_markup(tmp_path):
    text = "<DOC>\n<DOCNO> t1 </DOCNO>\n<HEADLINE>\nDogs &amp; cats\n</HEADLINE>\n"
    text += "<TEXT>\n<P>\nRivers flooded.\n</P>\n</TEXT>\n</DOC>\n"
    files = write(tmp_path / "files" / "docs", text).parent
    theirs = pyserini_index(files, tmp_path / "theirs", "-storeRaw", collection="TrecCollection")
    build_index(theirs, tmp_path / "ours", "en", space="none")
    with Searcher(tmp_path / "ours", "en", model="lm-un") as searcher:
        assert searcher.text("t1").split() == ["Dogs", "&", "cats", "Rivers", "flooded."]


@pytest.mark.parametrize("key", ["text", "body", "passage", "description", "Fließtext"])
def test_a_raw_record_keeps_its_body_beside_its_title(tmp_path, key):
    raw = json.dumps({"docid": "a", "title": "Dogs", key: "Rivers flooded."})
    writer = lucene("index.IndexWriter")(open_directory(tmp_path / "theirs"), lucene("index.IndexWriterConfig")())
    document = lucene("document.Document")()
    document.add(lucene("document.StoredField")("raw", java("java.lang.String")(raw)))
    writer.addDocument(document)
    writer.close()
    with closing(LuceneReader(tmp_path / "theirs")) as reader:
        assert reader.text(0) == "Dogs\nRivers flooded."


def test_raw_ms_marco_documents_are_found_by_their_body(tmp_path):
    record = {"url": "u", "title": "Dogs", "headings": "Dogs", "body": ENGLISH["e2"], "docid": "m1"}
    files = write(tmp_path / "files" / "docs.gz", gzip.compress(json.dumps(record).encode())).parent
    theirs = pyserini_index(files, tmp_path / "theirs", "-storeRaw", collection="MsMarcoV2DocCollection")
    build_index(theirs, tmp_path / "ours", "en", space="none")
    with Searcher(tmp_path / "ours", "en", model="lm-un") as searcher:
        assert searcher.text("m1") == "Dogs\n" + ENGLISH["e2"]
        assert [hit.docid for hit in searcher.search("rivers")] == ["m1"]


def test_replaced_documents_are_passed_over(tmp_path, space):
    lines = [json.dumps({"id": docid, "contents": text}) for docid, text in [("d0", "feuer"), *TEXTS.items()]]
    files = write(tmp_path / "files" / "docs.jsonl", "\n".join(lines)).parent
    theirs = pyserini_index(files, tmp_path / "theirs", *GERMAN, "-uniqueDocid")
    assert build_index(theirs, tmp_path / "ours", "de", space=space) == len(TEXTS)
    with Searcher(tmp_path / "ours", "de", model="lm-un") as searcher:
        assert searcher.indexes[0].lucene.java.hasDeletions()
        assert {docid: searcher.text(docid) for docid in TEXTS} == TEXTS
        assert set(dict(searcher.search("feuer", 1000))) == {d for d, text in TEXTS.items() if "feuer" in text}


def test_stored_fields_reach_pyserini_users(tmp_path):
    from clesearch.pyserini import SparseSearcher

    record = {"id": "a", "contents": "Hunde bellen", "title": "Vom Hund"}
    files = write(tmp_path / "files" / "docs.jsonl", json.dumps(record)).parent
    build_index(pyserini_index(files, tmp_path / "theirs", *GERMAN), tmp_path / "ours", "de", space="none")
    with SparseSearcher(tmp_path / "ours", "de", model="lm-un") as searcher:
        assert json.loads(searcher.doc("a").raw()) == record
        assert searcher.doc("a").contents() == "Hunde bellen"


def test_an_index_without_text_is_refused(tmp_path, cli, space):
    theirs = indexed(tmp_path, TEXTS, "-language", "de", "-storePositions", "-storeDocvectors")
    outcome = cli("index", input=theirs, language="de", index=tmp_path / "ours", space=space)
    assert outcome.refused(theirs, "does not store", "--storeRaw")
    assert not (tmp_path / "ours").exists()


def test_the_wrong_language_is_refused(tmp_path, cli):
    files = write(tmp_path / "files" / "de.jsonl", (SAMPLE / "de.jsonl").read_bytes()).parent
    theirs = pyserini_index(files, tmp_path / "theirs", *GERMAN)
    assert cli("index", input=theirs, language="fi", index=tmp_path / "ours", space="none").refused("--language")


def test_repeated_ids_are_refused(tmp_path, cli):
    files = write(tmp_path / "files" / "docs.jsonl", '{"id": "a", "contents": "Hunde"}\n' * 2).parent
    theirs = pyserini_index(files, tmp_path / "theirs", *GERMAN)
    outcome = cli("index", input=theirs, language="de", index=tmp_path / "ours", space="none")
    assert outcome.refused("'a' is repeated")


def test_nothing_writes_over_or_into_it(cli, pair, space):
    theirs, ours = pair
    before = snapshot(theirs.parent)
    for target in (theirs, theirs / "inner", theirs.parent):
        assert cli("index", input=theirs, language="de", index=target, space=space, overwrite=True).refused()
    assert cli("index", input=theirs, language="de", index=ours, stemmer="none", overwrite=True).refused("as it is")
    assert snapshot(theirs.parent) == before


def test_updates_are_refused(pair):
    theirs, ours = pair
    before = snapshot(theirs), scores(ours, "dog")
    for change in ({"add": {"new": "hund"}}, {"delete": ["d0"]}):
        with pytest.raises(InputError, match="never changed"):
            update_index(ours, **change)
    assert (snapshot(theirs), scores(ours, "dog")) == before


def test_a_change_is_noticed_and_adopting_again_mends_it(tmp_path, cli, pair, space):
    theirs, ours = pair
    pyserini_index(write_jsonl(tmp_path / "more" / "docs.jsonl", {"new": "Hund"}).parent, theirs, *GERMAN)
    assert cli("search", index=ours, query="dog", topic_language="en").refused(theirs, "has changed", "--overwrite")
    build_index(theirs, ours, "de", space=space, overwrite=True)
    assert "new" in scores(ours, "dog")


def test_ours_can_move_alone_or_with_it(tmp_path, cli, pair):
    theirs, ours = pair
    expected = scores(ours, "dog")
    assert scores(shutil.copytree(ours, tmp_path / "alone"), "dog") == expected
    assert scores(theirs.parent.rename(tmp_path / "moved") / "ours", "dog") == expected
    assert cli("search", index=tmp_path / "alone", query="dog", topic_language="en").refused(theirs, "is gone")


@pytest.mark.parametrize("pattern", ["*.si", "segments_*"])
def test_damage_is_reported(tmp_path, cli, pair, pattern):
    theirs, ours = pair
    next(theirs.glob(pattern)).write_bytes(b"damaged")
    assert cli("search", index=ours, query="dog", topic_language="en").refused(theirs)
    outcome = cli("index", input=theirs, language="de", index=tmp_path / "again", space="none")
    assert outcome.refused(theirs, "cannot be read")
