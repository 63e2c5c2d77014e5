"""`lexmill similar` and `lexmill analogy`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable


def add_commands(add_parser: Callable[..., ArgumentParser]) -> None:
    similar = _add_query(add_parser, "similar", "List the terms nearest to a word.")
    similar.add_argument("word", metavar="WORD")
    similar.set_defaults(action=_similar)
    about = "List the terms nearest to A - B + C, as in: king man woman."
    analogy = _add_query(add_parser, "analogy", about)
    for name in "abc":
        analogy.add_argument(name, metavar=name.upper())
    analogy.add_argument("--rule", choices=["3cosadd", "3cosmul"], default="3cosadd")
    analogy.set_defaults(action=_analogy)


def _add_query(add_parser: Callable[..., ArgumentParser], name: str, about: str) -> ArgumentParser:
    parser = add_parser(name, help=about, description=about)
    parser.add_argument(
        "vectors",
        metavar="VECTORS",
        help="an experiment's folder, a vectors.parquet, or a word2vec or GloVe file",
    )
    parser.add_argument("--top", type=count, default=10, help="how many terms (default: 10)")
    return parser


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def _similar(arguments: Namespace) -> None:
    from pipeline_lib.prediction.word_vectors import load_vectors

    _show(load_vectors(arguments.vectors).similar(arguments.word, arguments.top))


def _analogy(arguments: Namespace) -> None:
    from pipeline_lib.prediction.word_vectors import load_vectors

    words = arguments.a, arguments.b, arguments.c
    _show(load_vectors(arguments.vectors).analogy(*words, arguments.top, arguments.rule))


def _show(found: list[tuple[str, float]]) -> None:
    for term, score in found:
        print(f"{term}\t{score:.4f}")
