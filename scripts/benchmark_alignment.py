"""Quality, time and memory of each alignment method, English to German, and of its authors' code if that is given."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from testbed import Testbed, command, measure, measure_call, print_row

from clesearch import align_vectors, load_vectors, open_space, read_dictionary
from clesearch.eval.lexicon import evaluate_lexicon

_FEW_WORDS = 2_000

# The dictionary's size, and the flags.
ROWS = {
    "proc": ("5k", "--method proc"),
    "proc-1k": ("1k", "--method proc"),
    "proc-b": ("1k", "--method proc-b"),
    "cca": ("5k", "--method cca"),
    "cca-textbook": ("5k", "--method cca --option textbook=true"),
    "cl-wt": ("5k", "--method cl-wt"),
    "rcsls": ("5k", "--method rcsls"),
    "auto": ("5k", "--method auto"),
    "auto-none": (None, "--method auto"),
    "vecmap-4000": (None, "--method vecmap --option words=4000"),
    "vecmap": (None, "--method vecmap"),
    "muse": (None, "--method muse"),
    "icp": (None, "--method icp"),
}


def our_methods(testbed: Testbed) -> None:
    test = read_dictionary(testbed.data / "dictionaries/en-de.test-2k.tsv")
    print_row("Flags", "Pairs", "MRR", "P@1", "Check", "Seconds", "GB", "Small, s", "GB", header=True)
    folder = testbed.work / "aligned"
    for name in testbed.methods:
        size, flags = ROWS[name]
        dictionary = ["--dictionary", testbed.data / f"dictionaries/en-de.train-{size}.tsv"] if size else []
        output = ["--output", folder, "--overwrite", "--keep-failed"]
        align = command("align", *flags.split(), *testbed.vector_flags(), *dictionary, *output)
        small, run = measure([*align, "--max-words", str(_FEW_WORDS)]), measure(align)
        space = open_space(folder)
        scores = evaluate_lexicon(space, test)
        iterations = re.search(r"after (\d+ iterations)", run.output)
        seconds = f"{run.seconds:.1f}" + (f" ({iterations[1]})" if iterations else "")
        check = "fails" if space.record["failed"] else "passes"
        figures = (f"{figure:.1f}" for figure in (run.gigabytes, small.seconds, small.gigabytes))
        print_row(f"`{flags}`", size or "none", scores["mrr"], scores["p@1"], check, seconds, *figures)
    shutil.rmtree(folder)


def peers(testbed: Testbed) -> None:
    en, de, work = str(testbed.vectors("en")), str(testbed.vectors("de")), testbed.work
    train, test = str(work / "train.txt"), read_dictionary(testbed.data / "dictionaries/en-de.test-2k.tsv")
    pairs = read_dictionary(testbed.data / "dictionaries/en-de.train-5k.tsv")
    Path(train).write_text("".join(f"{a} {b}\n".lower() for a, b in pairs if " " not in a + b), encoding="utf-8")
    mapped_en, mapped_de = str(work / "peer.en.vec"), str(work / "peer.de.vec")

    def report(name: str, arguments: list[str], target: str) -> None:
        run = measure([sys.executable, *arguments])
        space = align_vectors(load_vectors(mapped_en, "en"), load_vectors(target, "de"), "aligned")
        print_row(name, evaluate_lexicon(space, test)["mrr"], f"{run.seconds:.1f}", f"{run.gigabytes:.1f}")

    print()
    print_row("Program", "MRR", "Seconds", "GB", header=True)
    for name, imports, call in [
        ("clesearch", "from clesearch import load_vectors", f"load_vectors({de!r}, 'de')"),
        ("gensim", "from gensim.models import KeyedVectors", f"KeyedVectors.load_word2vec_format({de!r})"),
    ]:
        run = measure_call(imports, call)
        print_row(f"{name}, reading one `.vec`", "", f"{run.seconds:.1f}", f"{run.gigabytes:.1f}")
    if vecmap := testbed.vecmap:
        script, files = str(vecmap / "map_embeddings.py"), [en, de, mapped_en, mapped_de]
        report("VecMap, supervised", [script, "--supervised", train, *files], mapped_de)
        for words, count in ((4_000, 20), (20_000, 3)):
            flags = ["--unsupervised", "--verbose", "--vocabulary_cutoff", str(words)]
            seconds = seconds_an_iteration([sys.executable, script, *flags, *files], count)
            print_row(f"VecMap, one iteration on {words:,} words", "", f"{seconds:.2f}", "")
    if fasttext := testbed.fasttext:
        files = ["--src_emb", en, "--tgt_emb", de, "--dico_train", train, "--dico_test", train, "--output", mapped_en]
        report("fastText's RCSLS, rate 25", [str(fasttext / "alignment/align.py"), "--lr", "25", *files], de)


def seconds_an_iteration(arguments: list[str], count: int) -> float:
    times = []
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, encoding="utf-8") as process:
        for line in process.stderr:
            times += [time.perf_counter()] if line.startswith("ITERATION") else []
            if len(times) > count:
                process.kill()
                break
    return (times[count] - times[0]) / count


def alignment(testbed: Testbed) -> None:
    our_methods(testbed)
    if testbed.vecmap or testbed.fasttext:
        peers(testbed)
