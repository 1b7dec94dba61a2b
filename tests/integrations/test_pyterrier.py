"""The retriever inside stock PyTerrier, whose own Java is never started."""

import sys
from importlib import import_module

import pytest
from support import DOCUMENTS, scores

from clesearch import InputError

pt = pytest.importorskip("pyterrier", reason="the extra pyterrier is not installed")
pd = pytest.importorskip("pandas")

TOPICS = pd.DataFrame(
    {"qid": ["007", "2", "1"], "query": ["dog house", "qqqq", "bread?"], "note": ["a", "b", "c"]}, index=[5, 5, 0]
)
QRELS = pd.DataFrame(
    [
        {"qid": qid, "docno": docid, "label": 1}
        for qid, word in (("007", "hund"), ("2", "mond"), ("1", "brot"))
        for docid, text in DOCUMENTS.items()
        if text.split().count(word) > 1 or text == f"{word} pferd"
    ]
)
COLUMNS = ["qid", "query", "note", "docno", "score", "rank"]


@pytest.fixture
def make(index):
    from clesearch.pyterrier import Retriever

    made = []
    yield lambda **options: made.append(Retriever(index, "en", **options)) or made[-1]
    for retriever in made:
        retriever.close()
    assert not pt.java.started()


def average_precision(index, qid, query, **settings):
    relevant = set(QRELS[QRELS.qid == qid].docno)
    ranks = [rank for rank, docid in enumerate(scores(index, query, **settings), 1) if docid in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def test_results_are_the_searchers_with_the_topics_columns(make, index):
    before = TOPICS.copy()
    results = make(num_results=7, text=True)(TOPICS)
    assert list(results.columns) == [*COLUMNS, "text"]
    assert results.to_numpy().tolist() == [
        [qid, query, note, docid, score, rank, DOCUMENTS[docid]]
        for qid, query, note in TOPICS.to_numpy()
        for rank, (docid, score) in enumerate(scores(index, query, k=7).items())
    ]
    assert list(results.index) == list(range(14))
    assert TOPICS.equals(before)


def test_empty_results_keep_their_columns_and_types(make):
    retriever = make(text=True)
    for topics in (TOPICS[:0], TOPICS[1:2]):
        results = (retriever % 3)(topics)
        assert results.empty
        assert results.dtypes.equals(retriever(TOPICS).dtypes)
    assert pt.inspect.transformer_outputs(retriever, ["qid", "query", "note"]) == [*COLUMNS, "text"]


@pytest.mark.filterwarnings("error")
def test_experiment(make, index):
    models = ["hybrid", "psq", "agg-idf"]
    table = pt.Experiment([make(model=model) for model in models], TOPICS, QRELS, ["map"], validate="error")
    assert list(table.name) == [f"clesearch(index, {model})" for model in models]
    assert list(table["map"]) == pytest.approx(
        [sum(average_precision(index, *topic[:2], model=model) for topic in TOPICS.to_numpy()) / 3 for model in models]
    )


def test_pipelines(make, index):
    shortest = pt.apply.doc_score(lambda row: -len(row["text"]))
    pipeline = pt.apply.query(lambda row: "moon") >> make(text=True) % 5 >> shortest
    for form in (pipeline, pipeline.compile()):
        results = form.search("dog")
        assert set(results.docno) == set(scores(index, "moon", k=5))
        assert list(results.score) == sorted((-len(DOCUMENTS[docid]) for docid in results.docno), reverse=True)

    sparse, dense = scores(index, "dog", model="psq"), scores(index, "dog", model="agg-idf")
    mixed = (0.5 * make(model="psq") + make(model="agg-idf")).search("dog")
    expected = {docid: 0.5 * sparse.get(docid, 0) + dense.get(docid, 0) for docid in sparse | dense}
    assert dict(zip(mixed.docno, mixed.score, strict=True)) == pytest.approx(expected)
    assert len(make(num_results=2)([{"qid": "1", "query": "dog"}])) == 2


def test_a_grid_changes_the_settings(make, index):
    retriever, topics = make(), TOPICS[:1]
    grid = pt.GridScan(retriever, {retriever: {"lambda_": [0, 1]}}, topics, QRELS[QRELS.qid == "007"], ["map"])
    expected = [average_precision(index, "007", "dog house", lambda_=value) for value in (0, 1)]
    assert expected[0] != expected[1]
    assert list(grid["map"]) == pytest.approx(expected)
    with pytest.raises(InputError, match="between 0 and 1"):
        retriever.set_parameter("lambda_", 2)
    with pytest.raises(ValueError, match="cannot be changed"):
        retriever.set_parameter("index", "other")
    assert len(retriever(topics))


def test_bad_frames_are_refused(make):
    retriever = make()
    for frame in (TOPICS[["qid"]], retriever(TOPICS)):
        with pytest.raises(pt.validate.InputValidationError):
            retriever(frame)
    with pytest.raises(InputError, match="repeated"):
        retriever(TOPICS.assign(qid="1"))
    with pytest.raises(InputError, match="topic 2: a query must be a string"):
        retriever(TOPICS.assign(query=["dog", None, "cat"]))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyterrier", None)
    monkeypatch.delitem(sys.modules, "clesearch.pyterrier", raising=False)
    with pytest.raises(ImportError, match=r"pip install .*\[pyterrier\]"):
        import_module("clesearch.pyterrier")
