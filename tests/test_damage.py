"""Damaged, newer and untrusted things to load: a refusal or a rebuild, and never a traceback or foreign code."""

import json

import pytest
from support import VECTORS, save_space, scores, write

from clesearch import InputError, Searcher, open_space
from clesearch.checksums import checksum
from clesearch.space.cache import WordCache
from clesearch.text.languages import LANGUAGES

MANIFESTS = {"index": "manifest.json", "space": "space.json"}


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def files(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.stat().st_size}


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
    for path in sorted(files(copies[kind])):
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


def test_damaged_data_that_a_search_derived_is_built_again(copies, search):
    built = files(copies["index"])
    expected = search(), search("agg-add")
    assert all(outcome.out for outcome in expected)
    derived = files(copies["index"]) - built
    assert derived
    for path in sorted(derived):
        content = path.read_bytes()
        for damaged in (flipped(content), content[:-1]):
            path.write_bytes(damaged)
            assert (search(), search("agg-add")) == expected
            assert path.read_bytes() == content


@pytest.mark.parametrize("place", [slice(0, 1), slice(-1, None), slice(3_000_000, 3_200_000)], ids=str)
def test_large_file_is_sampled_from_end_to_end(tmp_path, place):
    content = bytearray(b"x" * 9_000_001)
    before = checksum(write(tmp_path / "file", bytes(content)))
    content[place] = bytes(len(content[place]))
    assert checksum(write(tmp_path / "file", bytes(content))) != before


def test_space_without_the_collections_language_is_refused(tmp_path, index):
    other = save_space(tmp_path / "space", {"en": VECTORS["en"], "fi": VECTORS["de"]})
    with pytest.raises(InputError, match="no de; it has en, fi"):
        scores(index, "dog", space=other)


def test_damaged_word_cache_is_named_as_safe_to_delete(tmp_path, monkeypatch):
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path))
    WordCache("model").put({"dog": b"vector"})
    [path] = files(tmp_path)
    path.write_bytes(b"x" * path.stat().st_size)
    with pytest.raises(OSError, match="safe to delete"):
        WordCache("model").get(["dog"])


def test_word_cache_that_cannot_be_written_warns_once(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("CLESEARCH_CACHE", str(write(tmp_path / "file", "")))
    cache = WordCache("model")
    cache.put({"dog": b"vector"})
    assert cache.get(["dog"]) == {}
    assert caplog.text.count("CLESEARCH_CACHE") == 1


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
