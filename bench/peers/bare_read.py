"""A library reading a corpus whole, with no checks. Given a target, it also saves Parquet."""

import sys


def read_parquet(path):
    import pyarrow.parquet as pq

    return pq.ParquetFile(path).read(["text", "label"])


def read_csv(path):
    from pyarrow import csv

    return csv.read_csv(path, parse_options=csv.ParseOptions(newlines_in_values=True))


def read_lines(path):
    from pyarrow import csv

    whole_lines = csv.ParseOptions(delimiter="\x1f", quote_char=False)
    return csv.read_csv(path, csv.ReadOptions(column_names=["text"]), whole_lines)


def read_json_lines(path):
    from pyarrow import json

    return json.read_json(path)


def read_json(path):
    import json

    import pyarrow as pa

    with open(path, encoding="utf-8") as file:
        return pa.Table.from_pylist(json.load(file))


def read_excel(path):
    import fastexcel
    import pyarrow as pa

    return pa.table(fastexcel.read_excel(path).load_sheet(0).to_arrow())


def read_folder(path):
    from pathlib import Path

    import pyarrow as pa

    return pa.table({"text": [file.read_text("utf-8") for file in Path(path).glob("*/*")]})


def read_zip(path):
    import zipfile

    import pyarrow as pa

    with zipfile.ZipFile(path) as archive:
        return pa.table({"text": [archive.read(name).decode() for name in archive.namelist()]})


def read_tar(path):
    import tarfile

    import pyarrow as pa

    with tarfile.open(path) as archive:
        return pa.table({"text": [archive.extractfile(one).read().decode() for one in archive]})


READERS = {
    "parquet": read_parquet, "csv": read_csv, "gz": read_csv, "txt": read_lines,
    "fasttext": read_lines, "jsonl": read_json_lines, "json": read_json, "xlsx": read_excel,
    "folder": read_folder, "zip": read_zip, "tgz": read_tar,
}  # fmt: skip

if __name__ == "__main__":
    source, *target = sys.argv[1:]
    table = READERS[source.rpartition(".")[2]](source)
    if target:
        import pyarrow.parquet as pq

        pq.write_table(table, target[0], compression="none", use_dictionary=False)
    print(f"{len(table):,} rows")
