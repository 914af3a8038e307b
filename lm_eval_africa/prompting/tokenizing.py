"""A model's tokens, with a shared prefix and each text tokenized once."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix

# A text is tokenized from this far before the end of the shared prefix...
_OVERLAP_CHARACTERS = 48
# ...and joined to the prefix's tokens only where this many agree before the first that differs.
_AGREEING_TOKENS = 3
# Labels are tokenized again only after a context that ends differently within this many tokens.
_DECIDING_TOKENS = 3
_BATCH = 1024
_END_CHARACTERS = 16

Labels = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, slots=True)
class Tokens:
    """A text's tokens, holding no copy of the prefix that it shares with others."""

    shared: Sequence[int]
    kept: int
    own: Sequence[int]

    def __len__(self) -> int:
        return self.kept + len(self.own)

    def ids(self) -> list[int]:
        return [*self.shared[: self.kept], *self.own]

    def last(self, count: int) -> tuple[int, ...]:
        return (*self.shared[max(0, self.kept - count) : self.kept], *self.own[-count:])[-count:]


@dataclass
class Encoder:
    # As the model gets a prompt, special tokens included.
    whole: Callable[[str], list[int]]
    # A batch without special tokens.
    bare: Callable[[list[str]], list[list[int]]]
    # Whether a label goes on from its prompt, as in a causal model, or stands alone.
    labels_follow: bool
    # Whether `whole` is the model's own method, and so needs no putting in its place.
    is_the_models: bool = False
    # Where each token of a text ends, if the tokenizer can tell.
    token_ends: Callable[[str], list[int]] | None = None
    unknown_id: int | None = None
    _texts: dict[str, Tokens] = field(default_factory=dict)
    _ends_apart: dict[str, bool] = field(default_factory=dict)
    _labels: dict[tuple[object, ...], Labels] = field(default_factory=dict)

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        new = list(dict.fromkeys(text for text in texts if text not in self._texts))
        if new:
            self._texts.update(zip(new, self._encode(new), strict=True))
        return [self._texts[text] for text in texts]

    def known(self, text: str) -> list[int] | None:
        """The ids of a prompt that has been encoded."""
        return self._texts[text].ids() if text in self._texts else None

    def before_labels(self, text: str) -> str:
        """As in lm-eval, the space at a context's end counts as part of each label, unless a token holds it."""
        end = text[-_END_CHARACTERS:]
        if end == end.rstrip():
            return text
        if end not in self._ends_apart:
            stripped, whole = self.bare([end.rstrip(), end])
            self._ends_apart[end] = whole[: len(stripped)] == stripped
        return text.rstrip() if self._ends_apart[end] else text

    def context(self, text: str) -> Tokens:
        return self.encode([self.before_labels(text)])[0]

    def labels(self, context: str, labels: tuple[str, ...]) -> Labels:
        kept = self.before_labels(context)
        space = context[len(kept) :]
        key = (self.context(context).last(_DECIDING_TOKENS), space, labels)
        if key not in self._labels:
            self._labels[key] = tuple(tuple(self._after(kept, space + label)) for label in labels)
        return self._labels[key]

    def _after(self, context: str, label: str) -> list[int]:
        """Tokens of the label's own, also where one token would span its start."""
        if not self.labels_follow:
            return self.bare([label])[0]
        before, together = self.encode([context])[0].ids(), self.whole(context + label)
        if together[: len(before)] != before:
            # After a line break and not alone, or SentencePiece would add a space.
            before, together = self.bare(["\n", "\n" + label])
        return together[len(before) :] if together[: len(before)] == before else self.bare([label])[0]

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [
            len(ids) for start in range(0, len(texts), _BATCH) for ids in self.bare([*texts[start : start + _BATCH]])
        ]

    def without_last(self, text: str, count: int) -> str:
        """`text` less about its last `count` tokens; always shorter than it was."""
        if self.token_ends:
            ends = [0, *self.token_ends(text)]
            end = ends[max(0, len(ends) - 1 - count)]
        else:
            end = len(text) - count * len(text) // max(1, self.lengths([text])[0])
        return text[: max(0, min(end, len(text) - 1))].rstrip()

    def _encode(self, texts: list[str]) -> list[Tokens]:
        first = self.whole(texts[0])
        if len(texts) == 1:
            return [Tokens((), 0, array("i", first))]
        prefix = commonprefix(texts)
        skipped = len(prefix) - _OVERLAP_CHARACTERS if len(prefix) > 2 * _OVERLAP_CHARACTERS else 0
        plain, shared, overlap = self.bare([texts[0], prefix, prefix[skipped:]])
        lead = next((n for n in range(len(first) - len(plain) + 1) if first[n : n + len(plain)] == plain), None)
        if lead is None:
            return [Tokens((), 0, array("i", self.whole(text))) for text in texts]
        shared, closing = first[:lead] + shared, first[lead + len(plain) :]
        agreeing = common_length(shared[::-1], overlap[::-1])
        encoded = []
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            for text, ids in zip(batch, self.bare([text[skipped:] for text in batch]), strict=True):
                # What follows the prefix may merge with its last tokens.
                same = common_length(overlap, ids)
                merged = len(overlap) - same
                if not skipped or merged + _AGREEING_TOKENS <= agreeing:
                    encoded.append(Tokens(shared, len(shared) - merged, array("i", ids[same:] + closing)))
                else:
                    encoded.append(Tokens((), 0, array("i", self.whole(text))))
        # A tokenizer for which the join is not exact gets none.
        return encoded if encoded[0].ids() == first else [Tokens((), 0, array("i", self.whole(t))) for t in texts]


def common_length(first: Sequence[int], second: Sequence[int]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(first), len(second)))
