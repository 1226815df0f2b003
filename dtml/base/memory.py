"""Work that could outgrow the memory is done in blocks, or refused before it starts."""

RESULT = 250_000_000  # numbers in one result that was asked for: 2 GB
WORKING = 50_000_000  # numbers that a fit or an estimate keeps as it goes: 400 MB
SIDE = 6000  # of a square matrix. A fit may hold a few, at 288 MB each, and solve with them


def check_memory(numbers: int, what: str, remedy: str, limit: int = RESULT) -> None:
    if numbers > limit:
        most = f"{8e-9 * limit:g} GB" if limit >= 125_000_000 else f"{8e-6 * limit:g} MB"
        raise ValueError(f"{what} would need {8e-6 * numbers:,.0f} MB, and the limit is {most}. {remedy}")


def check_side(count: int, what: str, remedy: str) -> None:
    """For a fit that holds a number for each pair of `what`."""
    if count > SIDE:
        raise ValueError(
            f"This fit relates every pair of {what}, so it takes at most {SIDE:,}, but there are {count:,}. "
            + remedy
        )


def blocks(count: int, size: int) -> list[slice]:
    """`count` rows in slices of `size`, and of one row at least."""
    size = max(1, size)
    return [slice(start, start + size) for start in range(0, count, size)]
