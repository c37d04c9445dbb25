"""FLOPs and bytes from one dispatch's hardware counters, by architecture."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

Counters = Mapping[str, float]
# Counters and what one count of each is worth.
Weights = Mapping[str, float]

_LANES = 64
_FLOPS_PER_MOP = 512
_PRECISIONS = {
    "F16": "fp16",
    "BF16": "bf16",
    "F32": "fp32",
    "F64": "fp64",
    "F8": "fp8",
    "F6F4": "fp4",
}
_MATRIX = ("F16", "BF16", "F32", "F64")
# Older files have no column for these, although the hardware has the units.
_OPTIONAL_SPECS = ("matrix_fp8", "matrix_fp4")
_INTEGER_OPS = {"SQ_INSTS_VALU_INT32": _LANES, "SQ_INSTS_VALU_INT64": _LANES}
# From MI200 to MI350, lanes × clock is at most this many times the HBM bandwidth.
_INTEGER_RIDGE = 8
_L2_REQUESTS = ("READ", "WRITE", "ATOMIC_WITH_RET", "ATOMIC_WITHOUT_RET")


@dataclass(frozen=True)
class Architecture:
    """What each counter is worth on one generation of GPUs."""

    flops: Mapping[str, Weights]  # by compute spec
    traffic: Mapping[str, Weights]  # by the field of `Reported`

    @property
    def counters(self) -> set[str]:
        """All that the formulas use."""
        return {
            name
            for terms in (*self.flops.values(), *self.traffic.values(), _INTEGER_OPS)
            for name in terms
        }

    def flops_by_spec(self, counters: Counters) -> dict[str, float] | None:
        """None unless every counter was collected: a part of the work is no total."""
        flops = {spec: _weigh(terms, counters) for spec, terms in self.flops.items()}
        if any(n is None and spec not in _OPTIONAL_SPECS for spec, n in flops.items()):
            return None
        return {spec: count for spec, count in flops.items() if count}

    def amount(self, quantity: str, counters: Counters) -> float | None:
        """All FLOPs, or the bytes at one level; None unless the counters tell."""
        if quantity != "flops":
            return _weigh(self.traffic[quantity], counters)
        by_spec = self.flops_by_spec(counters)
        return None if by_spec is None else sum(by_spec.values())

    def is_integer_work(self, counters: Counters) -> bool:
        """Whether integer arithmetic outweighs both the FLOPs and the HBM bytes."""
        ops = _weigh(_INTEGER_OPS, counters)
        flops, moved = self.amount("flops", counters), self.amount("bytes", counters)
        if ops is None or flops is None or moved is None:
            return False
        return ops > max(flops, _INTEGER_RIDGE * moved)

    def can_tell(self, quantity: str, collected: Set[str]) -> bool:
        """Whether these counters are enough for a quantity."""
        return self.amount(quantity, dict.fromkeys(collected, 0)) is not None

    def lacks_read_sizes(self, collected: Set[str]) -> bool:
        """Whether HBM traffic was counted, but not as an MI350's formula needs it."""
        missing = self.traffic["bytes"].keys() - collected
        return "TCC_EA0_RDREQ_128B_sum" in missing and missing <= _MI350_READS.keys()


def _weigh(terms: Weights, counters: Counters) -> float | None:
    if not terms.keys() <= counters.keys():
        return None
    return sum(weight * counters[name] for name, weight in terms.items())


def _architecture(
    matrix: tuple[str, ...], prefix: str, reads: Weights, line: int
) -> Architecture:
    kinds = {"ADD": 1, "MUL": 1, "TRANS": 1, "FMA": 2}
    flops: dict[str, Weights] = {
        f"vector_{_PRECISIONS[p]}": {
            f"SQ_INSTS_VALU_{k}_{p}": _LANES * n for k, n in kinds.items()
        }
        for p in ("F16", "F32", "F64")
    }
    for p in matrix:
        flops[f"matrix_{_PRECISIONS[p]}"] = {
            f"SQ_INSTS_VALU_MFMA_MOPS_{p}": _FLOPS_PER_MOP
        }
    # Every write is 32 bytes, and one that is also counted as 64B is 32 more.
    writes = {f"{prefix}WRREQ_sum": 32, f"{prefix}WRREQ_64B_sum": 32}
    traffic: dict[str, Weights] = {
        "bytes": {**reads, **writes},
        "l2_bytes": {f"TCP_TCC_{kind}_REQ_sum": line for kind in _L2_REQUESTS},
        "l1_bytes": {"TCP_TOTAL_CACHE_ACCESSES_sum": line},
    }
    return Architecture(flops, traffic)


# A read is 64 bytes, less 32 if it is a 32B read, plus 64 if it is a 128-byte bubble.
_MI200_READS = {"TCC_EA_RDREQ_sum": 64, "TCC_EA_RDREQ_32B_sum": -32}
_MI300_READS = {
    "TCC_EA0_RDREQ_sum": 64,
    "TCC_EA0_RDREQ_32B_sum": -32,
    "TCC_BUBBLE_sum": 64,
}
_MI350_READS = {f"TCC_EA0_RDREQ_{size}B_sum": size for size in (32, 64, 128)}
_MI300 = _architecture((*_MATRIX, "F8"), "TCC_EA0_", _MI300_READS, line=128)

ARCHITECTURES = {
    "gfx90a": _architecture(_MATRIX, "TCC_EA_", _MI200_READS, line=64),
    "gfx940": _MI300,
    "gfx941": _MI300,
    "gfx942": _MI300,
    "gfx950": _architecture(
        (*_MATRIX, "F8", "F6F4"), "TCC_EA0_", _MI350_READS, line=128
    ),
}
