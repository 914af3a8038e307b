"""Sharing a window between one document and its answer, where a server's limits are found only by asking."""

from lm_eval_africa.answers import Answer, Refusal
from lm_eval_africa.documents import Document
from lm_eval_africa.prompting.building import Builder, Prompt
from lm_eval_africa.prompting.caps import MOST_TOKENS

# A body that has to give way keeps this share of what it showed, down to the least.
_SHARE_KEPT, _LEAST_SHARE = 0.75, 0.01
# In a request that is refused as too long, a cap above this is lowered before the body is cut.
_MODEST_CAP = 1024
# A cap that was taken is as good as one that was refused if it is this share of it.
_NEAR_ENOUGH = 0.875


class Room:
    def __init__(self, builder: Builder, document: Document) -> None:
        self._builder, self._document = builder, document
        # How much of the body is shown, and how much was when the server first answered.
        self._share = self._fitting_share = 1.0
        # The lowest cap that was refused at this share, and whether the window may have been the cause.
        self._refused_cap: int | None = None
        self._is_window_full = False

    def note_refusal(self, cap: int, refusal: Refusal) -> None:
        self._refused_cap, self._is_window_full = cap, refusal.is_for_length

    def less(self, prompt: Prompt, refusal: Refusal, is_users_cap: bool) -> Prompt | None:
        """For a row that has had no answer yet. None if nothing would help."""
        if not refusal.is_for_length:
            return None
        if prompt.cap and prompt.cap > _MODEST_CAP and not is_users_cap:
            self.note_refusal(prompt.cap, refusal)
            return self._with_share(prompt.cap // 2)
        if not self._give_way(_LEAST_SHARE):
            return None
        self._fitting_share = self._share
        return self._with_share(prompt.cap)

    def more(self, cap: int, reply: Answer, wanted: int) -> Prompt | None:
        """For a reply that was cut off under `cap`. None if there is no more room to be had."""
        wanted = min(wanted, MOST_TOKENS)
        if self._refused_cap and cap < _NEAR_ENOUGH * self._refused_cap:
            # Halving finds a provider's limit, which is mostly a power of two. Between two halves lies a window's.
            half = self._refused_cap // 2
            return self._with_cap(cap, min(wanted, half if half > cap else (cap + self._refused_cap) // 2))
        if not self._refused_cap and cap < MOST_TOKENS:
            return self._with_cap(cap, wanted)
        # Some servers refuse nothing, and stop writing where their window ends.
        has_stopped_short = reply.tokens is not None and reply.tokens < _NEAR_ENOUGH * cap
        if (self._is_window_full or has_stopped_short) and self._give_way(self._fitting_share / 2):
            return self._with_share(wanted)
        return None

    def _with_cap(self, cap: int, wanted: int) -> Prompt | None:
        if self._builder.model.encoder is None or self._share < 1:
            return self._with_share(wanted)
        roomier = self._builder.with_cap(self._document, wanted)
        if (roomier.cap or 0) <= cap:
            # The window is full, so the body gives way.
            roomier = self._builder.with_cap(self._document, wanted, shorten=True)
        return roomier if (roomier.cap or 0) > cap else None

    def _give_way(self, least_share: float) -> bool:
        _, body = self._builder.plan.shape.parts(self._document)
        if not body or self._share * _SHARE_KEPT < least_share:
            return False
        self._share *= _SHARE_KEPT
        self._refused_cap, self._is_window_full = None, False
        return True

    def _with_share(self, cap: int | None) -> Prompt:
        return self._builder.with_share(self._document, cap, self._share)
