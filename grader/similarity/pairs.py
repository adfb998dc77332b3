"""The most alike pairs of a class, found through an index of fingerprints and then compared in full."""

import heapq
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from grader.intake.submission import Submission
from grader.similarity.alignment import OwnCode, align
from grader.similarity.fingerprints import GRAM, Code, Flags, Hashes, covered, read_code, winnowed
from grader.similarity.model import Pair

LEAST_SHARE = 0.25  # of one side, for a pair to be listed
LEAST_TOKENS = 40  # in common; about four lines
SMALLEST_CROWD = 5  # fewer than this who share a passage are never "most of the class"
VISITS = 20_000  # index entries read for one submission, rarest first, which keeps the search linear
PARTNERS = 20  # kept for one submission
SHORTLIST = 4  # pairs compared in full for each pair asked for


def alike_pairs(
    submissions: Mapping[str, Submission],
    *,
    starter: Sequence[Submission] = (),
    samples: Collection[str] = (),
    limit: int = 50,
    watch: Callable[[list[str]], Iterable[str]] = iter,
) -> list[Pair]:
    """Up to `limit` pairs, the most alike first. Starter code and what most of the class has do not count.

    The submissions named in `samples` are no part of the class, and are not paired with each other.
    Reading the code takes most of the time, and goes through the names as `watch` gives them back.
    """
    names = sorted(submissions)
    if len(names) < 2:
        return []
    codes = [read_code(submissions[name]) for name in watch(names)]
    is_sample = np.array([name in samples for name in names])
    if is_sample.all():
        return []
    of_the_class = [code for code, sample in zip(codes, is_sample, strict=True) if not sample]
    ordinary = np.unique(np.concatenate([_widespread(of_the_class), *(read_code(s).grams for s in starter)]))
    own = [_own(code, ordinary) for code in codes]
    pairs = []
    for left, right in _candidates([winnowed(code.grams) for code in own], is_sample, SHORTLIST * limit):
        found = align(own[left], own[right])
        if min(found.left_tokens, found.right_tokens) < LEAST_TOKENS:
            continue
        pair = Pair(
            left=names[left],
            right=names[right],
            share_left=round(found.left_tokens / own[left].size, 3),
            share_right=round(found.right_tokens / own[right].size, 3),
            matches=found.matches,
        )
        if max(pair.share_left, pair.share_right) >= LEAST_SHARE:
            pairs.append(pair)
    pairs.sort(key=lambda pair: sorted((-pair.share_left, -pair.share_right)))
    return pairs[:limit]


def _widespread(codes: Sequence[Code]) -> Hashes:
    """The grams that most of the class has, and 0, which is no gram."""
    grams, holders = np.unique(np.concatenate([np.unique(code.grams) for code in codes]), return_counts=True)
    writers = sum(bool(code.grams.any()) for code in codes)
    return np.append(grams[(holders > writers / 2) & (holders >= SMALLEST_CROWD)], np.uint64(0))


def _own(code: Code, ordinary: Hashes) -> OwnCode:
    nearest = np.searchsorted(ordinary, code.grams, side="right") - 1
    discounted = (ordinary[nearest] == code.grams) & (code.grams != 0)
    tokens = covered(code.grams != 0) & ~covered(discounted)
    # A gram that is mostly starter says little, even though its last tokens are the student's.
    substance = sliding_window_view(np.pad(tokens, (0, GRAM)), GRAM).sum(axis=1)[:-1]
    return OwnCode(code, np.where(substance >= GRAM // 2, code.grams, np.uint64(0)), tokens)


def _candidates(prints: Sequence[Hashes], is_sample: Flags, count: int) -> list[tuple[int, int]]:
    """The pairs with the greatest part of one side's fingerprints in common. A rare one weighs more."""
    sizes = [len(own) for own in prints]
    _, entries, holders = np.unique(np.concatenate(prints), return_inverse=True, return_counts=True)
    owners = np.repeat(np.arange(len(prints)), sizes)[np.argsort(entries, kind="stable")]
    starts = np.cumsum(holders) - holders
    rarity = np.log1p(len(prints) / holders)
    by_submission = np.split(entries, np.cumsum(sizes)[:-1])
    # The added weight keeps a few shared lines of a tiny submission from outranking real copies.
    totals = np.array([rarity[own].sum() for own in by_submission]) + 10 * np.log1p(len(prints))

    scores: dict[tuple[int, int], float] = {}
    for index, own in enumerate(by_submission):
        shared = own[holders[own] > 1]
        shared = shared[np.argsort(holders[shared], kind="stable")]
        visited = shared[np.cumsum(holders[shared]) - holders[shared] < VISITS]
        lengths = holders[visited]
        places = np.arange(lengths.sum()) + np.repeat(starts[visited] - np.cumsum(lengths) + lengths, lengths)
        in_common = np.bincount(owners[places], np.repeat(rarity[visited], lengths))
        others = np.flatnonzero(in_common)
        likeness = in_common[others] / np.minimum(totals[others], totals[index])
        for best in np.argsort(-likeness, kind="stable")[: PARTNERS + 1]:
            if (other := int(others[best])) != index and not (is_sample[index] and is_sample[other]):
                pair = (min(index, other), max(index, other))
                scores[pair] = max(scores.get(pair, 0), float(likeness[best]))
    return heapq.nlargest(count, scores, key=scores.__getitem__)
