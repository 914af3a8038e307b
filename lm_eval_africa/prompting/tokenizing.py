"""The tokens that lm-eval would get, with a shared prefix and each text tokenized once."""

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
    # A label's tokens after a context.
    continuation: Callable[[str, str], list[int]]
    # Where each token of a text ends, if the tokenizer can tell.
    token_ends: Callable[[str], list[int]] | None = None
    unknown_id: int | None = None
    _texts: dict[str, Tokens] = field(default_factory=dict)
    _labels: dict[tuple[object, ...], Labels] = field(default_factory=dict)

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        new = list(dict.fromkeys(text for text in texts if text not in self._texts))
        if new:
            self._texts.update(zip(new, self._encode(new), strict=True))
        return [self._texts[text] for text in texts]

    def context(self, text: str) -> Tokens:
        """lm-eval counts the space at the end of a context as part of each label."""
        return self.encode([text.rstrip()])[0]

    def labels(self, context: str, labels: tuple[str, ...]) -> Labels:
        key = (self.context(context).last(_DECIDING_TOKENS), context[len(context.rstrip()) :], labels)
        if key not in self._labels:
            self._labels[key] = tuple(tuple(self.continuation(context, label)) for label in labels)
        return self._labels[key]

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
