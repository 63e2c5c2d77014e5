"""word2vec's gradient step, for all four variants.

At each token, every hidden vector h meets every target (u, s), and the step climbs the sum of
ln sigmoid(s u.h). Skip-gram's hidden vectors are those of the context's terms; CBOW's is their sum
or mean. Sharing a token's targets among its contexts (Ji et al. 2016) turns the step into small
matrix products, which run from registers.
"""

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.kernel import inlined
from pipeline_lib.vectors.lanes import (
    WIDTH,
    Lanes,
    clip,
    fold,
    lanes_kernel,
    load,
    prefetch,
    split_exponent,
    spread,
    spread_from,
    store,
    value_of,
)

SKIPGRAM, CBOW_SUM, CBOW_MEAN = 1, 2, 3
AHEAD = 3
"""Vectors are fetched this many tokens before they are needed."""
Tile = tuple[int, int, int, int, int, int]


@inlined
def _exp_of_minus(z: Lanes) -> Lanes:
    """exp(-z) as the 32nd power of a short series. The sigmoid is flat beyond the clip."""
    x = clip(z, spread(-16), spread(16)) * spread(-1 / 32)
    square = x * x
    high = spread(1 / 24) + x * spread(1 / 120)
    y = spread(1) + x + square * (spread(1 / 2) + x * spread(1 / 6) + square * high)
    for _ in range(5):
        y = y * y
    return y


@inlined
def _tile(rows: Array, first: int, width: int) -> Tile:
    """Where six output vectors start."""
    at = np.uint32(first)
    return (
        rows[at] * width, rows[at + np.uint32(1)] * width, rows[at + np.uint32(2)] * width,
        rows[at + np.uint32(3)] * width, rows[at + np.uint32(4)] * width,
        rows[at + np.uint32(5)] * width,
    )  # fmt: skip


@inlined
def _dots(inputs: Array, hidden: int, outputs: Array, tile: Tile, width: int) -> Lanes:
    """One hidden vector times six output vectors, in the first six lanes."""
    a = b = c = d = e = f = spread(0)
    for at in range(0, width, WIDTH):
        h = load(inputs, hidden + at)
        a = a + h * load(outputs, tile[0] + at)
        b = b + h * load(outputs, tile[1] + at)
        c = c + h * load(outputs, tile[2] + at)
        d = d + h * load(outputs, tile[3] + at)
        e = e + h * load(outputs, tile[4] + at)
        f = f + h * load(outputs, tile[5] + at)
    pairs = fold(fold(fold(a, b), fold(c, d)), fold(fold(e, f), spread(0)))
    return fold(pairs, spread(0))


@inlined
def _add(matrix: Array, at: int, lanes: Lanes) -> None:
    store(matrix, at, load(matrix, at) + lanes)


@inlined
def _update(
    inputs: Array,
    hidden: Array,
    count: int,
    outputs: Array,
    tile: Tile,
    steps: Array,
    first: int,
    errors: Array,
    width: int,
) -> None:
    """Moves six output vectors, and adds what each hidden vector owes them to `errors`."""
    for at in range(0, width, WIDTH):
        u0, u1 = load(outputs, tile[0] + at), load(outputs, tile[1] + at)
        u2, u3 = load(outputs, tile[2] + at), load(outputs, tile[3] + at)
        u4, u5 = load(outputs, tile[4] + at), load(outputs, tile[5] + at)
        d0 = d1 = d2 = d3 = d4 = d5 = spread(0)
        for i in range(count):
            g = (first + i) * WIDTH
            g0, g1, g2 = spread_from(steps, g), spread_from(steps, g + 1), spread_from(steps, g + 2)
            g3, g4 = spread_from(steps, g + 3), spread_from(steps, g + 4)
            g5 = spread_from(steps, g + 5)
            h = load(inputs, hidden[i] + at)
            d0, d1, d2 = d0 + g0 * h, d1 + g1 * h, d2 + g2 * h
            d3, d4, d5 = d3 + g3 * h, d4 + g4 * h, d5 + g5 * h
            owed = load(errors, i * width + at) + g0 * u0 + g1 * u1 + g2 * u2
            store(errors, i * width + at, owed + g3 * u3 + g4 * u4 + g5 * u5)
        # Added in memory, since a noise term may be drawn twice.
        _add(outputs, tile[0] + at, d0)
        _add(outputs, tile[1] + at, d1)
        _add(outputs, tile[2] + at, d2)
        _add(outputs, tile[3] + at, d3)
        _add(outputs, tile[4] + at, d4)
        _add(outputs, tile[5] + at, d5)


@inlined
def _gather(text: Array, place: int, reach: int, width: int, context: Array) -> int:
    """Lists where the vectors of a token's context start. Returns how many there are."""
    size, left, right = 0, True, True
    for distance in range(1, reach + 1):
        before = text[np.uint64(max(place - distance, 0))]
        after = text[np.uint64(min(place + distance, len(text) - 1))]
        left, right = left & (before >= 0), right & (after >= 0)
        context[np.uint64(size)] = before * width
        size += left
        context[np.uint64(size)] = after * width
        size += right
    return size


@inlined
def _fetch(matrix: Array, start: int, width: int) -> None:
    for at in range(0, width, WIDTH):
        prefetch(matrix, start + at)


@lanes_kernel
def descend(
    text: Array,
    first: int,
    reaches: Array,
    targets: tuple[Array, Array, Array, Array, int],
    rates: tuple[float, float],
    inputs: Array,
    outputs: Array,
    shape: tuple[Array, Array],
    scratch: tuple[Array, Array, Array, Array],
) -> tuple[float, int]:
    """Trains on the tokens from `first` on, one for each of `reaches`.

    Both matrices have a spare last row. `shape` holds two `constant`s: the mode, and the number
    of columns, a multiple of WIDTH. Returns the summed loss and the number of predictions.
    """
    starts, stops, rows, signs, hot = targets
    context, hidden, steps, errors = scratch
    mode, width = value_of(shape[0]), value_of(shape[1])
    spare, lead = (len(inputs) - 1) * width, len(context) // 2 + AHEAD
    steps[0, :6], steps[0, 6:] = 1, 0
    in_tile = load(steps, 0)
    hidden[0] = spare
    hidden = context if mode == SKIPGRAM else hidden
    # The product of all probabilities, kept as mantissa and exponent, spares a logarithm for each.
    mantissa, exponent, predictions = spread(1), spread(0), 0
    for n in range(len(reaches)):
        coming = min(n + AHEAD, len(reaches) - 1)
        for target in range(starts[coming] + hot, stops[coming]):
            _fetch(outputs, rows[np.uint64(target)] * width, width)
        _fetch(inputs, max(text[min(first + n + lead, len(text) - 1)], 0) * width, width)
        size = _gather(text, first + n, reaches[n], width, context)
        if size == 0 or text[first + n] < 0:
            continue
        count = size if mode == SKIPGRAM else 1
        predictions += count
        if mode != SKIPGRAM:
            share = spread(1 / size if mode == CBOW_MEAN else 1)
            for at in range(0, width, WIDTH):
                store(inputs, spare + at, load(inputs, context[0] + at) * share)
            for i in range(1, size):
                term = context[i]
                for at in range(0, width, WIDTH):
                    _add(inputs, spare + at, load(inputs, term + at) * share)
        rate = spread(rates[0] + (rates[1] - rates[0]) / len(reaches) * n)
        # Three loops, not one, so that the long waits within each overlap.
        tiles = range(starts[n], stops[n], 6)
        for k, t in enumerate(tiles):
            tile = _tile(rows, t, width)
            for i in range(count):
                dots = _dots(inputs, hidden[i], outputs, tile, width)
                store(steps, (k * count + i) * WIDTH, dots)
        for k, t in enumerate(tiles):
            sign = load(signs, t) * in_tile
            for at in range(k * count * WIDTH, (k + 1) * count * WIDTH, WIDTH):
                odds = _exp_of_minus(load(steps, at) * sign) * (sign * sign)
                chance = spread(1) / (spread(1) + odds)
                store(steps, at, rate * sign * odds * chance)
                mantissa, power = split_exponent(mantissa * chance)
                exponent = exponent + power
        for k, t in enumerate(tiles):
            tile = _tile(rows, t, width)
            _update(inputs, hidden, count, outputs, tile, steps, k * count, errors, width)
        # word2vec gives each of CBOW's terms the whole error, even under the mean.
        for i in range(size):
            term, error = context[i], i * width if mode == SKIPGRAM else 0
            for at in range(0, width, WIDTH):
                _add(inputs, term + at, load(errors, error + at))
        for at in range(0, count * width, WIDTH):
            store(errors, at, spread(0))
    store(steps, 0, mantissa)
    store(steps, WIDTH, exponent)
    loss = 0.0
    for lane in range(WIDTH):
        loss -= np.log(np.float64(steps[0, lane])) + steps[1, lane] * np.log(2.0)
    return loss, predictions
