"""How much of a thread, or of a car's reviews, its pages have given so far."""

from dataclasses import dataclass, field

from crawlers.web.memory import Trace


@dataclass
class Coverage:
    thread_id: str | None = None
    total: int | None = None
    whole: set[str] = field(default_factory=set)
    cut: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    fresh_totals: set[int] = field(default_factory=set)
    newest: float | None = None
    has_gap: bool = False
    missed: str | None = None  # why a part is out of reach

    def add(self, trace: Trace, *, fresh: bool) -> None:
        self.thread_id = trace.thread_id or self.thread_id
        self.whole.update(trace.whole)
        self.cut.update(trace.cut)
        self.removed.update(trace.removed)
        if fresh and trace.total is not None:
            self.fresh_totals.add(trace.total)
        self.has_gap |= trace.has_gap
        self.newest = max(filter(None, (self.newest, trace.newest)), default=None)
        if trace.total is not None and (fresh or self.total is None):
            self.total = trace.total

    @property
    def has_records(self) -> bool:
        return bool(self.thread_id or self.whole)

    @property
    def is_complete(self) -> bool:
        if self.has_gap or not self.cut <= self.whole:
            return False
        return self.missed is None if self.total is None else len(self.whole) >= self.total

    def taken_down(self, seen: set[str]) -> set[str]:
        """Of replies read before. Without a steady total, one may only be out of sight."""
        is_sure = (
            self.total is not None and len(self.fresh_totals) < 2 and self.is_complete and not self.missed
        )
        return seen & self.removed | (seen - self.whole if is_sure else set())

    @property
    def shortfall(self) -> str:
        held = f"{len(self.whole):,} of {self.total:,} read in full" if self.total else None
        return "; ".join(filter(None, (held, self.missed)))
