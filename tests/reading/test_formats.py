import bz2
import gzip
import json
import lzma
import re
import sys
import unicodedata

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.errors import UserError
from pipeline_lib.plan.sources import list_corpus
from pipeline_lib.reading.account import Reading
from pipeline_lib.reading.corpus import open_sources, read_tables
from pipeline_lib.reading.digests import UNSTABLE, digest_texts
from pipeline_lib.settings.corpus import Corpus

ROWS = [("good tea", "pos"), ("cold soup", "neg")]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
FILES = {
    "a.jsonl": JSON_LINES,
    "b.NDJSON": "\ufeff\r\n" + JSON_LINES.replace("\n", "\r\n\r\n").replace("text", "Text"),
    "a.json": json.dumps(RECORDS, indent=1),
    "lines.json": JSON_LINES,
    "array.jsonl": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": '{"text": {"0": "good tea", "1": "cold soup"}, "label": {"0":"pos","1":"neg"}}',
    "a.txt": "__label__pos good tea\r\n\r\ncold soup __label__neg",
    "a.train": "__label__pos\tgood tea\n__label__neg  cold soup\n",
    "export.txt": "text\tlabel\ngood tea\tpos\ncold soup\tneg\n",
    "a.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "a.csv.bz2": bz2.compress(b"text,label\ngood tea,pos\ncold soup,neg\n"),
    "a.txt.xz": lzma.compress(b"__label__pos good tea\n__label__neg cold soup\n"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_table(folder, name):
    read = folder.one(name, FILES[name])
    assert (read.pairs, read["multi_label"], read["label_problem"]) == (ROWS, False, None)


texts = st.text(st.sampled_from('a \r\n"\\{}\0\u2028猫😀') | st.characters(codec="utf-8"))
labels = texts.map(lambda text: unicodedata.normalize("NFC", f"x{text}x"))


@given(st.lists(st.tuples(texts, labels), min_size=1, max_size=6), st.booleans(), st.booleans())
def test_what_the_standard_json_writer_wrote_comes_back(shared_folder, rows, escape, by_line):
    records = [{"text": text, "label": label} for text, label in rows]
    lines = (json.dumps(item, ensure_ascii=escape) for item in (records if by_line else [records]))
    assert shared_folder.one("a.jsonl" if by_line else "a.json", "\n".join(lines)).pairs == rows


def test_json_labels_keep_their_spelling(folder):
    spelled = ["1", "1.0", "1.50", '"01"', "true", "12345678901234567890123", "null", "NaN"]
    content = "".join(f'{{"text": "a", "label": {label}}}\n' for label in spelled)
    expected = [[label.strip('"')] for label in spelled[:-2]] + [[], []]
    assert folder.one("a.jsonl", content)["labels"] == expected


def test_a_json_key_may_first_come_late_or_never(folder, small_chunks):
    unlabelled = '{"text": "some words"}\n' * 200
    read = folder.one("a.jsonl", unlabelled + JSON_LINES)
    assert (read.pairs[-2:], read["unlabelled"], read["label_problem"]) == (ROWS, 200, None)
    assert "no column `label`" in folder.one("a.jsonl", unlabelled)["label_problem"]


def test_broken_json_names_its_line(folder, small_chunks):
    with pytest.raises(UserError, match=r"a\.jsonl, line 5, .*not valid JSON"):
        folder.one("a.jsonl", JSON_LINES * 2 + '{"text": "cut\n' + JSON_LINES)


def test_half_an_emoji_is_replaced_and_counted(folder):
    read = folder.one("a.jsonl", '{"text": "cut \\ud83d", "label": "a"}\n')
    assert (read["text"], read["replaced"]) == (["cut \ufffd"], 1)


def test_several_labels_are_tidy_and_distinct(folder):
    expected = [["b", "a"], [], ["café"]]
    cells = [["b", " a", "b", ""], None, ["café", "cafe\u0301"]]
    pq.write_table(pa.table({"text": list("xyz"), "label": cells}), folder.root / "a.parquet")
    for read in (
        folder.read("a.parquet"),
        folder.one("a.json", json.dumps([{"text": "x", "label": cell} for cell in cells])),
        folder.one("a.csv", "text,label\nx,b; a;b;\ny,\nz,café\n", label_separator=";"),
        folder.one("a.txt", "__label__b __label__a __label__b x\ny\n__label__café z\n"),
    ):
        assert (read["labels"], read["multi_label"], read["unlabelled"]) == (expected, True, 1)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([1, None]), [["1"], []]),
        (pa.array([2.5, float("nan")]), [["2.5"], []]),
        (pa.array([True, False]), [["true"], ["false"]]),
        (pa.array(["a", "b"]).dictionary_encode(), [["a"], ["b"]]),
        (pa.array(["a", "b"], pa.string_view()), [["a"], ["b"]]),
        (pa.array([[1, 2], []]), [["1", "2"], []]),
        (pa.nulls(2), [[], []]),
    ],
)
def test_parquet_labels_of_any_type_become_strings(folder, column, expected):
    pq.write_table(pa.table({"Text": ["x", None], "label": column}), folder.root / "a.parquet")
    read = folder.read("a.parquet")
    assert (read["text"], read["labels"]) == (["x", ""], expected)


def test_columns_are_joined_and_ids_and_sides_kept(folder):
    content = "id,title,body,label,part\n007,Tea,is good,Pos,train\n ,Soup,is cold,pos,test\n"
    settings = {"text": ["title", "body"], "id": "id", "label_case": "merge"}
    read = folder.one("a.csv", content, split_column="part", **settings)
    assert read.pairs == [("Tea\n\nis good", "pos"), ("Soup\n\nis cold", "pos")]
    assert (read["id"], read["missing_ids"]) == (["007", "a.csv:2"], 1)
    assert read["side"] == ["train", "test"]


def test_a_workbook_with_a_cover_sheet_titles_and_numbers(folder):
    with xlsxwriter.Workbook(folder.root / "a.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Collected in May")
        sheet = book.add_worksheet("Data")
        rows = [["Reviews"], [], ["Label ", "TEXT"], [1, "good"], [], ["01", 42], [2.5, "NA"]]
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)
    read = folder.read("a.xlsx")
    assert read.pairs == [("good", "1"), ("42", "01"), ("NA", "2.5")]
    assert "About" in read["notes"][0]
    with pytest.raises(UserError, match="'About', 'Data'"):
        folder.read("a.xlsx", sheet="Other")


def test_lines_are_named_by_their_number(folder, small_chunks):
    folder.write({"a.txt": 'one "two\r\n\r\n' + "a, b\u2028c\r\n" * 20 + "end"})
    read = folder.read("a.txt")
    assert read["text"] == ['one "two', *["a, b\u2028c"] * 20, "end"]
    assert (read["id"][:2], read["id"][-1]) == (["a.txt:1", "a.txt:3"], "a.txt:23")
    corpus = Corpus((str(folder.root / "a.txt"),))
    reading = Reading(corpus, blank_lines=True)
    tables = read_tables(open_sources(list_corpus(corpus).files, reading), reading)
    assert sum(map(len, tables)) == 23


def test_html_is_stripped_on_request(folder):
    page = (
        '<!DOCTYPE html><style>p {}</style><p title="a>b">un<b>believ</b>able<br />1 < 2 &amp; '
        "caf&eacute; &lt;b&gt;<!-- no --><script>x<y</script></p>"
    )
    read = folder.one("a.jsonl", json.dumps({"text": page}), strip_html=True)
    assert read["text"][0].split() == ["unbelievable", "1", "<", "2", "&", "café", "<b>"]
    assert folder.read("a.jsonl")["text"] == [page]


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.csv.gz", "a.zip", "a.tar.gz", "a.json"])
def test_a_damaged_file_is_named(folder, name):
    with pytest.raises(UserError, match=re.escape(name)):
        folder.one(name, gzip.compress(JSON_LINES.encode() * 99)[:40])


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.jsonl", "pos/a.txt"])
def test_a_document_over_the_limit_is_refused(folder, small_chunks, name):
    folder.write({name: "text\n" * (name == "a.csv") + '"' + "x" * 2000 + '"\n'})
    with pytest.raises(UserError, match="max_document_mb"):
        folder.read(name.partition("/")[0], max_document_mb=0.001)


def test_blocks_follow_the_text_not_the_files(folder, monkeypatch):
    monkeypatch.setattr("pipeline_lib.reading.corpus.BLOCK_BYTES", 1000)
    folder.write({f"parts/{part:02}.csv": "text,label\n" + "sixsix,a\n" * 35 for part in range(10)})
    assert folder.read("parts")["rows"] == 350
    blocks = pq.read_metadata(folder.entry / "documents.parquet").to_dict()["row_groups"]
    assert [block["num_rows"] for block in blocks] == [100, 100, 100, 50]


@given(st.lists(st.text("ae\u0301é \r\n\u00a0\u2000\u1100\u1161가猫", max_size=4), max_size=30))
def test_digests_are_equal_exactly_for_equal_texts(texts):
    plain = [unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text.strip())) for text in texts]
    digests = digest_texts(as_strings(["cut off", *texts])[1:])
    assert digests.tolist() == pl.Series(plain, dtype=pl.String).hash().to_list()


def test_every_character_that_composing_can_change_is_sought():
    unstable = set()
    for letter in map(chr, range(sys.maxunicode + 1)):
        if unicodedata.combining(letter) or not unicodedata.is_normalized("NFC", letter):
            unstable.add(letter)
        unstable.update(unicodedata.normalize("NFD", letter)[1:])
    assert pl.Series(sorted(unstable)).str.contains(UNSTABLE).all()
