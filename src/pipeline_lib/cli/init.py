"""`lexmill init`: looks at a corpus and writes a short config for it."""

import io
import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any

from pipeline_lib.cli.run import OWN_CONFIG, workflow_root
from pipeline_lib.errors import UserError

if TYPE_CHECKING:
    from pipeline_lib.cli.survey import Survey

SHOWN_CLASSES = 20
COMMENTS = {
    "format": "the file's name does not tell it",
    "sheet": "the longest of several",
    "header": "the first row is a document, so columns go by number",
    "separator": "",
    "quote": "the character around cells that hold the separator; null for none",
    "encoding": "as the file's byte-order mark says",
    "text": "a list joins several columns",
    "label": "null if there are no labels",
    "label_from": "each file's name is the class of its documents",
    "label_separator": "divides several labels in one cell",
    "id": "",
}
WITHOUT_LABELS = """\
experiments:
  # Word vectors from co-occurrence counts. Query them with `lexmill similar`.
  vectors:
    task: embed

  # Words that occur together more often than chance would have it.
  collocations:
    task: collocations
    phrases: {score: llr}
"""
WITH_NUMBERS = """\
# The labels are numbers with many values, so they are predicted as quantities.
task: regress
experiments:
  ridge:
    model: {method: ridge}
    sweep:
      features.words.max_n: [1, 2]
"""


def add_commands(add_parser: Callable[..., ArgumentParser]) -> None:
    parser = add_parser("init", help=f"look at a corpus and write {OWN_CONFIG} for it")
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="a file, folder or glob")
    parser.add_argument("--output", "-o", type=Path, default=OWN_CONFIG, help="the config's name")
    parser.add_argument("--force", action="store_true", help="overwrite an existing config")
    parser.set_defaults(action=init)


def init(arguments: Namespace) -> None:
    from pipeline_lib.cli.survey import survey_corpus

    output: Path = arguments.output
    if output.exists() and not arguments.force:
        raise UserError(f"{output} exists. Name another with --output, or replace it with --force.")
    if any(os.path.realpath(path) == os.path.realpath(output) for path in arguments.corpus):
        raise UserError(f"{output} is the corpus itself. Name another file with --output.")
    survey = survey_corpus(tuple(arguments.corpus))
    # Paths in a config start at its own folder.
    paths = [
        path if os.path.isabs(path) else os.path.relpath(path, output.parent)
        for path in arguments.corpus
    ]
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(_config(paths, survey), encoding="utf-8")
    except OSError as error:
        raise UserError(f"Cannot write {output}: {error.strerror}.") from None
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print("\n".join(_findings(survey)))
    command = "lexmill run" + (
        "" if output == OWN_CONFIG else f" --configfile {quote(str(output))}"
    )
    if survey.problems:
        print(f"\nWrote {output}, but it needs a setting from you:", *survey.problems, sep="\n  ")
        print(f"Add it under `corpus:` in {output}, then run: {command}")
    else:
        print(f"\nWrote {output}. Check its columns and language, then run: {command}")


def _findings(survey: "Survey") -> list[str]:
    lines = [f"Format:     {survey.format}" + (f", {survey.files:,} files" * (survey.files > 1))]
    if survey.columns:
        roles = {key: survey.settings.get(key) for key in ("text", "label", "id")}
        roles["split"] = survey.split_column
        lines.append(f"Columns:    {', '.join(survey.columns)}")
        lines += [f"{f'{role.title()}:':12}column {at}" for role, at in roles.items() if at]
    tested = f", {survey.test_documents:,} of them for testing" if survey.test_documents else ""
    lines.append(
        f"Documents:  {'' if survey.complete else 'at least '}{survey.documents:,}{tested}"
    )
    if survey.numeric:
        values = [float(label) for label in survey.classes]
        lines.append(f"Labels:     numbers from {min(values):g} to {max(values):g}")
    elif survey.classes:
        several = ", several per document" if survey.multi_label else ""
        lines.append(f"Classes:    {len(survey.classes):,}{several}")
        for name, size in survey.classes.most_common(SHOWN_CLASSES):
            lines.append(f"  {size:>9,}  {name[:60] if name.isprintable() else repr(name[:60])}")
        if (more := len(survey.classes) - SHOWN_CLASSES) > 0:
            lines.append(f"{'':13}and {more:,} more")
    elif survey.complete:
        lines.append("Classes:    none found, so the experiments are those that need no labels")
    return lines + survey.notes


def _config(paths: list[str], survey: "Survey") -> str:
    lines = ["corpus:", _setting("path", paths[0] if len(paths) == 1 else paths)]
    lines += [
        _setting(key, survey.settings[key], comment)
        for key, comment in COMMENTS.items()
        if key in survey.settings
    ]
    lines.append(_setting("language", "en", "not detected; picks casing, stop words and stems"))
    if survey.undecodable:
        lines.append("  # Not all of the text decodes. Name its encoding, or allow replacement:")
        lines += ["  # encoding: latin-1", "  # encoding_errors: replace"]
    if survey.format == "files" and not survey.classes:
        lines.append("  # format: lines         # if each line is a document, not each file")
    if survey.html:
        lines.append("  # strip_html: true      # the texts hold HTML tags")
    if survey.split_column:
        lines += ["split:", _setting("column", survey.split_column, "holds train or test")]
    if survey.numeric:
        experiments = WITH_NUMBERS
    elif survey.settings.get("label", "") is None:
        experiments = WITHOUT_LABELS
    else:
        recommended = (workflow_root() / "config/config.yaml").read_text(encoding="utf-8")
        experiments = recommended[recommended.index("\nexperiments:") + 1 :]
    return "\n".join([*lines, "", experiments])


def _setting(key: str, value: Any, comment: str = "") -> str:
    bare = isinstance(value, str) and re.fullmatch(r"(\.*/|[^\W\d])[\w./-]*", value)
    if not bare or value.lower() in ("null", "true", "false", "yes", "no", "on", "off"):
        value = json.dumps(value, ensure_ascii=False)
    line = f"  {key}: {value}"
    return f"{line:24}  # {comment}" if comment else line
