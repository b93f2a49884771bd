"""Fingerprints of the data, for the report's appendix."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from anova_report.read.source import Partition


@dataclass(frozen=True)
class KnownDigest:
    value: str

    def __call__(self) -> str:
        return self.value


@dataclass(frozen=True)
class DigestOfRows:
    """The SHA-256 of the values in use, for data that is not a file."""

    partitions: Sequence[Partition]

    def __call__(self) -> str:
        digest = sha256()
        for partition in self.partitions:
            for batch in partition.batches():
                for name, values in sorted(batch.numbers.items()):
                    digest.update(name.encode() + values.tobytes())
                for name, factor in sorted(batch.factors.items()):
                    digest.update(repr((name, factor.levels)).encode() + factor.codes.tobytes())
        return digest.hexdigest()
