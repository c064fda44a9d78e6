"""Where the patches, templates and build files are."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Project:
    root: Path
    private: tuple[Path, ...] = ()  # Folders of a team's own patches.

    @classmethod
    def own(cls) -> "Project":
        """The copy inside an installed package, or else the checkout that this file is in."""
        package = Path(__file__).resolve().parent
        shipped = package / "data"
        return cls(shipped if shipped.is_dir() else package.parents[1])

    @property
    def patches(self) -> Path:
        return self.root / "patches"

    @property
    def templates(self) -> Path:
        return self.root / "templates"

    @property
    def bazel(self) -> Path:
        return self.root / "build" / "bazel"

    @property
    def locks(self) -> Path:
        return self.root / "build" / "locks"
