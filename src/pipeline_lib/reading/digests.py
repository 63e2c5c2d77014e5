"""A number for each text, equal for texts that a reader would call the same."""

import numpy as np
import polars as pl

from pipeline_lib.core.arrays import Array, Strings

# Every character that NFC can change, reorder or join to the one before it, and a few more.
UNSTABLE = (
    r"[\p{M}\x{0374}\x{037E}\x{0387}\x{0958}-\x{095F}\x{09DC}-\x{09DF}\x{0A33}\x{0A36}"
    r"\x{0A59}-\x{0A5E}\x{0B5C}\x{0B5D}\x{0F43}-\x{0F69}\x{1161}-\x{11C2}\x{1F71}-\x{1FFD}"
    r"\x{2000}\x{2001}\x{2126}\x{212A}\x{212B}\x{2329}\x{232A}\x{2ADC}\x{F900}-\x{FB4E}"
    r"\x{1D15E}-\x{1D1C0}\x{2F800}-\x{2FA1D}]"
)
# No character below U+0300 is unstable, and in UTF-8 the others start with at least this byte.
FIRST_LEAD = 0xCC


def digest_texts(texts: Strings) -> Array:
    """Ignores outer space, the kind of line ends and the Unicode form.

    Evening these out is many times slower than hashing, so only the rows that need it get it.
    """
    series = pl.Series(texts)
    digests: Array = series.hash().to_numpy(writable=True)
    offsets = np.frombuffer(texts.buffers()[1], np.int64)[texts.offset :][: len(texts) + 1]
    rows = np.flatnonzero(offsets[1:] > offsets[:-1])
    if not len(rows):
        return digests
    codes = np.frombuffer(texts.buffers()[2], np.uint8)[offsets[0] : offsets[-1]]
    starts, stops = offsets[rows] - offsets[0], offsets[rows + 1] - offsets[0]
    first, last = codes[starts], codes[stops - 1]
    uneven = (first <= 32) | (last <= 32)
    uneven[starts.searchsorted(np.flatnonzero(codes == 13), "right") - 1] = True
    unstable = np.zeros(len(rows), bool)
    if (top := codes.max()) > 127:
        wide = np.flatnonzero((first > 127) | (last > 127))
        uneven[wide] |= series.gather(rows[wide]).str.contains(r"^\s|\s$").to_numpy()
    if top >= FIRST_LEAD:
        wide = np.flatnonzero(np.maximum.reduceat(codes, starts) >= FIRST_LEAD)
        unstable[wide] = series.gather(rows[wide]).str.contains(UNSTABLE).to_numpy()
    for chosen, compose in ((rows[uneven & ~unstable], False), (rows[unstable], True)):
        if len(chosen):
            even = series.gather(chosen).str.strip_chars()
            if even.str.contains("\r", literal=True).any():
                even = even.str.replace_all("\r\n?", "\n")
            digests[chosen] = (even.str.normalize("NFC") if compose else even).hash().to_numpy()
    return digests
