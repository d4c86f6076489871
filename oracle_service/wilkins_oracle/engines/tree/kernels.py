"""Triton kernels for all that a layer does between its matrix products.

They round wherever transformers does. Qwen's keys have large biases, so in half precision a more exact
rotation would be a different oracle.
"""

# mypy: disable-error-code="no-untyped-def"
import triton
import triton.language as tl


@triton.jit
def _rounded(values, like):
    return values.to(like.dtype.element_ty).to(tl.float32)


@triton.jit
def _scaled(values, scale, weights, columns, inside):
    """The second half of an RMS norm."""
    weight = tl.load(weights + columns, inside, 0).to(tl.float32)
    return _rounded(_rounded(values * scale, weights) * weight, weights)


@triton.jit
def _placed_heads(heads, norm, eps, cos, sin, SIZE: tl.constexpr, ROTATES: tl.constexpr):
    """A head from each of a column of addresses, normed if there is a `norm`, and rotated."""
    columns = tl.arange(0, SIZE)[None, :]
    opposite = (columns + SIZE // 2) % SIZE
    own, other = tl.load(heads + columns).to(tl.float32), tl.load(heads + opposite).to(tl.float32)
    if norm is not None:
        scale = tl.rsqrt(tl.sum(own * own, 1) / SIZE + eps)[:, None]
        own = _scaled(own, scale, norm, columns, columns < SIZE)
        other = _scaled(other, scale, norm, opposite, columns < SIZE)
    if ROTATES:
        own = _rounded(own * tl.load(cos + columns).to(tl.float32), heads)
        own += _rounded(other * tl.load(sin + columns).to(tl.float32), heads)
    return own.to(heads.dtype.element_ty)


@triton.jit
def _own_rows(count, NODES: tl.constexpr):
    """This program's NODES rows, as a column. Past the end, the last is repeated."""
    return tl.minimum(tl.program_id(0) * NODES + tl.arange(0, NODES), count - 1)[:, None].to(tl.int64)


@triton.jit(do_not_specialize=["count"])
def norm_kernel(
    hidden, weights, eps, out, count, WIDTH: tl.constexpr, NODES: tl.constexpr, COLUMNS: tl.constexpr
):
    columns = tl.arange(0, COLUMNS)[None, :]
    places, inside = _own_rows(count, NODES) * WIDTH + columns, columns < WIDTH
    values = tl.load(hidden + places, inside, 0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(values * values, 1) / WIDTH + eps)[:, None]
    tl.store(out + places, _scaled(values, scale, weights, columns, inside), inside)


@triton.jit(do_not_specialize=["count"])
def remember_kernel(
    keys, values, stride, norm, eps, cos, sin, slots, memory, count,
    GROUPS: tl.constexpr, SIZE: tl.constexpr, ROTATES: tl.constexpr, NODES: tl.constexpr,
):  # fmt: skip
    """A program for each NODES nodes and each key head. It writes keys and values straight to their slots."""
    rows, group, columns = _own_rows(count, NODES), tl.program_id(1), tl.arange(0, SIZE)[None, :]
    head = rows * stride + group * SIZE
    place = memory + (tl.load(slots + rows) * 2 * GROUPS + group) * SIZE + columns
    tl.store(
        place, _placed_heads(keys + head, norm, eps, cos + rows * SIZE, sin + rows * SIZE, SIZE, ROTATES)
    )
    tl.store(place + GROUPS * SIZE, tl.load(values + head + columns))


@triton.jit(do_not_specialize=["block", "width"])
def attend_kernel(
    queries, stride, norm, eps, cos, sin, numbers, key_slots, first, end, memory, out, block, width,
    GROUPS: tl.constexpr, MEMBERS: tl.constexpr, SIZE: tl.constexpr, ROTATES: tl.constexpr,
    NODES: tl.constexpr, LANES: tl.constexpr, KEYS: tl.constexpr,
):  # fmt: skip
    """A program for each NODES nodes and each key head, with a lane for each node and query head.

    Keys are read where they lie, KEYS at a time, under a running softmax (Dao et al., FlashAttention, 2022).
    """
    start, group = tl.program_id(0) * NODES, tl.program_id(1)
    lanes, columns = tl.arange(0, LANES)[:, None], tl.arange(0, SIZE)[None, :]
    is_used = lanes < NODES * MEMBERS  # the others repeat the last node
    rows = (start + tl.minimum(lanes // MEMBERS, NODES - 1)).to(tl.int64)
    head = group * MEMBERS + lanes % MEMBERS
    query = queries + rows * stride + head * SIZE
    query = _placed_heads(query, norm, eps, cos + rows * SIZE, sin + rows * SIZE, SIZE, ROTATES)
    number = tl.load(numbers + rows).to(tl.int32)

    best = tl.full((LANES,), -1e30, tl.float32)  # finite, since a step may hold no key that a node sees
    total, mixed = tl.zeros((LANES,), tl.float32), tl.zeros((LANES, SIZE), tl.float32)
    for offset in range(0, width, KEYS):
        step = offset + tl.arange(0, KEYS)
        at = start // block * width + tl.minimum(step, width - 1)
        place = memory + (tl.load(key_slots + at)[:, None] * 2 * GROUPS + group) * SIZE + columns
        low, high = tl.load(first + at).to(tl.int32)[None, :], tl.load(end + at).to(tl.int32)[None, :]
        scores = tl.dot(query, tl.trans(tl.load(place)), input_precision="ieee") * SIZE**-0.5
        scores = tl.where((low <= number) & (number < high) & (step < width)[None, :], scores, -float("inf"))
        new_best = tl.maximum(best, tl.max(scores, 1))
        weights, fade = tl.exp(scores - new_best[:, None]), tl.exp(best - new_best)
        values = tl.load(place + GROUPS * SIZE)
        mixed = tl.dot(weights.to(values.dtype), values, mixed * fade[:, None], input_precision="ieee")
        best, total = new_best, total * fade + tl.sum(weights, 1)
    tl.store(out + (rows * GROUPS * MEMBERS + head) * SIZE + columns, mixed / total[:, None], is_used)


@triton.jit(do_not_specialize=["count"])
def gate_kernel(
    gates, ups, stride, out, count, WIDTH: tl.constexpr, NODES: tl.constexpr, COLUMNS: tl.constexpr
):
    rows, columns = _own_rows(count, NODES), tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    inside = columns < WIDTH
    gate = tl.load(gates + rows * stride + columns, inside, 0).to(tl.float32)
    up = tl.load(ups + rows * stride + columns, inside, 0).to(tl.float32)
    tl.store(out + rows * WIDTH + columns, _rounded(gate * tl.sigmoid(gate), out) * up, inside)
