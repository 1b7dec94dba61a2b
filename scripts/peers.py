"""What one would put together by hand in place of clesearch. `benchmark.py` runs these as commands.

Unless given a `.vec` file, they get their word vectors in gensim's own memory-mapped form.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np


def words_of(text: str) -> list[str]:
    return re.findall(r"\w\w+", text.lower())


def documents_in(folder: str):
    for path in sorted(Path(folder).iterdir()):
        with path.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def dense_index(collection: str, vectors: str, output: str) -> None:
    """Agg-IDF with gensim and faiss."""
    import faiss
    from gensim.corpora import Dictionary
    from gensim.matutils import corpus2csc
    from gensim.models import KeyedVectors, TfidfModel

    is_text = vectors.endswith(".vec")
    keyed = KeyedVectors.load_word2vec_format(vectors) if is_text else KeyedVectors.load(vectors, mmap="r")
    dictionary, docids, bags = Dictionary(), [], []
    for document in documents_in(collection):
        docids.append(document["id"])
        known = [word for word in words_of(document["contents"]) if word in keyed.key_to_index]
        bags.append(dictionary.doc2bow(known, allow_update=True))
    model = TfidfModel(dictionary=dictionary)
    idf = np.array([model.idfs[number] for number in range(len(dictionary))], np.float32)
    rows = keyed[[dictionary[number] for number in range(len(dictionary))]] * idf[:, None]
    counts = corpus2csc(bags, len(dictionary), np.float32, len(bags), sum(map(len, bags)))
    sums = np.ascontiguousarray(counts.T @ rows)
    faiss.normalize_L2(sums)
    index = faiss.IndexFlatIP(sums.shape[1])
    index.add(sums)
    Path(output).mkdir(exist_ok=True)
    faiss.write_index(index, f"{output}/index")
    Path(output, "docid").write_text("\n".join(docids) + "\n")


def ensemble(lucene: str, dense: str, source: str, target: str, topics: str, output: str) -> None:
    """Pyserini's LuceneSearcher, FaissSearcher and HybridSearcher, 1,000 hits a side."""
    import clesearch.pyserini  # noqa: F401  (only to start pip's Java)

    # isort: split
    from gensim.models import KeyedVectors
    from pyserini.search.faiss import FaissSearcher
    from pyserini.search.hybrid import HybridSearcher
    from pyserini.search.lucene import LuceneSearcher

    english, german = KeyedVectors.load(source, mmap="r"), KeyedVectors.load(target, mmap="r")
    queries = dict(line.split("\t") for line in Path(topics).read_text("utf-8").splitlines())
    known = sorted({word for text in queries.values() for word in words_of(text) if word in english})
    nearest = np.concatenate([(block @ german.vectors.T).argmax(1) for block in np.array_split(english[known], 20)])
    translation = {word: german.index_to_key[row] for word, row in zip(known, nearest, strict=True)}

    class Summing:
        def encode(self, query: str) -> np.ndarray:
            return english.get_mean_vector(words_of(query), post_normalize=True)

    class Translating(LuceneSearcher):
        def batch_search(self, texts, qids, k, threads):
            translated = [" ".join(translation.get(word, word) for word in words_of(text)) for text in texts]
            return super().batch_search(translated, qids, k, threads)

    sparse = Translating(lucene)
    sparse.set_language("de")
    sparse.set_qld(1000)
    searcher = HybridSearcher(FaissSearcher(dense, Summing()), sparse)
    results = searcher.batch_search(list(queries.values()), list(queries), k0=1000, k=1000, threads=2)
    with Path(output).open("w") as run:
        for topic, hits in results.items():
            run.writelines(f"{topic} Q0 {hit.docid} {rank} {hit.score} peer\n" for rank, hit in enumerate(hits, 1))


def encode_documents(collection: str, model: str, every: str) -> None:
    """Prints the seconds that encoding takes, for every n-th document."""
    import time

    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(model, device="cpu")
    texts = [document["contents"] for document in documents_in(collection)][:: int(every)]
    start = time.perf_counter()
    encoder.encode(texts)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    {peer.__name__: peer for peer in (dense_index, ensemble, encode_documents)}[sys.argv[1]](*sys.argv[2:])
