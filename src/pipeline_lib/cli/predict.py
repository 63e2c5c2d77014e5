"""`lexmill predict`."""

import gc
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pipeline_lib.cli.vectors import count
from pipeline_lib.errors import UserError
from pipeline_lib.startup import tune_process

ABOUT = "label new documents with a saved model"
TERMS_SHOWN = 5


def add_commands(add_parser: Callable[..., ArgumentParser]) -> None:
    parser = add_parser("predict", help=ABOUT, description=f"{ABOUT.capitalize()}.")
    parser.add_argument(
        "model", metavar="MODEL_DIR", type=Path, help="a model's or an experiment's folder"
    )
    inputs = parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="+",
        default=[],
        help="files, folders or globs; - or nothing reads a document per line from standard input",
    )
    # With `nargs="*"`, argparse would take no input after an option.
    inputs.required = False
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="a .csv, .tsv, .jsonl or .parquet file (default: CSV on standard output)",
    )
    parser.add_argument(
        "--explain", action="store_true", help="add the terms that decided each document"
    )
    parser.add_argument(
        "--top",
        metavar="N",
        type=count,
        help=f"how many terms to explain with (default: {TERMS_SHOWN}); implies --explain",
    )
    parser.add_argument(
        "--corpus",
        metavar="YAML",
        help="how to read the inputs, as in the config's corpus block: 'text: body, sheet: 2'",
    )
    parser.set_defaults(action=_predict)


def _predict(arguments: Namespace) -> None:
    from pipeline_lib.core.parallel import thread_count

    tune_process(thread_count())
    # A kill should remove the unfinished file, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _label_inputs(arguments)
    except BrokenPipeError:
        # Whoever reads has seen enough. A reading thread may still wait for input.
        os._exit(0)
    except KeyboardInterrupt:
        os._exit(128 + signal.SIGINT)
    gc.freeze()


def _label_inputs(arguments: Namespace) -> None:
    from pipeline_lib.prediction.inputs import Reader
    from pipeline_lib.prediction.labelling import label_documents
    from pipeline_lib.prediction.model import Model
    from pipeline_lib.prediction.output import check_output, write_file, write_terminal

    model = Model.load(arguments.model)
    reader = Reader(model.reading, model.formats, _given_settings(arguments.corpus))
    files = reader.list_inputs(arguments.inputs)
    top = arguments.top or TERMS_SHOWN * arguments.explain
    blocks = label_documents(model, reader.read(files), top)
    try:
        if arguments.output:
            check_output(arguments.output, model.folder, [file.path for file in files])
            write_file(blocks, arguments.output)
        else:
            write_terminal(blocks)
    except UserError as error:
        hint = "\nGive such settings as in: --corpus 'text: body, encoding: cp1252'"
        raise UserError(f"{error}{hint * ('`corpus.' in str(error))}") from None
    for note in reader.notes:
        print(note, file=sys.stderr)


def _given_settings(text: str | None) -> dict[str, Any]:
    if text is None:
        return {}
    from pipeline_lib.settings.corpus import Corpus
    from pipeline_lib.settings.loading import load_inline
    from pipeline_lib.settings.validation import validate

    raw = load_inline("corpus", text)
    corpus = validate(Corpus, raw | {"path": ["-"]}, "corpus.")
    return {key: getattr(corpus, key) for key in raw}
