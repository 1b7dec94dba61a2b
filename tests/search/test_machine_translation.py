"""What a translation model is given, with tiny untrained Marian models."""

import io
import json

import pytest
import sentencepiece
from support import write
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from clesearch import InputError
from clesearch.search.papers import machine_translation
from clesearch.search.papers.machine_translation import MachineTranslation
from clesearch.text.languages import find_language

pytestmark = pytest.mark.filterwarnings("ignore:Recommended")
TAGS = "ara arz cmn_Hans cmn_Hant deu gsw ltz nno nob pt pt_BR rus tgl_Latn yue zzz9".split()  # noqa: SIM905


def save_marian(folder, tags=()):
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["dog"]), model_writer=pieces, model_type="word", vocab_size=4, minloglevel=2
    )
    tokens = ["</s>", "<unk>", "<pad>", "▁dog", *(f">>{tag}<<" for tag in tags)]
    vocabulary = write(folder / "vocab.json", json.dumps({token: number for number, token in enumerate(tokens)}))
    spm = str(write(folder / "source.spm", pieces.getvalue()))
    MarianTokenizer(spm, spm, str(vocabulary)).save_pretrained(folder)
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 4}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    config = MarianConfig(vocab_size=len(tokens), d_model=4, pad_token_id=2, decoder_start_token_id=2, **sizes)
    MarianMTModel(config).save_pretrained(folder)
    return folder


def translator(source, target, folder):
    return MachineTranslation(find_language(source), find_language(target), str(folder))


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    return save_marian(tmp_path_factory.mktemp("marian"), TAGS)


@pytest.mark.parametrize(
    ("target", "tag"),
    [("de", "deu"), ("zh", "cmn_Hans"), ("no", "nob"), ("ar", "ara"), ("pt", "pt"), ("tl", "tgl_Latn")],
)
def test_model_is_given_the_token_of_the_target_language(multilingual, monkeypatch, target, tag):
    given, generate = [], MarianMTModel.generate

    def recording(model, **inputs):
        given.extend(inputs["input_ids"].tolist())
        return generate(model, **inputs)

    monkeypatch.setattr(MarianMTModel, "generate", recording)
    translator("en", target, multilingual)(["dog"])
    assert given == [[4 + TAGS.index(tag), 3, 0]]


@pytest.mark.parametrize("target", ["fi", "da", "uk", "af"])
def test_model_without_a_token_for_the_target_is_refused(multilingual, target):
    with pytest.raises(InputError, match=f"no >>xxx<< token for {target}"):
        translator("en", target, multilingual)


def test_missing_pair_goes_through_english(tmp_path, monkeypatch, caplog):
    def marked(step, sentences):
        return [f"{text} {step._model.name_or_path[-5:]}" for text in sentences]

    monkeypatch.setattr(machine_translation._Step, "_translate", marked)
    save_marian(tmp_path / "opus-mt-de-en")
    with pytest.raises(InputError, match=r"opus-mt-de-ru.*through English.*opus-mt-en-ru.*--translator"):
        translator("de", "ru", tmp_path / "opus-mt-de-ru")
    save_marian(tmp_path / "opus-mt-en-ru")
    assert translator("de", "ru", tmp_path / "opus-mt-de-ru")(["Hund"]) == ["Hund de-en en-ru"]
    assert "go through English" in caplog.text
    save_marian(tmp_path / "opus-mt-de-ru")
    assert translator("de", "ru", tmp_path / "opus-mt-de-ru")(["Hund"]) == ["Hund de-ru"]


def test_hub_model_is_loaded_from_the_fetched_folder_alone(tmp_path, monkeypatch):
    folder = save_marian(tmp_path / "snapshot")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: str(folder))
    assert len(translator("en", "de", "someone/marian")(["dog"])) == 1
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match=r"someone/marian: has no safetensors weights.*save_pretrained"):
        translator("en", "de", "someone/marian")
