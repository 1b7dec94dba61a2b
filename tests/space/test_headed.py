"""A model's first layers with a head, on the tiny model."""

import runpy
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import ROOT
from tiny_model import DIMENSIONS, HEAD_LAYERS, LAYERS, LETTERS, TOKENS

from clesearch import InputError, open_space
from clesearch.space import HEAD_IN_FOLDER, headed
from clesearch.space.gpu import DeviceProducts
from clesearch.space.headed import HeadedEncoder
from clesearch.space.pieces import MAX_TOKENS, WordPieces
from clesearch.space.shallow import ShallowBert
from clesearch.space.sources import reopen_space
from clesearch.support.arrays import unit
from clesearch.text.languages import LANGUAGES

TEXTS = ["dog", "cat", "dog cat", "moon", "Häuser"]
"""In the order of their number of tokens."""
ENGLISH = LANGUAGES["en"]


@pytest.fixture(scope="module")
def encode(tiny_model):
    encoder = HeadedEncoder(tiny_model, tiny_model / HEAD_IN_FOLDER)

    def in_order(*texts):
        found = {text: row for batch, rows in encoder.encode(texts) for text, row in zip(batch, rows, strict=True)}
        return np.array([found[text] for text in texts])

    return in_order


def by_transformers(folder, ids, layers):
    """Before each layer, [CLS] and [SEP] are put back to the states that they have around [MASK]."""
    import torch
    from transformers import BertModel

    model = BertModel.from_pretrained(folder).eval()
    first, mask, last = (TOKENS.index(name) for name in ("[CLS]", "[MASK]", "[SEP]"))
    with torch.no_grad():
        around_mask = model(torch.tensor([[first, mask, last]]), output_hidden_states=True).hidden_states
        states = model.embeddings(torch.tensor([[first, *ids, last]]))
        for layer, fixed in zip(model.encoder.layer[:layers], around_mask, strict=False):
            states[0, [0, -1]] = fixed[0, [0, -1]]
            states = layer(states)[0].reshape(states.shape)
    return states[0, 1:-1].mean(dim=0).numpy()


@pytest.mark.parametrize("layers", [1, LAYERS])
def test_layers_are_those_of_transformers(tiny_model, layers):
    bert = ShallowBert(tiny_model, layers)
    ids = list(map(bert.pieces, TEXTS))
    assert [TOKENS[number] for number in ids[3]] == ["m", "##o", "##o", "##n"]
    expected = unit(np.array([by_transformers(tiny_model, text, layers) for text in ids]))
    assert bert(ids) == pytest.approx(expected, abs=3e-4)


def test_pieces_are_those_of_the_tokenizers_library(tiny_model):
    from tokenizers import Tokenizer

    theirs, ours = Tokenizer.from_file(str(tiny_model / "tokenizer.json")), WordPieces(tiny_model / "tokenizer.json")
    rng, parts = np.random.default_rng(0), [*LETTERS, "dog", "cat", "Munich", " ", "-", "##", "Ꭳ", "中", "\u200b", "\0"]
    texts = ["".join(rng.choice(parts, rng.integers(0, 8))) for _ in range(2000)] + ["a" * 100, "a" * 101]
    for text in texts:
        ids = theirs.encode(text, add_special_tokens=False).ids
        assert ours(text) == [number for number in ids if TOKENS[number] != "[UNK]"][:MAX_TOKENS], text


def test_folder_with_a_head_uses_it_also_when_reopened(tmp_path, tiny_model):
    bert, head = ShallowBert(tiny_model, HEAD_LAYERS), load_file(tiny_model / HEAD_IN_FOLDER)
    expected = unit((bert(list(map(bert.pieces, TEXTS))) - head["centre"]) @ head["matrix"])
    reopened = reopen_space(open_space(tiny_model).reference, tmp_path)
    assert reopened.embed(ENGLISH, TEXTS) == pytest.approx(expected, abs=1e-3)


def test_vector_depends_on_its_text_alone(encode):
    rng = np.random.default_rng(0)
    crowd = ["".join(rng.choice(list(LETTERS), rng.integers(1, 12))) for _ in range(400)]
    alone = np.vstack([encode(text) for text in TEXTS])
    for size in (0, 1, 7, 400):
        assert np.array_equal(encode(*crowd[:size], *TEXTS)[size:], alone), size


def test_many_words_go_to_torchs_device_and_few_do_not(encode, monkeypatch):
    """The CPU stands in for a GPU."""
    expected, asked = encode(*TEXTS), []
    monkeypatch.setattr(headed, "usable_gpu", lambda: asked.append(True) or "cpu")
    assert np.array_equal(encode(*TEXTS), expected) and not asked
    monkeypatch.setattr(headed, "_GPU_FROM", 0)
    products, multiply = [], DeviceProducts.__call__
    monkeypatch.setattr(DeviceProducts, "__call__", lambda *given: products.append(1) or multiply(*given))
    assert encode(*TEXTS) == pytest.approx(expected, abs=1e-5) and len(products) == 6 * HEAD_LAYERS


def test_unknown_script_gives_zeros_and_leaves_the_rest_of_a_phrase(encode):
    vectors = encode("ᏣᎳᎩ", "ⵜⴰⵎⴰⵣⵉⵖⵜ", "", "dog ᏣᎳᎩ", "dog")
    assert np.array_equal(vectors[:3], np.zeros((3, DIMENSIONS)))
    assert np.array_equal(vectors[3], vectors[4]) and vectors[4].any()


def test_letter_case_is_that_with_the_fewest_pieces_or_else_as_written(encode):
    assert np.array_equal(encode("munich", "MUNICH", "nato", "DOG Cat"), encode("Munich", "Munich", "NATO", "dog cat"))
    assert not np.allclose(encode("bill"), encode("Bill"))
    assert not np.allclose(encode("moon"), encode("Moon"))


def test_long_text_is_cut(encode):
    assert np.array_equal(encode("dog " * 1000), encode("dog " * MAX_TOKENS))


@pytest.mark.parametrize(("width", "layers"), [(5, HEAD_LAYERS), (None, LAYERS + 1)], ids=["width", "layers"])
def test_head_of_another_model_is_refused(tmp_path, tiny_model, width, layers):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    head = {name: values[:width] for name, values in load_file(tiny_model / HEAD_IN_FOLDER).items()}
    save_file(head, folder / HEAD_IN_FOLDER, {"layers": str(layers)})
    with pytest.raises(InputError, match="fits its head"):
        open_space(folder)


def test_fit_recovers_the_strongest_directions_of_a_planted_map():
    script, rng = runpy.run_path(str(ROOT / "scripts" / "fit_head.py")), np.random.default_rng(0)
    strengths = np.array([8, 4, 2, 1, 0.1, 0.05])
    sources, targets = (np.linalg.qr(rng.normal(size=(size, 6)))[0] for size in (12, 9))
    offset, inputs = rng.normal(size=12), rng.normal(size=(20_000, 12))
    outputs = (inputs @ sources * strengths) @ targets.T + rng.normal(0, 0.1, (len(inputs), 9))
    head = script["fit"](inputs + offset, outputs, 4)

    unseen = rng.normal(size=(30, 12))
    found = unit((unseen + offset - head["centre"]) @ head["matrix"])
    expected = unit((unseen @ sources * strengths ** (1 - 2 * script["WHITENING"]))[:, :4])
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=0.05)
