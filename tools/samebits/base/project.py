"""Where the patches, templates and build files are."""

from dataclasses import dataclass
from pathlib import Path

DIST = Path("dist")  # Where results go by default, under the working folder.
_PACKAGE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Project:
    root: Path
    private: tuple[Path, ...] = ()  # Folders of a team's own patches.

    @classmethod
    def own(cls) -> "Project":
        """The copy inside an installed package, or else the checkout that this file is in."""
        shipped = _PACKAGE / "data"
        return cls(shipped if shipped.is_dir() else _PACKAGE.parents[1])

    @property
    def patches(self) -> Path:
        return self.root / "patches"

    @property
    def templates(self) -> Path:
        return self.root / "templates"

    @property
    def libraries(self) -> Path:
        """The code that patches share. Each library has a manifest, as a patch does."""
        return self.templates / "lib"

    @property
    def models(self) -> Path:
        return _PACKAGE / "validating" / "whole_models"

    @property
    def build(self) -> Path:
        return self.root / "build"

    @property
    def bazel(self) -> Path:
        return self.build / "bazel"

    @property
    def locks(self) -> Path:
        return self.build / "locks"
