"""torch may be missing. The default path never loads it, since on macOS its OpenMP clashes with that of faiss."""

import subprocess
import sys

import pytest
from support import SAMPLE, VECTORS, modules_loaded_by, python, snapshot, write_vec
from tiny_model import save_tiny_model

from clesearch import InputError, Searcher
from clesearch.space import HEAD_IN_FOLDER
from clesearch.support import pytorch

HIDE_TORCH = """
import sys
from importlib.machinery import PathFinder

class WithoutTorch(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name == "torch" else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTorch
"""

DEFAULT_PATH = """
from clesearch import Searcher, build_index, update_index

build_index({collection!r}, {index!r}, "de")
update_index({index!r}, {{"new": "Ein Nashorn ist aus dem Zoo entlaufen."}})
with Searcher({index!r}, "en") as searcher:
    assert searcher.search("rhinoceros escaped from the zoo")[0].docid == "new"
"""

ALIGN_ALL = """
import numpy as np
from numpy._core._multiarray_umath import __cpu_features__
from clesearch import make_method
from clesearch.align.methods import METHODS
from clesearch.space.vectors import WordVectors
from clesearch.text.languages import LANGUAGES

__cpu_features__["AVX512VNNI"] = True  # with this and 64 dimensions, neighbour search would use torch
matrix = np.random.default_rng(0).normal(size=(200, 64)).astype(np.float32)
source, target = (WordVectors(LANGUAGES[code], [f"w{row}" for row in range(200)], matrix) for code in ("en", "de"))
pairs = np.column_stack([np.arange(150), np.arange(150)])
for name in METHODS.keys() - {"muse", "cl-unsup", "icp", "cl-cd"}:  # cl-cd takes documents
    x, y = make_method(name, options={"patience": 2} if name == "vecmap" else {}).fit(source, target, pairs)
    print(name, ((x @ y.T).argmax(axis=1) == np.arange(200)).mean())
"""


@pytest.fixture
def no_torch(monkeypatch):
    monkeypatch.setattr(pytorch, "has_torch", lambda: False)


def test_the_default_path_never_imports_torch(tmp_path):
    code = DEFAULT_PATH.format(collection=str(SAMPLE / "de.jsonl"), index=str(tmp_path / "index"))
    assert not modules_loaded_by(code) & {"torch", "transformers", "sentence_transformers"}


def test_other_alignment_methods_work():
    accuracies = dict(line.split() for line in python("-c", HIDE_TORCH + ALIGN_ALL).splitlines())
    assert accuracies.keys() >= {"auto", "proc", "proc-b", "cca", "rcsls", "vecmap"}
    assert min(map(float, accuracies.values())) > 0.9


@pytest.mark.parametrize("method", ["muse", "cl-unsup", "icp"])
def test_methods_written_in_torch_are_refused(no_torch, cli, tmp_path, method):
    flags = {}
    for role, code in [("source", "en"), ("target", "de")]:
        flags |= {f"{role}_language": code, f"{role}_vectors": write_vec(tmp_path / f"{code}.vec", VECTORS[code])}
    before = snapshot(tmp_path)
    assert cli("align", method=method, output=tmp_path / "space", **flags).refused("needs torch", "--cuda")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("settings", [{"rerank": True}, {"model": "mt-ir"}], ids=["rerank", "mt-ir"])
def test_searches_that_need_torch_are_refused(no_torch, cli, index, settings):
    assert cli("search", index=index, query="dog", topic_language="en", **settings).refused("needs torch")
    with pytest.raises(InputError, match="needs torch"), Searcher(index, "en", **settings) as searcher:
        searcher.search("dog")


def test_an_encoder_without_a_head_is_refused(no_torch, cli, collection, tmp_path):
    model = save_tiny_model(tmp_path / "model")
    (model / HEAD_IN_FOLDER).unlink()
    assert cli("index", input=collection, language="de", space=model, index=tmp_path / "index").refused("needs torch")


def test_a_server_with_a_translator_is_refused_at_its_start(no_torch, cli, index):
    assert cli("serve", index=index, port=0, translator="some/model").refused("needs torch")


def test_a_module_of_pyserini_that_imports_torch_is_refused():
    code = HIDE_TORCH + "from clesearch.lucene.__main__ import main; main(['pyserini.encode'])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert line.startswith("error: pyserini.encode needs torch")
