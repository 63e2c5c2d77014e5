"""Looks at a corpus and proposes its settings. Only `lexmill init` guesses, and it shows how."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pyarrow.compute as pc

from pipeline_lib.errors import UserError
from pipeline_lib.plan.sources import list_corpus
from pipeline_lib.reading.account import Reading
from pipeline_lib.reading.columns import fold
from pipeline_lib.reading.corpus import open_sources, read_tables
from pipeline_lib.reading.labels import case_problem
from pipeline_lib.reading.samples import LABEL_NAMES, NUMBER, TEXT_NAMES, Sample, take_sample
from pipeline_lib.reading.splitting import SIDES
from pipeline_lib.settings.corpus import Column, Corpus, SourceFile
from pipeline_lib.settings.formats import UnknownFormat

ENOUGH_BYTES = 1 << 30
"""Counting stops after this much text."""
MOST_NUMBERED_CLASSES = 20
TAG = re.compile(r"<(br|p|div|span|a|b|i|li|html)\b[^<>]*>", re.I)


@dataclass
class Survey:
    settings: dict[str, Any] = field(default_factory=dict)
    """The keys of `corpus` beside `path`."""
    split_column: Column | None = None
    format: str = ""
    columns: list[str] = field(default_factory=list)
    files: int = 0
    documents: int = 0
    complete: bool = True
    """Whether the counts cover the whole corpus."""
    classes: Counter[str] = field(default_factory=Counter)
    test_documents: int = 0
    multi_label: bool = False
    html: bool = False
    undecodable: bool = False
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What would stop a run, each with the setting that mends it."""

    @property
    def numeric(self) -> bool:
        """Whether the labels are measurements rather than the numbers of classes."""
        if self.multi_label or not all(map(NUMBER.fullmatch, self.classes)):
            return False
        fractions = any(not float(label).is_integer() for label in self.classes)
        many = len(self.classes) > self.classes.total() / 2
        return len(self.classes) > MOST_NUMBERED_CLASSES and (fractions or many)


def survey_corpus(paths: tuple[str, ...]) -> Survey:
    survey = Survey()
    try:
        _propose(paths, survey)
    except UnknownFormat:
        survey.settings["format"] = "lines"
        _propose(paths, survey)
    _count(paths, survey)
    if not survey.documents and not survey.problems:
        raise UserError(f"{', '.join(paths)} holds no documents.")
    if survey.complete and not survey.classes:
        survey.settings["label"] = None
    if problem := case_problem(survey.classes):
        survey.problems.append(problem)
    return survey


def _corpus(paths: tuple[str, ...], survey: Survey) -> Corpus:
    """The settings so far. Bytes that do not decode must not keep the rest from being seen."""
    settings: dict[str, Any] = survey.settings | {"text": (survey.settings.get("text", "text"),)}
    return Corpus(paths, **settings, encoding_errors="replace")


def _propose(paths: tuple[str, ...], survey: Survey) -> None:
    reading = Reading(_corpus(paths, survey))
    files = list_corpus(reading.corpus).files
    sources = open_sources(files, reading)
    source = next(sources)
    survey.format, survey.files = source.file.format, len(files)
    with source.opener() as stream:
        if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            survey.settings["encoding"] = "utf-16"
    sample = take_sample(source, Reading(_corpus(paths, survey)))
    if sample and sample.columns:
        survey.settings |= sample.settings
        survey.format = sample.settings.get("format", survey.format)
        survey.columns = [name or str(number) for number, name in enumerate(sample.names, 1)]
        _choose_columns(sample, survey)
    unlabelled = survey.format == "lines" or survey.settings.get("label", "") is None
    if unlabelled and source.file.label is not None:
        del survey.settings["label"]
    elif unlabelled and len(files) > 1 and source.file.side is None and _named_as_classes(files):
        survey.settings.pop("label", None)
        survey.settings["label_from"] = "file"


def _named_as_classes(files: list[SourceFile]) -> bool:
    """Unlike `pos.txt` and `neg.txt`, the parts of one corpus are numbered."""
    return not any(re.search(r"\d", file.name.rpartition("/")[2]) for file in files)


def _choose_columns(sample: Sample, survey: Survey) -> None:
    names = [fold(name) for name in sample.names]
    values = [
        [str(value) for value in column if value not in (None, "")] for column in sample.columns
    ]
    length = [sum(map(len, column)) / max(1, len(column)) for column in values]
    distinct = [len(set(column)) for column in values]
    free = list(range(len(names)))

    def take(places: list[int]) -> Column:
        name = sample.names[places[0]]
        free.remove(places[0])
        usable = name and "\ufffd" not in name and names.count(fold(name)) == 1
        return name if usable else places[0] + 1

    def called(usual: tuple[str, ...]) -> list[int]:
        return [place for name in usual for place in free if names[place] == name]

    longest = sorted(free, key=lambda place: -length[place])
    texts = [p for p in called(TEXT_NAMES) if names[p] == "text" or length[p] > max(length) / 4]
    survey.html = sum(bool(TAG.search(v)) for v in values[(texts or longest)[0]][:100]) > 5
    survey.settings["text"] = take(texts or longest)
    sides = [p for p in free if values[p] and {v.lower() for v in values[p]} <= SIDES.keys()]
    if sides:
        survey.split_column = take(sides)
    ids = [place for place in called(("id",)) if distinct[place] == len(sample.columns[place])]
    if ids:
        survey.settings["id"] = take(ids)
    repeating = [place for place in free if 0 < distinct[place] <= max(2, 0.6 * len(values[place]))]
    # A file sorted by label may show only one in its first rows.
    labels = called(LABEL_NAMES) or sorted(repeating, key=lambda p: (distinct[p] < 2, distinct[p]))
    survey.settings["label"] = take(labels) if labels else None
    if labels and not any(isinstance(value, list) for value in sample.columns[labels[0]]):
        survey.settings |= _label_separator(values[labels[0]])


def _label_separator(labels: list[str]) -> dict[str, str]:
    """A mark divides labels if what it divides also occurs in other company."""
    cells = set(labels)
    for mark in ";|,":
        parts = Counter(part.strip() for cell in cells for part in cell.split(mark))
        joined = [cell for cell in cells if mark in cell and not re.fullmatch(r"[\d,.-]+", cell)]
        shared = [cell for cell in joined if all(parts[p.strip()] > 1 for p in cell.split(mark))]
        if len(shared) > len(joined) / 2:
            return {"label_separator": mark}
    return {}


def _count(paths: tuple[str, ...], survey: Survey) -> None:
    corpus = _corpus(paths, survey)
    files, skipped = list_corpus(corpus)
    reading, size = Reading(corpus, survey.split_column), 0
    reading.count("skipped_files", len(skipped), skipped[0] if skipped else "")
    try:
        for table in read_tables(open_sources(files, reading), reading):
            survey.documents += len(table)
            counts = pc.list_flatten(table["labels"]).value_counts()
            survey.classes.update({row["values"]: row["counts"] for row in counts.to_pylist()})
            tested = pc.starts_with(table["side"], "test", ignore_case=True)
            survey.test_documents += pc.sum(tested).as_py() or 0
            if (size := size + table["text"].nbytes) > ENOUGH_BYTES:
                survey.complete = False
                break
    except UserError as error:
        survey.complete = False
        survey.problems.append(str(error))
    survey.multi_label = reading.multi_label
    if reading.undecodable:
        survey.undecodable = True
        survey.problems.append(reading.undecodable)
        reading.counts["replaced"] = 0
    if reading.label_problem and survey.classes:
        survey.problems.append(reading.label_problem)
    survey.notes = reading.summary()["notes"]
