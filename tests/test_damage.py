"""Damaged, newer and untrusted things to load: a refusal or a rebuild, and never a traceback or foreign code."""

import json
import shutil

import pytest
from support import VECTORS, save_space, scores, snapshot, write

from clesearch import InputError, Searcher, open_space, update_index
from clesearch.index.shard import finish
from clesearch.index.store import Index
from clesearch.support.checksums.files import sampled_checksum
from clesearch.text.languages import LANGUAGES

MANIFESTS = {"index": "manifest.json", "space": "space.json"}


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.stat().st_size}


def rebuildable(folder):
    return files(folder / "dense") | files(folder / "forms")


@pytest.fixture
def copies(tmp_path, cli, collection):
    """A new index and its space."""
    space, index = save_space(tmp_path / "space"), tmp_path / "index"
    assert cli("index", input=collection, language="de", space=space, index=index).code == 0
    return {"index": index, "space": space}


@pytest.fixture
def search(cli, copies):
    return lambda model="hybrid": cli("search", index=copies["index"], query="dog", topic_language="en", model=model)


@pytest.mark.parametrize("kind", MANIFESTS)
@pytest.mark.parametrize("damage", [flipped, lambda content: bytes(len(content))], ids=["one bit", "zeros"])
def test_damage_that_keeps_the_size_is_refused(copies, search, kind, damage):
    for path in sorted(files(copies[kind]) - rebuildable(copies[kind])):
        content = path.read_bytes()
        path.write_bytes(damage(content))
        assert search().refused(f"the {kind} is damaged", path.name)
        path.write_bytes(content)


@pytest.mark.parametrize("kind", MANIFESTS)
def test_lost_or_changed_field_of_a_manifest_is_refused(copies, search, kind):
    path = copies[kind] / MANIFESTS[kind]
    manifest = json.loads(path.read_text())
    without = [{name: value for name, value in manifest.items() if name != lost} for lost in manifest]
    changed = [manifest | {name: value} for name in manifest for value in (None, "fi", [[]], -1)]
    for content in [*without, *changed, [], None]:
        path.write_text(json.dumps(content))
        assert search().refused(f"the {kind} is damaged"), content
    path.write_text(json.dumps(manifest, sort_keys=True))
    assert search().code == 0


def test_space_of_a_later_format_asks_for_an_upgrade(copies, search):
    write(copies["space"] / "space.json", '{"kind": "clesearch space", "format": 999}')
    assert search().refused("format 999", "upgrade")


def test_damaged_derived_data_is_built_again(copies, search):
    expected = search().out, search("agg-add").out
    assert all(expected)
    derived = rebuildable(copies["index"])
    parts = {"forms", "affixes", "centred", "phrases", "whitened", "from-en", "handicaps-en", "agg-add"}
    assert {path.parent.name for path in derived} >= parts
    for path in sorted(derived):
        content = path.read_bytes()
        for damaged in (flipped(content), content[:-1]):
            path.write_bytes(damaged)
            assert (search().out, search("agg-add").out) == expected
            assert path.read_bytes() == content


@pytest.mark.parametrize("part", ["affixes", "indexed/phrases", "indexed/handicaps-en"])
def test_verify_mends_a_part_or_names_it_where_it_is_read_only(copies, search, cli, monkeypatch, part):
    search()
    index = copies["index"]
    before, path = snapshot(index), min((index / "dense" / part).glob("*.npy"))
    path.write_bytes(flipped(path.read_bytes()))
    with monkeypatch.context() as patch:
        patch.setattr(Index, "is_writable", False)
        assert cli("verify", index=index).refused(part, "is damaged")
    assert cli("verify", index=index).code == 0
    assert snapshot(index) == before


@pytest.mark.parametrize("lost", ["dense", "forms", "dense/indexed/centred"])
def test_lost_derived_data_is_built_again(copies, search, lost):
    expected, before = search(), snapshot(copies["index"])
    shutil.rmtree(copies["index"] / lost)
    assert search() == expected and snapshot(copies["index"]) == before


def test_file_that_is_damaged_during_an_update_gets_no_new_checksum(copies, monkeypatch):
    def damage_and_finish(built):
        path = min((built.folder / "lucene").glob("*.fdt"))
        path.write_bytes(flipped(path.read_bytes()))
        finish(built)

    monkeypatch.setattr("clesearch.index.shard_update.finish", damage_and_finish)
    with pytest.raises(InputError, match=r"damaged .*\.fdt"):
        update_index(copies["index"], {"new": "hund"})


def test_what_was_made_from_a_mended_part_is_mended_with_it(tmp_path, copies, search):
    """After an update the words' rows are in another order than they are built in."""
    search()
    update_index(copies["index"], {"new": "welpe " * 500})
    fresh = shutil.copytree(copies["index"], tmp_path / "fresh")
    shutil.rmtree(fresh / "dense")
    path = copies["index"] / "dense/indexed/centred/vectors.npy"
    path.write_bytes(flipped(path.read_bytes()))
    assert scores(copies["index"], "dog moon") == scores(fresh, "dog moon")
    assert snapshot(copies["index"] / "dense") == snapshot(fresh / "dense")


@pytest.mark.parametrize("place", [slice(0, 1), slice(-1, None), slice(3_000_000, 3_200_000)], ids=str)
def test_large_file_is_sampled_from_end_to_end(tmp_path, place):
    content = bytearray(b"x" * 9_000_001)
    before = sampled_checksum(write(tmp_path / "file", bytes(content)))
    content[place] = bytes(len(content[place]))
    assert sampled_checksum(write(tmp_path / "file", bytes(content))) != before


def test_space_without_the_collections_language_is_refused(tmp_path, index):
    other = save_space(tmp_path / "space", {"en": VECTORS["en"], "fi": VECTORS["de"]})
    with pytest.raises(InputError, match="no de; it has en, fi"):
        scores(index, "dog", space=other)


class TestModelFolders:
    @pytest.fixture(params=["encoder", "translator"])
    def kind(self, request):
        return request.param

    @pytest.fixture
    def folder(self, tmp_path, monkeypatch, kind):
        """A tiny model, with a module that leaves a mark if it is ever imported."""
        import transformers

        monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path / "cache"))
        folder = tmp_path / "model"
        if kind == "encoder":
            sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
            model = transformers.BertModel(transformers.BertConfig(vocab_size=6, **sizes))
        else:
            sizes = {"d_model": 4, "d_kv": 4, "d_ff": 4, "num_layers": 1, "num_heads": 1}
            model = transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=6, **sizes))
        model.save_pretrained(folder)
        write(folder / "vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\ndog\n")
        write(folder / "tokenizer_config.json", '{"tokenizer_class": "BertTokenizer"}')
        write(folder / "own.py", f"open({str(tmp_path / 'ran')!r}, 'w').close()\nclass Own: ...\n")
        yield folder
        assert not (tmp_path / "ran").exists()

    @pytest.fixture
    def load(self, kind, folder, index):
        if kind == "encoder":
            return lambda: open_space(folder).embed(LANGUAGES["en"], ["dog"])
        return lambda: Searcher(index, "en", model="mt-ir", translator=str(folder)).close()

    @staticmethod
    def add_module(folder, name):
        types = ["sentence_transformers.models.Transformer", "sentence_transformers.models.Pooling", name]
        places = zip(["", "pooling", "last"], types, strict=True)
        modules = [{"idx": n, "name": str(n), "path": path, "type": type_} for n, (path, type_) in enumerate(places)]
        write(folder / "modules.json", json.dumps(modules))
        write(folder / "pooling" / "config.json", '{"word_embedding_dimension": 4}')
        write(folder / "last" / "config.json", '{"in_features": 4, "out_features": 4, "bias": false}')

    def test_pickled_weights_are_refused(self, folder, load):
        import torch
        from safetensors.torch import load_file

        load()
        torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
        (folder / "model.safetensors").unlink()
        with pytest.raises(InputError, match="safetensors"):
            load()

    def test_weights_that_were_cut_short_are_refused(self, folder, load):
        path = folder / "model.safetensors"
        path.write_bytes(path.read_bytes()[:-20])
        with pytest.raises(InputError, match="safetensors"):
            load()

    def test_code_of_its_own_is_refused(self, folder, load):
        classes = dict.fromkeys(["AutoConfig", "AutoModel", "AutoModelForSeq2SeqLM"], "own.Own")
        write(folder / "config.json", json.dumps({"model_type": "own", "auto_map": classes}))
        with pytest.raises(InputError):
            load()

    @pytest.mark.parametrize("kind", ["encoder"])
    def test_foreign_class_in_modules_json_is_refused(self, folder, load, monkeypatch):
        monkeypatch.syspath_prepend(folder)
        self.add_module(folder, "own.Own")
        with pytest.raises(InputError):
            load()

    @pytest.mark.parametrize("kind", ["encoder"])
    def test_pickled_weights_of_a_later_module_are_refused(self, folder, load):
        import torch

        self.add_module(folder, "sentence_transformers.models.Dense")
        torch.save({"linear.weight": torch.eye(4)}, folder / "last" / "pytorch_model.bin")
        with pytest.raises(InputError, match="safetensors"):
            load()
