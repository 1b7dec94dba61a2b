"""The shipped configurations, on miniature data in the real folder layouts."""

import csv
import gzip
import tomllib
from contextlib import chdir

import numpy as np
import pytest
from support import write, write_jsonl, write_tsv, write_vec

from clesearch.experiment import SHIPPED

FOLDERS = {
    "de": ("german", ["der_spiegel", "fr_rundschau", "sda94", "sda95"]),
    "fi": ("finnish", ["aamu"]),
    "it": ("italian", ["la_stampa", "sda_italian", "agz95"]),
    "nl": ("dutch", ["nrc_handelsblad", "algemeen_dagblad"]),
    "ru": ("russian", ["xml"]),
}
CODES = ["en", *FOLDERS]
MEANINGS = [a + b for a in "bdfgklmp" for b in "aeiouy"]
SENTENCES = [MEANINGS[start : start + 4] for start in range(0, len(MEANINGS), 4)]
SHORT = {
    "MUSE": {"epochs": 1, "epoch_size": 64, "hidden": 8, "refinements": 1},
    "ICP": {"restarts": 1, "epochs": 1, "full_epochs": 1, "mutual_epochs": 1, "components": 4, "refinements": 1},
    "VecMap": {"patience": 2},
    "CL-CD": {"dimension": 8, "min_count": 1},
}


def word(code, meaning):
    return f"{code}{'ж' if code == 'ru' else 'ä'}{meaning}"


def text(code, meanings):
    return " ".join(word(code, meaning) for meaning in meanings)


def write_clef(root):
    for code in CODES:
        for year in (2001, 2002, 2003):
            topics = "".join(
                f"<top>\n<num> C04{n} </num>\n<{code.upper()}-title> {text(code, words[:2])} </{code.upper()}-title>\n"
                f"<{code.upper()}-desc> {text(code, words[2:])} </{code.upper()}-desc>\n</top>\n"
                for n, words in enumerate(SENTENCES[:3])
            )
            encoding = "utf-8" if code == "ru" else "latin-1"
            write(root / f"Topics/{year}/Top-{code}{str(year)[2:]}.txt", topics.encode(encoding))
            if code in FOLDERS:
                name = FOLDERS[code][0] if year < 2003 else code.upper()
                write(root / f"RelAssess/{year}/qrels_{name}", "".join(f"4{n} 0 DOC-{n} 1\n" for n in range(3)))
        language, papers = FOLDERS.get(code, ("", []))
        for place, paper in enumerate(papers):
            documents = "".join(
                f"<DOC>\n<DOCNO>DOC-{n}</DOCNO>\n<TEXT>{text(code, SENTENCES[n])} & Co</TEXT>\n</DOC>\n"
                for n in range(len(SENTENCES))
                if (n < 3 and not place) or (n >= 3 and n % len(papers) == place)
            )
            write(root / "DocumentData" / language / paper / "940101.gz", gzip.compress(documents.encode(encoding)))
            write(root / "DocumentData" / language / paper / "paper.dtd", "<!ELEMENT DOC>")


def write_translators(root):
    """An untrained model for each pair."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

    tokenizer = Tokenizer(models.WordLevel({"<pad>": 0, "</s>": 1, "<unk>": 2}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(root / "model")
    sizes = {"vocab_size": 3, "d_model": 4, "d_kv": 2, "d_ff": 4, "num_layers": 1, "num_heads": 1}
    T5ForConditionalGeneration(T5Config(**sizes, decoder_start_token_id=0)).save_pretrained(root / "model")
    for source in CODES:
        for target in CODES:
            (root / f"opus-mt-{source}-{target}").symlink_to("model")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home, rng = tmp_path_factory.mktemp("papers"), np.random.default_rng(0)
    data, meanings = home / "data", rng.normal(size=(len(MEANINGS), 8))
    for code in CODES:
        vectors = meanings @ np.linalg.qr(rng.normal(size=(8, 8)))[0]
        write_vec(data / f"vectors/wiki.{code}.vec", dict(zip(text(code, MEANINGS).split(), vectors, strict=True)))
        for other in CODES:
            for name, part in {
                "train.freq.5k": MEANINGS[:36],
                "train.freq.1k": MEANINGS[:24],
                "test.freq.2k": MEANINGS[36:],
            }.items():
                path = data / f"dictionaries/{code}-{other}/yacle.{name}.{code}-{other}.tsv"
                write_tsv(path, {word(code, meaning): word(other, meaning) for meaning in part})
        for side in ("en", code):
            lines = [text(side, words) for words in SENTENCES]
            write(data / f"europarl/europarl-v7.{code}-en.{side}", "\n".join(lines) + "\n")
            write_jsonl(data / f"comparable/en-{code}.{side}.jsonl", dict(enumerate(lines * 2)))
    write_clef(data / "clef")
    write_translators(home / "translators")
    return home


@pytest.mark.parametrize(("name", "figures"), [("table1", 63), ("table2", 207), ("table3", 138), ("poster", 128)])
def test_runs_to_the_end(cli, home, name, figures):
    config = tomllib.loads((SHIPPED / f"{name}.toml").read_text(encoding="utf-8"))
    changes = [
        f"{space['name']}.options.{option}={value}"
        for space in config["space"]
        for option, value in SHORT.get(space["name"].replace("CL-UNSUP", "MUSE"), {}).items()
    ]
    variables = {"translators": home / "translators", "queries": 4, "documents": 12}
    changes += [f"{variable}={value}" for variable, value in variables.items() if variable in config["variables"]]
    with chdir(home):
        outcome = cli("experiment", name, *(f"--set={change}" for change in changes))
    assert outcome.code == 0, outcome.err[-3000:]
    with (home / "results" / name / "results.csv").open(encoding="utf-8-sig") as stream:
        cells = list(csv.DictReader(stream))
    assert all(cell["value"] for cell in cells)
    assert sum(bool(cell["published"]) for cell in cells) == figures
    exact = [cell for cell in cells if cell["space"] in ("Proc", "CL-WT") and cell["model"] in ("", "TbT-QT")]
    assert exact and {float(cell["value"]) for cell in exact} == {1}, "the planted rotations are recovered"


def test_everything_missing_is_listed_with_its_source(cli, tmp_path):
    with chdir(tmp_path):
        outcome = cli("experiment", "table2")
    assert outcome.code == 2 and not list(tmp_path.iterdir())
    for part in ("catalog.elra.info", "fasttext.cc", "xling-eval", "wiki.ru.vec", "Top-fi03.txt", "german/sda95"):
        assert part in outcome.err
