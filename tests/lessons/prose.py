"""The numbers in prose, however they are spelt: 0.2, 20%, a fifth and one bird in five are equal."""

import re
from fractions import Fraction
from functools import cache

COUNTS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
WHOLE = {word: i for i, word in enumerate(COUNTS.split())} | {"twenty": 20, "dozen": 12}
WHOLE |= {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
WHOLE |= {"twice": 2, "doubles": 2, "triples": 3}
PARTS = {"third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "tenth": 10, "hundredth": 100}

DIGITS = r"(?<![\d.])\d+(?:\.\d+)?"
COUNT = rf"(?:{DIGITS}|\b(?:{'|'.join(WHOLE)})\b)"
# The first that fits is taken. Each spelling gives a numerator and a denominator.
SPELLINGS = [
    (rf"({COUNT})(?: [a-z-]+)? in (?:a )?({COUNT})", lambda a, b: (a, b)),
    (rf"\b(one)(?: [a-z-]+){{2}} in (?:a )?({COUNT})", lambda a, b: (a, b)),
    (r"\\t?frac(?:\{(\d+)\}|(\d))(?:\{(\d+)\}|(\d))", lambda a, b, c, d: (a or b, c or d)),
    (rf"({DIGITS})/(\d+)", lambda a, b: (a, b)),
    (rf"({DIGITS})\\?%", lambda a: (a, 100)),
    (r"10\^\{-(\d+)\}", lambda power: (1, 10 ** int(power))),
    (rf"(?:\ban?|({COUNT})) ({'|'.join(PARTS)})s?\b", lambda a, part: (a or 1, PARTS[part])),
    (r"\bhal(?:f|ve[sd])\b|½", lambda: (1, 2)),
    (f"({COUNT})", lambda a: (a, 1)),
]


@cache
def numbers_in(text):
    """Their sizes, as fractions. A sign is too often a word, such as "loses", to be read."""
    text = re.sub(r"\[[^]]*\]\([^)]*\)|^\d\. ", " ", str(text).lower())  # links, and a list's own numbers
    text = re.sub(r"(?<=\d)(?:,|\{,\})(?=\d{3})", "", text)
    found = set()
    for pattern, read in SPELLINGS:
        for match in re.finditer(pattern, text):
            above, below = (Fraction(WHOLE.get(part, part)) for part in read(*match.groups()))
            found |= {above / below} if below else set()
        text = re.sub(pattern, ";", text)
    return frozenset(found)
