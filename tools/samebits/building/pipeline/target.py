"""Which wheel the user means. This is the one place that chooses a route."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from samebits.base import progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import DIST, Project
from samebits.building.compile.flags import BazelFlags
from samebits.model.release import choose, wanted
from samebits.model.release.stock import Stock
from samebits.model.release.table import resolve

if TYPE_CHECKING:
    from samebits.building.pipeline.delivery import Built
    from samebits.building.pipeline.route import Route


@dataclass(frozen=True)
class Target:
    project: Project
    cache: Cache
    tf: str | None = None
    src: str | None = None
    python: str | None = None
    from_wheel: Path | None = None
    flags: BazelFlags = BazelFlags()
    is_addon: bool = False
    warns: bool = True

    @property
    def is_named(self) -> bool:
        return bool(self.tf or self.src or self.from_wheel)

    def route(self, *, needs_wheel: bool = True) -> "Route":
        """Without `needs_wheel`, the release table alone resolves the version, with no network."""
        project, cache = self.project, self.cache
        python = choose.python_version(project, self.python) if self.python else None
        # A route is imported only once it is chosen, so that --help and a typo answer quickly.
        route: Route
        if self.src:
            from samebits.building.pipeline.source import Source

            route = Source.of(project, cache, self.src, self.tf, python)
        else:
            release = None if needs_wheel else resolve(project, self.tf or "")
            stock = Stock.pinned(project, release) if release else self._stock(python)
            from samebits.building.pipeline.overlay import Overlay

            route = Overlay.of(project, cache, stock, release)
        if self.warns:
            progress.warn(route.release.warning, *route.warnings())
        return route

    def build(self, out: Path = DIST) -> "Built":
        if not self.is_addon:
            return self.route().build(out, self.flags)
        if self.src:
            raise InputError(
                "An add-on is for a wheel, and not for a checkout.",
                "A wheel that samebits builds from source needs none.",
            )
        if self.python:
            raise InputError("One add-on suits every Python, so leave out --python, or PY=.")
        from samebits.building.pipeline.addon import Addon
        from samebits.building.pipeline.overlay import Overlay

        route = self.route()
        assert isinstance(route, Overlay)
        return Addon(route).build(out, self.flags)

    def _stock(self, python: str | None) -> Stock:
        if self.from_wheel is None:
            return choose.from_index(self.project, self.cache, self.tf or "", python)
        stock = choose.from_file(self.project, self.from_wheel.expanduser())
        name = stock.name
        is_other = self.tf and not wanted.parse(self.tf).names(name.version)
        if is_other or python not in (None, name.python):
            raise InputError(
                f"{stock.filename} is TensorFlow {name.version} for Python {name.python}.",
                "--from-wheel sets the version and the Python, so leave both out.",
            )
        return stock
