"""Work that could outgrow the memory is done in blocks, or refused before it starts."""

MOST_FLOATS = 250_000_000  # in one result: 2 GB


def blocks(count: int, size: int) -> list[slice]:
    """`count` rows in slices of `size`, and of one row at least."""
    size = max(1, size)
    return [slice(start, start + size) for start in range(0, count, size)]
