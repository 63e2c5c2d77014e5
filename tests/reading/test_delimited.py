import csv
import io
import unicodedata
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.errors import UserError

ROWS = [("good tea, hot", "pos"), ('café "fort"', "négatif"), ("more; words", "pos")]


def as_csv(rows, header=("text", "label"), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows([header, *rows] if header else rows)
    return buffer.getvalue()


CLEAN = as_csv(ROWS, lineterminator="\n")
VARIANTS = {
    "clean": CLEAN,
    "semicolons": as_csv(ROWS, delimiter=";"),
    "tabs": as_csv(ROWS, delimiter="\t"),
    "bars": as_csv(ROWS, delimiter="|"),
    "all quoted, after a byte-order mark": "\ufeff" + as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
    "titles": 'Reviews, 2024\n"Exported\nsep=,\n\n' + CLEAN,
    "other names": CLEAN.replace("text,label", " TEXT ,Label "),
    "spaces": 'label, text\npos, "good tea, hot"\nnégatif, café "fort"\npos, more; words\n',
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": CLEAN.replace("pos\n", "pos,\n"),
    "decomposed label": CLEAN.replace("négatif", unicodedata.normalize("NFD", " négatif ")),
    "index column": as_csv([(n, *row) for n, row in enumerate(ROWS)], ("", "text", "label")),
    "repeated header": CLEAN.replace("more;", "text,label\nmore;"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_ordinary_variation_reads_as_the_clean_file(folder, variant):
    read = folder.one("my {data} [1] отзывы.CSV", VARIANTS[variant])
    assert read.pairs == ROWS
    assert read["id"] == [f"my {{data}} [1] отзывы.CSV:{row}" for row in (1, 2, 3)]
    assert (read["rows"], read["spilled"], read["label_problem"]) == (3, 0, None)


texts = st.text(st.sampled_from("a \t\r\n,;\"'\\é\0\u2028\ufeff猫") | st.characters(codec="utf-8"))
labels = texts.map(lambda text: unicodedata.normalize("NFC", f"x{text}x"))


@settings(max_examples=150)
@given(
    st.lists(st.tuples(texts, labels), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([7, 50, 1 << 20]),
    st.sampled_from([1, -1]),
)
def test_what_the_standard_writer_wrote_comes_back(shared_folder, rows, mark, quoting, chunk, way):
    header = ("text", "label")[::way]
    content = as_csv([row[::way] for row in rows], header, delimiter=mark, quoting=quoting)
    with (
        patch("pipeline_lib.reading.account.CHUNK_BYTES", chunk),
        patch("pipeline_lib.reading.delimited.HEAD_BYTES", 1),
    ):
        assert shared_folder.one("any.csv", content).pairs == rows


def test_no_text_or_label_is_taken_for_a_number_or_a_missing_value(folder):
    read = folder.one("a.csv", "text,label\ngood tea,01\n,1\nnull,NA\nno label,\n")
    assert read.pairs == [("good tea", "01"), ("", "1"), ("null", "NA"), ("no label", "")]
    assert (read["rows"], read["empty"], read["unlabelled"]) == (4, 1, 1)


@pytest.mark.parametrize("irregular", ["", '5" tall,b\n'])
def test_long_cells_and_line_breaks_across_chunks_are_read_whole(folder, monkeypatch, irregular):
    monkeypatch.setattr("pipeline_lib.reading.account.CHUNK_BYTES", 1 << 16)
    rows = [("one\r\ntwo\n" * 20_000, "a"), ("x" * 140_000, "b"), ("end", "a")]
    read = folder.one("a.csv", as_csv(rows).replace("label\r\n", "label\r\n" + irregular))
    assert read.pairs[bool(irregular) :] == rows


@pytest.mark.parametrize("chunks", [None, "small_chunks"])
@pytest.mark.parametrize("stray", ['"never closed', '"Hi" she said', '5" tall'])
def test_a_stray_quote_is_text(folder, request, chunks, stray):
    chunks and request.getfixturevalue(chunks)
    rows = [("first", "ham"), ("win", "spam"), (stray, "ham"), ("next", "spam"), ('a "b" c', "ham")]
    content = "".join(f"{label}\t{text}\n" for text, label in rows)
    assert folder.one("sms", content, header=False, text=2, label=1).pairs == rows


def test_two_stray_quotes_that_pair_up_do_not_swallow_the_rows_between(folder):
    content = 'label,text\nham,a\nspam,b\nham,"open\nspam,inside\nham,closed"\n'
    with pytest.raises(UserError, match=r"a\.csv, line 4: .*corpus.quote: null"):
        folder.one("a.csv", content)
    assert folder.read("a.csv", quote=None)["rows"] == 5
    assert folder.read("a.csv", check_rows=False)["rows"] == 3


def test_a_broken_cell_of_several_lines_makes_no_class(folder):
    with pytest.raises(UserError, match=r"line 3: a quote opens"):
        folder.one("a.csv", 'label,text\nham,a\nham,"said "hi"\nthen, left"\nham,b\n')


@pytest.mark.parametrize("header", ["label,text", "label,text,,"])
def test_spilled_cells_return_to_their_text(folder, header):
    read = folder.one("a.csv", f"{header}\nham,one,,\nspam,win, now,\nham,two,,\n")
    assert read.pairs == [("one", "ham"), ("win, now", "spam"), ("two", "ham")]
    assert read["spilled"] == 1
    assert "line 3" in read["notes"][0]


def test_a_spilled_row_keeps_its_label_or_stops(folder):
    start = "text,label\none,ham\ntwo,spam\n"
    read = folder.one("a.csv", start + "win, now,spam\nthree,ham,a remark\n")
    assert read.pairs[2:] == [("win, now", "spam"), ("three", "ham")]
    with pytest.raises(UserError, match=r"line 4: .*has 3.*check_rows"):
        folder.one("a.csv", start + "what, is,this\n")


def test_a_spill_that_may_have_cut_the_text_stops(folder):
    with pytest.raises(UserError, match="line 3"):
        folder.one("a.csv", "label,text,day\nham,one,Mon\nham,win, now,Tue\n")


def test_a_bare_carriage_return_inside_a_cell_ends_no_row(folder):
    expected = [("one\r\rtwo", "a"), ("\rthree", "b")]
    assert folder.one("a.csv", "text,label\none\r\rtwo,a\n\rthree,b\n").pairs == expected
    assert folder.one("a.csv", "label,text\na,one\rtwo\n").pairs == [("one\rtwo", "a")]
    assert folder.one("a.csv", "label,text\na,one\rb,two\n").pairs == [("one", "a"), ("two", "b")]


def test_a_footer_is_no_class(folder):
    with pytest.raises(UserError, match="line 3"):
        folder.one("a.csv", "label,text\nham,one\nTotal: 1\n")


def test_a_missing_column_lists_those_that_exist(folder):
    folder.write({"a.csv": "story;section\nsome, words;1\n"})
    with pytest.raises(UserError, match=r"no column `text`.*'story', 'section'.*corpus.text"):
        folder.read("a.csv")
    read = folder.read("a.csv", text="story")
    assert read["text"] == ["some, words"]
    assert "'story', 'section'" in read["label_problem"]


def test_a_document_that_says_text_is_no_header(folder):
    with pytest.raises(UserError, match="no column `text`"):
        folder.one("a.csv", "review,label\ngood,a\ntext,b\nbad,a\n")


def test_numbered_columns(folder):
    folder.write({"a.csv": "Web;'a; \"b\", c'\nSport;'it''s'\nWeb;d\n"})
    read = folder.read("a.csv", header=False, text=2, label=1, quote="'")
    assert read.pairs == [('a; "b", c', "Web"), ("it's", "Sport"), ("d", "Web")]
    with pytest.raises(UserError, match="header: false"):
        folder.read("a.csv", text=2, label=1, quote="'")
    with pytest.raises(UserError, match=r"corpus\.separator"):
        folder.one("b.csv", "a;b,c\nd;e,f\n", header=False, text=2, label=1)


def test_a_repeated_column_name_asks_for_a_number(folder):
    with pytest.raises(UserError, match="2 columns called `text`"):
        folder.one("a.csv", "text,text,label\na,b,c\n")


@pytest.mark.parametrize("content", ["", "\n\n", "text,label\n"])
def test_a_file_with_no_rows_gives_an_empty_table(folder, content):
    assert folder.one("a.csv", content)["text"] == []


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_bytes_that_do_not_decode(folder, small_chunks, end, encoding):
    lines = ["text,label", *["plain words,a"] * 9, "caf\x81 \x81,b", "last,a"]
    folder.write({"a.csv": end.join(lines).encode("latin-1")})
    with pytest.raises(UserError, match=r"a\.csv, line 11: .*0x81.*corpus\.encoding"):
        folder.read("a.csv", encoding=encoding)
    read = folder.read("a.csv", encoding=encoding, encoding_errors="replace")
    assert (read["text"][9], read["replaced"], read["rows"]) == ("caf\ufffd \ufffd", 2, 11)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "gb18030", "utf-8-sig"])
def test_a_named_encoding(folder, small_chunks, encoding):
    rows = [("我喜欢猫" * 9, "好"), ("résumé", "坏")]
    assert folder.one("a.csv", as_csv(rows).encode(encoding), encoding=encoding).pairs == rows
