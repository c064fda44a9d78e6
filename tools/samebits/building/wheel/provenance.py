"""samebits.json: what a wheel was made from. It holds no time, path or host."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from samebits.base import digests
from samebits.base.documents import Sha256
from samebits.base.errors import InputError
from samebits.building.render.patch import RenderedPatch
from samebits.building.render.patch_set import PatchSet, toolchain_digest
from samebits.model.release.layout import PROVENANCE, Layout
from samebits.model.release.stock import Origin, Stock


class Claim(BaseModel):
    name: str
    ops: tuple[str, ...]
    digest: Sha256


class _Patches(BaseModel):
    digest: str = ""
    patches: list[Claim]


class _StockWheel(BaseModel):
    filename: str
    sha256: Sha256
    pinned: bool = True
    origin: Origin = "table"


class _Source(BaseModel):
    commit: str
    patched_commit: str


class _Toolchain(BaseModel):
    digest: Sha256
    packages: dict[str, Sha256]


class Provenance(BaseModel):
    """Unknown keys are let through, so that a later samebits may add some."""

    format: int = 1
    version: str = ""
    stock_wheel: _StockWheel | None = None
    source: _Source | None = None
    patch_set: _Patches
    toolchain: _Toolchain | None = None

    @classmethod
    def of_overlay(cls, version: str, patch_set: PatchSet, stock: Stock) -> "Provenance":
        return cls(
            version=version,
            stock_wheel=_StockWheel(
                filename=stock.filename,
                sha256=stock.sha256,
                pinned=stock.origin == "table",
                origin=stock.origin,
            ),
            patch_set=_claims(patch_set.digest, patch_set.patches),
            toolchain=_toolchain(patch_set),
        )

    @classmethod
    def of_source(
        cls, version: str, overlay: PatchSet, built_in: Sequence[RenderedPatch], base: str, tip: str
    ) -> "Provenance":
        rest = [one for one in overlay.patches if one.name not in [own.name for own in built_in]]
        patches = [*built_in, *rest]
        return cls(
            version=version,
            source=_Source(commit=base, patched_commit=tip),
            patch_set=_claims(digests.of_value([patch.digest for patch in patches]), patches),
            toolchain=_toolchain(overlay),
        )

    @classmethod
    def read(cls, wheel: Path) -> "Provenance | None":
        """None for a wheel that samebits did not build."""
        text = Layout.of(wheel).provenance
        try:
            return None if text is None else cls.model_validate_json(text)
        except ValidationError:
            cause = f"{wheel} has a {PROVENANCE} that this samebits cannot read."
            raise InputError(cause, "Use the version of samebits that built the wheel.") from None

    @property
    def stock(self) -> Stock | None:
        wheel = self.stock_wheel
        return None if wheel is None else Stock(wheel.filename, wheel.sha256, wheel.origin)

    def to_bytes(self) -> bytes:
        return (json.dumps(self.model_dump(exclude_none=True), indent=2) + "\n").encode()


def _claims(digest: str, patches: Sequence[RenderedPatch]) -> _Patches:
    claims = [Claim(name=patch.name, ops=patch.ops, digest=patch.digest) for patch in patches]
    return _Patches(digest=digest, patches=claims)


def _toolchain(patch_set: PatchSet) -> _Toolchain:
    packages = {one.file: one.sha256 for lock in patch_set.toolchains for one in lock.packages}
    return _Toolchain(digest=toolchain_digest(patch_set.toolchains), packages=packages)
