"""Finds submissions that are alike. It informs a person, and never changes a score."""

from grader.similarity.model import Match, Pair
from grader.similarity.page import highlighted, pairs_page, passages
from grader.similarity.pairs import alike_pairs
from grader.similarity.tokens import source_text

__all__ = ["Match", "Pair", "alike_pairs", "highlighted", "pairs_page", "passages", "source_text"]
