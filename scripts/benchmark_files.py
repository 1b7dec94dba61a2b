"""What a folder of files costs, beside its readers alone and the same text as JSONL. Run it on an idle machine."""

import argparse
import ctypes
import html
import shutil
import sys
import textwrap
import zipfile
from email.message import EmailMessage
from pathlib import Path
from random import Random

import pypdfium2
from testbed import COLLECTIONS, Measured, Testbed, add_folders, command, measure, print_row, write_collection

from clesearch.documents.sources import read_documents
from clesearch.formats.collection import read_collection

_SENTENCES = 20
_FILES_A_FOLDER = 100
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_READ_ALL = """
import sys, time
from pathlib import Path
from clesearch.documents.files import read_files
from clesearch.documents.folder import files_below
start, root = time.perf_counter(), Path(sys.argv[1])
for _ in read_files(files_below(root), root): pass
print(time.perf_counter() - start)
"""


def write_txt(path: Path, sentences: list[str]) -> None:
    path.write_text("\n".join(sentences), "utf-8")


def write_md(path: Path, sentences: list[str]) -> None:
    path.write_text("# " + "\n\n".join(sentences), "utf-8")


def write_html(path: Path, sentences: list[str]) -> None:
    title, *paragraphs = map(html.escape, sentences)
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    path.write_text(f"<meta charset=utf-8><title>{title}</title><nav><a href=..>Start</a></nav>{body}", "utf-8")


def write_eml(path: Path, sentences: list[str]) -> None:
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "sender@example.org", sentences[0]
    mail.set_content("\n".join(sentences[1:]))
    path.write_bytes(bytes(mail))


def write_docx(path: Path, sentences: list[str]) -> None:
    body = "".join(f"<p><r><t>{html.escape(sentence)}</t></r></p>" for sentence in sentences)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{_WORD}"><body>{body}</body></document>')


def write_pdf(path: Path, sentences: list[str]) -> None:
    pdf, raw = pypdfium2.PdfDocument.new(), pypdfium2.raw
    page = pdf.new_page(600, 800)
    for number, line in enumerate(textwrap.wrap(" ".join(sentences), 100)):
        text = raw.FPDFPageObj_NewTextObj(pdf, b"Helvetica", 9)
        raw.FPDFText_SetText(text, ctypes.cast(f"{line}\0".encode("utf-16-le"), raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 50, 770 - 11 * number)
        raw.FPDFPage_InsertObject(page, text)
    page.gen_content()
    pdf.save(path)
    pdf.close()


WRITERS = {
    "pdf": write_pdf,
    "html": write_html,
    "docx": write_docx,
    "md": write_md,
    "eml": write_eml,
    "txt": write_txt,
}


def generated(testbed: Testbed, count: int) -> Path:
    """German sentences of Europarl in new combinations, as files of each type in turn."""
    folder, unfinished = testbed.work / f"files-{count}", testbed.work / "files-unfinished"
    if not folder.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        pool = [text for _, text in read_collection(testbed.data / COLLECTIONS["europarl-de"].documents)]
        rng, types = Random(0), list(WRITERS)
        for number in range(count):
            file_type = types[number % len(types)]
            path = unfinished / str(number // _FILES_A_FOLDER) / f"{number}.{file_type}"
            path.parent.mkdir(parents=True, exist_ok=True)
            WRITERS[file_type](path, rng.choices(pool, k=_SENTENCES))
        unfinished.rename(folder)
    return folder


def readers_alone(folder: Path) -> float:
    """On all cores, as `index` runs them, and without the start of Python."""
    return float(measure([sys.executable, "-c", _READ_ALL, str(folder)]).output.split()[-1])


def as_jsonl(folder: Path, count: int) -> Path:
    path = folder.with_suffix(".jsonl")
    write_collection(path, ((document.id, document.contents) for document in read_documents(folder)))
    if sum(1 for _ in read_collection(path)) != count:
        raise SystemExit(f"some files in {folder} cannot be read")
    return path


def print_times(testbed: Testbed, count: int) -> None:
    folder, index, space = generated(testbed, count), testbed.work / "files-index", testbed.space("proc")

    def indexed(source: Path) -> Measured:
        shutil.rmtree(index, ignore_errors=True)
        return measure(command("index", "--input", source, "--index", index, "--space", space))

    records = indexed(as_jsonl(folder, count))
    readers, whole = readers_alone(folder), indexed(folder)
    sync = measure(command("update", "--index", index, "--input", folder, "--sync"))
    shutil.rmtree(index)
    ratio = whole.seconds / (readers + records.seconds)
    figures = readers, records.seconds, whole.seconds, ratio, sync.seconds, records.gigabytes, whole.gigabytes
    print_row(f"{count:,}", *(f"{figure:.2f}" for figure in figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--files", type=int, nargs="+", default=[10_000], metavar="N", help="a row for each count")
    arguments = parser.parse_args()
    times = "Readers, s", "JSONL, s", "Folder, s", "Folder / (readers + JSONL)", "Sync, s"
    print_row("Files", *times, "JSONL, peak GB", "Folder, peak GB", header=True)
    for count in arguments.files:
        print_times(Testbed(arguments.data, arguments.work), count)


if __name__ == "__main__":
    main()
