"""Against the cluster of `scripts/opensearch start`, if CLESEARCH_TEST_CLUSTER is set. The last test stops a node."""

import json
import os
import re
import subprocess
import sys
import time
from itertools import islice
from random import Random
from urllib.request import ProxyHandler, build_opener

import pytest
from opensearchpy import OpenSearch
from support import DATA, DOCUMENTS, ROOT, needs_data, python, scores, write, write_jsonl, write_tsv

from clesearch import ClusterError, InputError, Searcher, build_cluster_index, build_index, update_cluster_index
from clesearch.cluster import build
from clesearch.eval.measures import evaluate
from clesearch.formats.qrels import read_qrels
from clesearch.formats.topics import read_topics
from clesearch.opensearch import builds, scoring
from clesearch.search.filtering import facets

pytestmark = pytest.mark.skipif(
    not os.environ.get("CLESEARCH_TEST_CLUSTER"), reason="needs `scripts/opensearch start` and CLESEARCH_TEST_CLUSTER=1"
)

QUERY = "puppy, moon and snow snow zorblax"


def script(*arguments):
    return subprocess.check_output([ROOT / "scripts" / "opensearch", *arguments], text=True).strip()


@pytest.fixture(scope="module")
def cluster():
    return script("start")


@pytest.fixture(scope="module")
def client(cluster):
    client = OpenSearch(cluster.split(",")[0], timeout=60)
    client.indices.delete(index="test-*")
    return client


@pytest.fixture(scope="module")
def load(cluster, client, collection, space):
    def load(name, source=collection, language="de", **options):
        options = {"space": space, "stemmer": "none", "replicas": 0, **options}
        return build_cluster_index(source, name, language, cluster=cluster, **options)

    return load


@pytest.fixture(scope="module")
def planted(load):
    load("test-planted", replicas=1)
    return "test-planted"


def indexes_of(client, name):
    return set(client.indices.get(index=f"{name}.clesearch-*"))


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "psq"},
        {"model": "psq", "k1": 2, "b": 1},
        {"model": "psq", "similarity": "qld", "mu": 30},
        {"model": "tbt-qt"},
        {"model": "lm-un", "similarity": "bm25"},
        {"model": "hybrid", "lambda_": 1},
    ],
    ids=str,
)
def test_scores_are_those_of_the_local_engine(cluster, planted, index, settings):
    expected = scores(index, QUERY, **settings)
    assert scores(planted, QUERY, cluster=cluster, **settings) == pytest.approx(expected, abs=1e-4) != {}


BOOKS = [
    {"id": "a", "title": "Hund", "text": "Der Hund sieht den Mond", "year": 2019, "kind": "tale"},
    {"id": "b", "title": "Pferd", "text": "Mond, Schnee und ein Hund", "year": 2021, "kind": "tale"},
    {"id": "c", "title": "Katze", "text": "Der Mond über der Katze", "year": 2022, "kind": "poem"},
]


@pytest.mark.parametrize(
    ("query", "filters", "expected"),
    [
        ("moon", ["year>=2020"], "bc"),
        ("moon", ["kind!=poem", "year<2020"], "a"),
        ("moon -cat", [], "ab"),
        ("moon +snow", [], "b"),
        ('"moon snow"', [], "b"),
    ],
)
def test_fields_filters_and_operators_are_those_of_a_local_index(
    tmp_path, cluster, load, space, query, filters, expected
):
    load("test-books", BOOKS, stemmer="default", overwrite=True)
    build_index(BOOKS, tmp_path / "local", "de", space=space)
    found = []
    for where, more in (("test-books", {"cluster": cluster}), (tmp_path / "local", {})):
        with Searcher(where, "en", model="psq", **more) as searcher:
            hits = searcher.search(query, filters=filters, operators=True)
            counts = facets(searcher.indexes, filters)
            found.append(({hit.docid: (round(hit.score, 3), hit.title, hit.fields) for hit in hits}, counts))
    assert found[0] == found[1] and sorted(found[0][0]) == list(expected)


def test_update_gives_the_index_of_a_fresh_build(cluster, client, load):
    load("test-updated", BOOKS, stemmer="default", shards=3)
    changed = [BOOKS[0] | {"text": "Feuer und Mond"}, {"id": "d", "title": "Mond", "text": "Schnee"}]
    assert update_cluster_index("test-updated", changed, ["b"], cluster=cluster) == (1, 1, 1, 3)
    with pytest.raises(InputError, match="no documents"):
        update_cluster_index("test-updated", delete=["a", "c", "d"], cluster=cluster)
    load("test-fresh", [*changed, BOOKS[2]], stemmer="default")
    updated, fresh = (scores(name, "moon fire", cluster=cluster) for name in ("test-updated", "test-fresh"))
    assert updated == pytest.approx(fresh, abs=1e-4) and len(fresh) == 3
    assert (
        len(indexes_of(client, "test-updated")) == 2
        and len(client.cat.shards(index="test-updated", format="json")) == 3
    )
    with Searcher("test-updated", "en", cluster=cluster) as searcher:
        assert searcher.search("cat")[0].fields["year"] == 2022


def test_update_takes_texts_by_id_and_no_other_space(cluster, load):
    load("test-by-id", BOOKS)
    assert update_cluster_index("test-by-id", {"d": "Feuer"}, cluster=cluster) == (1, 0, 0, 4)
    with pytest.raises(InputError, match="not the space that was indexed"):
        update_cluster_index("test-by-id", {"e": "Feuer"}, cluster=cluster, space="none")
    assert next(iter(scores("test-by-id", "fire", cluster=cluster))) == "d"


def test_a_build_without_packed_words_ranks_the_same_by_its_texts(cluster, load, monkeypatch):
    """As those of format 1 are."""
    load("test-packed", BOOKS, stemmer="default")
    with monkeypatch.context() as patch:
        patch.setattr(build, "save_array", lambda *_: None)
        patch.setattr(build, "packed", lambda *_: None)
        load("test-unpacked", BOOKS, stemmer="default")
    assert (
        scores("test-packed", "dog moon", cluster=cluster) == scores("test-unpacked", "dog moon", cluster=cluster) != {}
    )


def test_few_hits_are_the_first_of_many(cluster, load):
    """Though fewer documents are fetched for them."""
    rng, words = Random(0), " ".join(DOCUMENTS.values()).split()
    texts = [" ".join(rng.choices(words, k=rng.randrange(3, 30))) for _ in range(1500)]
    load("test-deep", [{"id": f"d{n}", "text": text} for n, text in enumerate(texts + texts[:700])], stemmer="default")
    with Searcher("test-deep", "en", cluster=cluster) as searcher:
        for query in ("dog moon", "dog moon snow fire horse cat bird"):
            many = searcher.search(query, 1000)
            assert len(many) > 500 and searcher.search(query, 10) == many[:10]


def test_gloss(cluster, planted):
    with Searcher(planted, "en", cluster=cluster) as searcher:
        assert searcher.gloss("kein Hund", "de").text == "no dog"


def test_four_shards_lie_on_two_nodes(client, planted):
    shards = client.cat.shards(index=planted, format="json")
    assert len({shard["shard"] for shard in shards}) == 4
    assert len({shard["node"] for shard in shards} - {None}) == 2


def test_dense_score_of_a_candidate_is_the_local_one(cluster, planted, index, monkeypatch):
    # A cluster has no dense list with which to choose the hits for feedback.
    monkeypatch.setattr("clesearch.search.scoring.measure._DENSE_IN_CHOICE", 0)
    remote, local = (
        scores(*where, without=["alignment"], **more)
        for where, more in (((planted, QUERY), {"cluster": cluster}), ((index, QUERY), {}))
    )
    assert remote == pytest.approx({docid: local[docid] for docid in remote}, abs=1e-4) != {}


def test_tie_is_cut_by_id_and_not_by_shard(cluster, planted, index):
    expected = scores(index, "moon horse", k=5, model="tbt-qt")
    assert list(scores(planted, "moon horse", k=5, model="tbt-qt", cluster=cluster)) == list(expected)


def test_query_beyond_max_clause_count_is_scored_by_all_its_terms(tmp_path, cluster, load):
    words = [f"w{number}" for number in range(2500)]
    texts = {f"d{start}": " ".join(words[start :: 20 + start]) for start in range(30)}
    source = write_jsonl(tmp_path / "docs.jsonl", texts)
    load("test-long", source, space="none")
    build_index(source, tmp_path / "local", "de", space="none", stemmer="none")
    query, settings = " ".join(words), {"model": "lm-un", "similarity": "bm25"}
    assert len({word for text in texts.values() for word in text.split()}) > scoring.MAX_TERMS + 24
    expected = scores(tmp_path / "local", query, "de", **settings)
    assert scores("test-long", query, "de", cluster=cluster, **settings) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Die Häuser am Flu\u00adsse, 1\u202f000 Straßen " + "x" * 300),
        ("ja", "東京都に住んでいます。関西国際空港 𠮷野家"),
        ("zh", "我们在北京学习中文"),
        ("th", "ฉันชอบกินข้าวผัด"),
        ("pl", "Koty piją Mleko"),
    ],
    ids=lambda value: value[:2],
)
def test_terms_ids_and_texts_arrive_unchanged(tmp_path, cluster, client, load, language, text):
    name, docid = f"test-{language}", "ä/?*" * 250
    load(name, write_jsonl(tmp_path / "d.jsonl", {docid: text}), language, space="none", stemmer="default", shards=1)
    with Searcher(name, language, model="lm-un", similarity="bm25", cluster=cluster) as searcher:
        terms = searcher.indexes[0].analyzer.terms(text)
        assert [hit.docid for hit in searcher.search(text)] == [docid]
        assert searcher.text(docid) == text.replace("\u00ad", "")
        with pytest.raises(KeyError):
            searcher.text("ä*")
    for term in terms:
        assert client.count(index=name, body={"query": {"term": {"terms": term}}})["count"] == 1
    stored = client.termvectors(index=name, body={"doc": {"terms": "x"}, "fields": ["terms"]})["term_vectors"]
    assert stored["terms"]["field_statistics"]["sum_ttf"] == len(terms)


def test_commands_work_on_a_machine_with_an_empty_cache(tmp_path, monkeypatch, cli, cluster, collection, space):
    monkeypatch.setenv("CLESEARCH_OPENSEARCH_USER", "reader")
    monkeypatch.setenv("CLESEARCH_OPENSEARCH_PASSWORD", "s3cret")
    where = {"cluster": cluster, "index": "test-cli"}
    built = cli("index", input=collection, language="de", space=space, shards=2, replicas=0, overwrite=True, **where)
    assert built == (0, "", "indexed 122 documents in test-cli\n")
    first = cli("search", query=QUERY, topic_language="en", explain=True, **where)
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path))
    assert cli("search", query=QUERY, topic_language="en", explain=True, **where) == first
    assert first.code == 0 and "puppy" in first.out
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    next(tmp_path.rglob("corpus/words")).write_text("damaged")
    assert cli("search", query=QUERY, topic_language="en", explain=True, **where) == first
    assert cli("index", input=collection, language="de", space=space, **where).refused("--overwrite")
    assert cli("search", query=QUERY, topic_language="en", cluster=cluster, index="test-no").refused("no such index")


def test_server_answers_from_the_cluster(cluster, planted):
    command = [sys.executable, "-m", "clesearch.serve", "--cluster", cluster, "--index", planted, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            hits, offer = (
                json.load(build_opener(ProxyHandler({})).open(url + path)) for path in ("api/search?q=moon", "api/info")
            )
        finally:
            server.terminate()
    assert [hit["docid"] for hit in hits["hits"]] == list(scores(planted, "moon", k=10, cluster=cluster))
    assert offer["indexes"][0]["name"] == planted and "ensemble" not in offer["models"]


def test_rebuild_swaps_the_alias_and_a_failed_one_changes_nothing(tmp_path, monkeypatch, cluster, client, load):
    name = "test-swap"
    load(name)
    before = indexes_of(client, name)
    with Searcher(name, "en", cluster=cluster) as old:
        hits = old.search(QUERY)
        with pytest.raises(InputError, match="repeated"):
            load(name, write(tmp_path / "bad.tsv", "a\tmond\na\tmond\n"), overwrite=True)

        def lose_a_document(connection, built, folder, upload=build.upload):
            client.delete(index=built.documents, id="0")
            upload(connection, built, folder)

        with monkeypatch.context() as patch, pytest.raises(ClusterError, match="121 documents, not 122"):
            patch.setattr(build, "upload", lose_a_document)
            patch.setattr("clesearch.opensearch.connection.PAUSES", ())
            load(name, overwrite=True)
        assert indexes_of(client, name) == before and old.is_current() and old.search(QUERY) == hits

        load(name, write_tsv(tmp_path / "new.tsv", {"new": "mond"}), overwrite=True)
        assert not old.is_current() and not old.indexes[0].folder.exists()
        with pytest.raises(ClusterError, match="was rebuilt"):
            old.search(QUERY)
    assert list(scores(name, "moon", cluster=cluster)) == ["new"]
    assert len(indexes_of(client, name) - before) == len(indexes_of(client, name)) == 2


def test_leftovers_of_a_killed_build_are_cleared_by_the_next(tmp_path, cluster, client, load):
    name, pipe = "test-killed", tmp_path / "docs.tsv"
    load(name, shards=1)
    os.mkfifo(pipe)  # nobody writes to it, so the build waits
    flags = ["--cluster", cluster, "--index", name, "--input", pipe, "--language", "de", "--space", "none"]
    with subprocess.Popen([sys.executable, "-m", "clesearch.index", *flags, "--overwrite", "--shards", "1"]) as process:
        deadline = time.monotonic() + 120
        while len(indexes_of(client, name)) < 4 and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
        process.kill()
    left = indexes_of(client, name)
    assert len(left) == 4 and scores(name, "moon", cluster=cluster)
    load(name, shards=1, overwrite=True)
    assert len(indexes_of(client, name) - left) == len(indexes_of(client, name)) == 2


@pytest.mark.parametrize(("module", "step"), [(build, "upload"), (builds, "publish")])
def test_later_of_two_builds_wins(tmp_path, monkeypatch, cluster, client, load, module, step):
    name, original = f"test-race-{step}", getattr(module, step)

    def overtaken(*arguments):
        monkeypatch.setattr(module, step, original)
        load(name, write_tsv(tmp_path / "new.tsv", {"later": "mond"}), shards=1)
        original(*arguments)

    monkeypatch.setattr(module, step, overtaken)
    with pytest.raises(ClusterError, match="a later build"):
        load(name, shards=1)
    assert list(scores(name, "moon", cluster=cluster)) == ["later"] and len(indexes_of(client, name)) == 2


def test_build_without_its_loading_alias_cannot_go_live(monkeypatch, client, load):
    def revoked(connection, built, old, publish=builds.publish):
        client.indices.delete_alias(index=built.documents, name=builds.loading(built.documents))
        publish(connection, built, old)

    monkeypatch.setattr(builds, "publish", revoked)
    with pytest.raises(ClusterError):
        load("test-revoked", shards=1)
    assert not client.indices.get(index="test-revoked*")


def test_what_others_made_is_left_alone(cluster, client, load):
    lookalike = f"test-ours.clesearch-{'0' * 32}"
    client.indices.create(index="test-theirs", body={"aliases": {"test-their-alias": {}}})
    client.indices.create(index=lookalike)
    for name in ("test-theirs", "test-their-alias"):
        with pytest.raises(InputError, match="left alone"):
            load(name, overwrite=True)
        with pytest.raises(InputError, match="not a clesearch index"):
            Searcher(name, "en", cluster=cluster)
    load("test-ours", shards=1)
    client.indices.put_alias(index=",".join(client.indices.get(index="test-ours")), name="test-nickname")
    with pytest.raises(InputError, match="test-nickname"):
        load("test-ours", overwrite=True)
    assert all(client.indices.exists(index=name) for name in (lookalike, "test-their-alias", "test-nickname"))


@pytest.fixture(scope="module")
def aligned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aligned") / "space"
    flags = ["--method", "proc", "--dictionary", DATA / "dictionaries/en-de.train-5k.tsv", "--output", folder]
    for side, code in (("source", "en"), ("target", "de")):
        flags += [f"--{side}-vectors", DATA / f"vectors/{code}.vec.gz", f"--{side}-language", code]
    python("-m", "clesearch.align", *flags)
    return folder


@needs_data
@pytest.mark.parametrize(
    ("name", "topics", "qrels"),
    [("wikiqa", "topics.en.tsv", "qrels.txt"), ("packages", "topics.en-de.en.tsv", "qrels.en-de.txt")],
)
def test_hybrid_is_within_two_points_of_the_local_engine(tmp_path, cluster, load, aligned, name, topics, qrels):
    documents = DATA / name / "docs.de.jsonl.gz"
    topics = dict(islice(read_topics(DATA / name / topics).items(), 0, None, 6))
    qrels = {topic: judged for topic, judged in read_qrels(DATA / name / qrels).items() if topic in topics}
    build_index(documents, tmp_path / "local", "de", space=aligned)
    load(f"test-{name}", documents, space=aligned, stemmer="default")

    def mean_precision(index, **where):
        with Searcher(index, "en", **where) as searcher:
            hits = searcher.batch_search(list(topics.values()), list(topics), k=1000)
        by_topic = evaluate(qrels, {topic: dict(found) for topic, found in hits.items()}, ["map"])["map"].by_topic
        return sum(by_topic.values()) / len(by_topic)

    local, remote = mean_precision(tmp_path / "local"), mean_precision(f"test-{name}", cluster=cluster)
    print(f"{name}, {len(topics)} topics: local {local:.4f}, cluster {remote:.4f}")
    assert local > 0.2 and remote == pytest.approx(local, abs=0.02)


def test_stopping_a_node_gives_a_full_result_or_a_clear_error(tmp_path, cli, cluster, client, planted, load):
    load("test-fragile")
    placed = {shard["node"] for shard in client.cat.shards(index="test-fragile", format="json")}
    assert placed == {"node-1", "node-2"}
    client.cluster.health(index=f"{planted}.*", wait_for_status="green")
    with Searcher(planted, "en", cluster=cluster) as safe, Searcher("test-fragile", "en", cluster=cluster) as fragile:
        hits = safe.search(QUERY, len(DOCUMENTS))
        script("stop", "2")
        assert [safe.search(QUERY, len(DOCUMENTS)) for _ in range(3)] == [hits] * 3
        with pytest.raises(ClusterError, match="shard"):
            fragile.search(QUERY)
    assert scores(planted, QUERY, cluster=cluster) == dict(hits)
    outcome = cli(
        "search", cluster=cluster, index="test-fragile", query=QUERY, topic_language="en", output=tmp_path / "run"
    )
    assert outcome.code == 1 and outcome.err.count("\n") == 1 and "only 2 of 4 shards" in outcome.err
    assert not (tmp_path / "run").exists()
