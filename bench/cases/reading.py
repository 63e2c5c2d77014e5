"""Each format beside its library's bare read, alone and with saving the document table.

Snakemake's start-up is left out, since it would hide the difference between formats.
"""

import gzip
import io
import sys
import tarfile
import zipfile

import polars as pl

from bench import CORES, case

READ = """
import sys
from pathlib import Path
from pipeline_lib.startup import tune_process
tune_process(int(sys.argv[1]))
from pipeline_lib.plan.sources import list_corpus
from pipeline_lib.reading.account import Reading
from pipeline_lib.reading.corpus import open_sources, read_tables, write_documents
from pipeline_lib.settings.corpus import Corpus
corpus = Corpus((sys.argv[2],))
if sys.argv[3:]:
    write_documents(list_corpus(corpus).files, corpus, None, Path(sys.argv[3]))
else:
    reading = Reading(corpus, blank_lines=True)
    tables = read_tables(open_sources(list_corpus(corpus).files, reading), reading)
    print(f"{sum(map(len, tables)):,} rows")
"""
one_line = pl.col("text").str.replace_all(r"[\s\x1f]+", " ")


def _write_gzip(table, path):
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(table.write_csv().encode())


def _write_lines(line):
    return lambda table, path: table.select(line).write_csv(
        path, include_header=False, quote_style="never"
    )


def _as_files(table):
    for number, (text, label) in enumerate(table.iter_rows()):
        yield f"{label}/{number}.txt", text.encode()


def _write_folder(table, path):
    for label in table["label"].unique():
        (path / label).mkdir(parents=True)
    for name, data in _as_files(table):
        (path / name).write_bytes(data)


def _write_zip(table, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in _as_files(table):
            archive.writestr(name, data)


def _write_tar(table, path):
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, data in _as_files(table):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))


def _write_excel(table, path):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([table.columns, *table.iter_rows()]):
            for place, cell in enumerate(row):
                sheet.write_string(number, place, cell)


# The extension, the writer, and the large size in megabytes.
FORMATS = {
    "Parquet": ("parquet", pl.DataFrame.write_parquet, 400),
    "CSV": ("csv", pl.DataFrame.write_csv, 400),
    "CSV in gzip": ("csv.gz", _write_gzip, 100),
    "JSON Lines": ("jsonl", pl.DataFrame.write_ndjson, 400),
    "JSON": ("json", pl.DataFrame.write_json, 100),
    "Excel": ("xlsx", _write_excel, 100),
    "lines": ("txt", _write_lines(one_line), 400),
    "fastText": ("fasttext", _write_lines(pl.format("__label__{} {}", "label", one_line)), 400),
    "folders": ("folder", _write_folder, 100),
    "zip": ("zip", _write_zip, 100),
    "tar.gz": ("tgz", _write_tar, 100),
}


def _corpus(bench, extension, write, size):
    def build(path):
        write(pl.read_parquet(bench.corpora.grown(size), columns=["text", "label"]), path)

    path = bench.corpora.built(f"formats-{size}.{extension}", build)
    # Otherwise the side that runs first would fill the system's file cache for the other.
    for file in path.glob("*/*") if path.is_dir() else [path]:
        file.read_bytes()
    return path


for name, (extension, write, large) in FORMATS.items():
    for size in (5, large):

        @case(f"Read {name}, {size} MB", target=0.5, quick=size == 5)
        def _(bench, how=(extension, write, size)):
            path = _corpus(bench, *how)
            ours = bench.command(sys.executable, "-c", READ, CORES, path)
            return ours.noting(ours.output.strip()), bench.peer("bare_read.py", path)

    @case(f"Read and save {name}, {large} MB", target=0.5)
    def _(bench, how=(extension, write, large)):
        path = _corpus(bench, *how)
        ours = bench.command(sys.executable, "-c", READ, CORES, path, bench.folder)
        return ours, bench.peer("bare_read.py", path, "table.parquet")
