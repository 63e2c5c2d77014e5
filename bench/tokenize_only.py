"""The tokens and terms stages alone, on a Parquet file's `text`. Prints their own time."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from pipeline_lib.core.arrays import as_strings, read_strings
from pipeline_lib.core.documents import BLOCK_BYTES
from pipeline_lib.settings.text import Mapping, Scanning
from pipeline_lib.text.terms import gather_terms
from pipeline_lib.text.tokenize import tokenize, tokenize_shard

texts = read_strings(Path(sys.argv[1]), "text")
size = int(np.ceil(len(texts) * BLOCK_BYTES / texts.nbytes))
# Loading the kernels takes the same time for any script.
tokenize(as_strings(["a"]), Scanning())
with tempfile.TemporaryDirectory() as scratch:
    shard, terms = Path(scratch, "tokens"), Path(scratch, "terms")
    shard.mkdir()
    terms.mkdir()
    started = time.perf_counter()
    tokenize_shard((texts[at : at + size] for at in range(0, len(texts), size)), Scanning(), shard)
    gather_terms([shard], Mapping(), terms)
    seconds = time.perf_counter() - started
    tokens = json.loads((terms / "steps.json").read_bytes())[0]["tokens"]
print(f"{tokens:,} tokens in {seconds:.2f} s")
