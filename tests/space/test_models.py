"""How an encoder is identified, loaded and shared, with tiny untrained models."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding, Transformer
from support import write
from tokenizers import Tokenizer
from transformers import BertConfig, BertModel, BertTokenizerFast

from clesearch import InputError, Searcher, build_index, open_space, update_index
from clesearch.space import DEFAULT_ENCODER, MINILM, PINNED_REVISIONS, encoded, hub
from clesearch.space.encoder import Encoder
from clesearch.space.sources import fingerprints_of, reopen_space
from clesearch.text.languages import LANGUAGES

WORDS = ["dog", "cat", "dog cat", "moon"]
ENGLISH = LANGUAGES["en"]
NAME, COMMIT = "someone/tiny", "a" * 40
PROMPTED = {"prompts": {"query": "query: "}, "default_prompt_name": "query"}


@pytest.fixture(autouse=True)
def empty_word_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path / "cache"))


def save_model(folder, kind="bert", **settings):
    torch.manual_seed(0)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dog", "cat", "moon", "query", ":"]
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    write(folder / "vocab.txt", "\n".join(tokens))
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    if kind == "static":
        modules = [StaticEmbedding(Tokenizer.from_file(str(folder / "tokenizer.json")), embedding_dim=8)]
    else:
        modules = [Transformer(str(folder)), Pooling(8, include_prompt=kind == "bert")]
    SentenceTransformer(modules=modules, device="cpu", **settings).save(str(folder), create_model_card=False)
    return folder


def like_sentence_transformers(folder, **settings):
    vectors = SentenceTransformer(str(folder), device="cpu").encode(WORDS, **settings)
    return pytest.approx(vectors, rel=1e-3, abs=1e-4)


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """A model's place in a cache of Hugging Face's, with the hub out of reach."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "hub" / "models--someone--tiny"
    write(repository / "refs" / "main", COMMIT)
    return repository / "snapshots" / COMMIT


@pytest.mark.parametrize("settings", [{}, PROMPTED], ids=["plain", "prompted"])
@pytest.mark.parametrize("kind", ["bert", "bert that pools without the prompt", "static"])
def test_vectors_are_those_of_sentence_transformers(tmp_path, kind, settings):
    folder = save_model(tmp_path / "model", kind, **settings)
    reopened = reopen_space(open_space(folder).reference, tmp_path)
    assert reopened.embed(ENGLISH, WORDS) == like_sentence_transformers(folder)


def test_hub_model_is_the_same_whichever_files_are_cached(tmp_path, snapshot):
    save_model(snapshot)
    reference = open_space(NAME).reference
    (snapshot / "vocab.txt").unlink()
    assert open_space(NAME).reference == reference
    assert reopen_space(reference, tmp_path).embed(ENGLISH, WORDS) == like_sentence_transformers(snapshot)


def test_model_that_another_library_cached_opens_without_the_hub(snapshot, monkeypatch):
    def incomplete(*_, **__):
        raise OSError("a file is missing")

    save_model(snapshot)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", incomplete)
    assert hub.model_folder(NAME) == snapshot
    (snapshot / "model.safetensors").unlink()
    with pytest.raises(InputError, match="a file is missing"):
        hub.model_folder(NAME)


def test_pinned_revision_is_taken_whatever_main_is(snapshot, monkeypatch):
    save_model(snapshot)
    save_model(snapshot.with_name("b" * 40))
    latest = open_space(NAME)
    monkeypatch.setitem(PINNED_REVISIONS, NAME, "b" * 40)
    assert open_space(NAME).reference["revision"] == "b" * 40
    assert open_space(NAME).fingerprint != latest.fingerprint


def test_format_1_reference_to_the_hub_opens_and_is_the_space_of_that_name(tmp_path, snapshot, space):
    save_model(snapshot)
    recorded = {"kind": "encoder", "model": NAME, "revision": COMMIT, "fingerprint": "0123456789abcdef"}
    reopened = reopen_space(recorded, tmp_path)
    assert reopened.embed(ENGLISH, WORDS) == like_sentence_transformers(snapshot)
    assert fingerprints_of(recorded) == {reopened.fingerprint, open_space(NAME).fingerprint}
    assert open_space([NAME, space]).fingerprint in fingerprints_of(open_space([reopened, space]).reference)


@pytest.mark.parametrize("on_hub", [True, False])
def test_format_1_reference_stays_without_the_prompt(tmp_path, snapshot, on_hub):
    save_model(snapshot, **PROMPTED)
    model, revision = (NAME, COMMIT) if on_hub else (str(snapshot), None)
    recorded = {"kind": "encoder", "model": model, "revision": revision}
    recorded["fingerprint"] = hub.folder_fingerprint(snapshot)
    fresh = open_space(model)
    assert fresh.embed(ENGLISH, WORDS) != like_sentence_transformers(snapshot, prompt="")
    assert reopen_space(recorded, tmp_path).embed(ENGLISH, WORDS) == like_sentence_transformers(snapshot, prompt="")
    assert fresh.fingerprint not in fingerprints_of(recorded)


def test_format_1_index_takes_its_model_by_name_as_the_indexed_space(tmp_path, snapshot):
    save_model(snapshot)
    index, released = tmp_path / "index", encoded.EncodedSpace(NAME, COMMIT, hub.folder_fingerprint(snapshot))
    build_index(write(tmp_path / "docs.tsv", "a\tdog\nb\tcat\n"), index, "en", space=released)
    update_index(index, delete=["b"], space=NAME)
    with Searcher(index, "en", model="agg-add", space=NAME) as searcher:
        assert [hit.docid for hit in searcher.search("dog")] == ["a"]
    assert {path.name for path in (index / "dense").iterdir()} - {"affixes"} == {"indexed"}


def in_place_of(model, snapshot):
    """A tiny model under a pinned model's name and commit."""
    return save_model(snapshot.parents[2] / f"models--{model.replace('/', '--')}/snapshots" / PINNED_REVISIONS[model])


@pytest.mark.parametrize("model", [MINILM, DEFAULT_ENCODER])
def test_index_that_records_no_head_goes_on_using_the_whole_model(tmp_path, snapshot, model):
    class Released(encoded.EncodedSpace):
        @property
        def reference(self):
            return {key: super(Released, self).reference[key] for key in ("kind", "model", "revision", "fingerprint")}

    folder, index = in_place_of(model, snapshot), tmp_path / "index"
    released = Released(model, PINNED_REVISIONS[model], "0123456789abcdef")
    build_index(write(tmp_path / "docs.tsv", "a\tdog\nb\tcat\n"), index, "en", space=released)
    update_index(index, {"c": "moon"})
    with Searcher(index, "en", model="agg-add") as searcher:
        assert searcher.search("moon")[0].docid == "c"
    recorded = json.loads((index / "manifest.json").read_text())["space"]
    assert recorded["model"] == model
    assert reopen_space(recorded, index).embed(ENGLISH, WORDS) == like_sentence_transformers(folder)


def test_minilm_has_a_short_name_unless_a_folder_has_it(tmp_path, snapshot, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = in_place_of(MINILM, snapshot)
    assert open_space("minilm").reference == open_space(MINILM).reference
    assert open_space("minilm").embed(ENGLISH, WORDS) == like_sentence_transformers(folder)
    save_model(tmp_path / "minilm")
    assert open_space("minilm").reference["model"] == str(tmp_path / "minilm")


def test_folder_that_has_changed_is_refused(tmp_path):
    reference = open_space(save_model(tmp_path / "model")).reference
    save_model(tmp_path / "model", "static")
    with pytest.raises(InputError, match="has changed"):
        reopen_space(reference, tmp_path).embed(ENGLISH, WORDS)


@pytest.mark.parametrize("fault", ["cut weights", "no pooling", "no such prompt"])
def test_unusable_model_is_refused_before_the_collection_is_read(tmp_path, fault):
    folder = save_model(tmp_path / "model")
    if fault == "cut weights":
        write(folder / "model.safetensors", (folder / "model.safetensors").read_bytes()[:-20])
    elif fault == "no pooling":
        write(folder / "modules.json", json.dumps(json.loads((folder / "modules.json").read_text())[:1]))
    else:
        write(folder / "config_sentence_transformers.json", '{"default_prompt_name": "query"}')
    collection = write(tmp_path / "docs.jsonl", '{"id": "a", "contents": "dog"}\n{broken\n')
    with pytest.raises(InputError) as refusal:
        build_index(collection, tmp_path / "index", "en", space=folder)
    assert str(refusal.value).startswith(str(folder))


def test_one_new_word_gets_through_while_another_language_is_encoded(tmp_path, monkeypatch):
    space, threads = open_space(save_model(tmp_path / "model")), torch.get_num_threads()
    started, may_finish, encode_batch = threading.Event(), threading.Event(), Encoder._encode_batch

    def held_up(encoder, batch, size):
        if batch[0][0].startswith("long"):
            started.set()
            may_finish.wait()
        return encode_batch(encoder, batch, size)

    monkeypatch.setattr(Encoder, "_encode_batch", held_up)
    many = [f"long{number}" for number in range(2_000)]
    with ThreadPoolExecutor(2) as pool:
        long = pool.submit(space.embed, LANGUAGES["de"], many)
        try:
            assert started.wait(60)
            assert np.any(pool.submit(space.embed, ENGLISH, ["dog"]).result(60))
            assert not long.done()
        finally:
            may_finish.set()
        assert np.any(long.result())
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == threads


def test_no_thread_is_left_after_a_build(tmp_path, collection, tiny_model):
    script = (
        "import sys, threading\n"
        "from clesearch import build_index\n"
        "build_index(sys.argv[1], sys.argv[2], 'de', space=sys.argv[3])\n"
        "print([thread.name for thread in threading.enumerate()])"
    )
    command = [sys.executable, "-c", script, collection, tmp_path / "index", tiny_model]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "['MainThread']\n"
