"""Turn one word into another, a letter at a time, through real words."""

from collections.abc import Iterator
from pathlib import Path

WORDS = Path("words.txt").read_text(encoding="utf-8").split()

start = "cold"
goal = "warm"


def letters_apart(word: str, other: str) -> int:
    """Returns the Hamming distance, which is admissible since a step changes one letter."""
    return sum(a != b for a, b in zip(word, other))


def alphabet_distance(word: str, other: str) -> int:
    """Returns the sum of the letters' distances in the alphabet, which is not admissible."""
    return sum(abs(ord(a) - ord(b)) for a, b in zip(word, other))


def successors(word: str) -> Iterator[tuple[str, int]]:
    return ((other, 1) for other in WORDS if letters_apart(word, other) == 1)
