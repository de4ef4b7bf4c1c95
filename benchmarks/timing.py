"""One line of the benchmarks' output."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    work: str
    ours: float
    against: str
    reference: float
    remark: str = ""

    def __str__(self) -> str:
        ratio = self.ours / self.reference
        verdict = f"{1 / ratio:.1f}× faster than" if ratio < 1 else f"{ratio:.2f}× the time of"
        seconds = f"({self.ours:.3g} s, {self.reference:.4g} s)"
        return f"{self.work}: {verdict} {self.against} {seconds}. {self.remark}".strip()
