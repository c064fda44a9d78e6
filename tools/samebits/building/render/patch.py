"""One patch, as one release takes it by one route."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from packaging.version import Version

from samebits.base import digests
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.building.render import templates
from samebits.building.render.overrides import edits_at
from samebits.model.patchset.gaps import gaps_of
from samebits.model.patchset.hooks import Hook
from samebits.model.patchset.parts import PACKAGE, RUNTIME, Edit, Route
from samebits.model.patchset.portable import portable_ops
from samebits.model.patchset.series import Patch, patches_for
from samebits.model.release.table import Release

__all__ = ["PACKAGE", "RenderedPatch", "beside", "edits_of", "render_patches", "with_requirements"]

# The runtime's tables. Each hook is one entry, and so is each patch that users can name.
_CONTENTS = f"{RUNTIME}/contents.py"

_Values = Mapping[str, object]


@dataclass(frozen=True)
class RenderedPatch:
    name: str
    message: str
    ops: tuple[str, ...]
    requires: tuple[str, ...]
    files: Mapping[str, str]
    edits: tuple[Edit, ...]
    appended: Mapping[str, str] = field(default_factory=dict)  # To files of earlier patches.
    is_private: bool = False
    hooks: tuple[Hook, ...] = ()

    def paths(self, *suffixes: str) -> list[str]:
        return [path for path in self.files if path.endswith(suffixes)]

    @property
    def plain_edits(self) -> list[dict[str, Any]]:
        choosing = {"tensorflow", "route", "checked"}
        return [edit.model_dump(exclude=choosing, exclude_defaults=True) for edit in self.edits]

    @property
    def digest(self) -> str:
        parts = [self.name, self.ops, self.files, self.plain_edits]
        return digests.of_value([*parts, *map(_hook_entry, self.hooks)])


def render_patches(project: Project, release: Release, route: Route) -> tuple[RenderedPatch, ...]:
    """Leaves out a patch that has no form for this route."""
    # Under determinism, upstream's CPU kernels repeat already.
    cpu = route != "upstream"
    shared: dict[str, object] = {
        "release": release,
        "route": route,
        "cpu": cpu,
        "gaps": gaps_of(project, release),
        "portable": portable_ops(project),
    }
    shared["since"] = lambda line: Version(release.line) >= Version(line)
    rendered: list[RenderedPatch] = []
    for patch in (one.by_route(route) for one in patches_for(project, release)):
        if not patch.manifest.has_form(route):
            continue
        manifest = patch.manifest
        values = shared | {"ops": manifest.ops}
        files = _files(project, release, route, patch, values)
        earlier = [one for one in rendered if one.name in manifest.requires]
        edits = [edit for edit in edits_of(patch, route) if edit.covers(release)]
        hooks = tuple(
            hook for hook in manifest.hooks if route == "overlay" and hook.covers(release)
        )
        if route == "overlay":
            files |= _registration(project, patch)
            has_name = bool(manifest.ops or manifest.can_skip)
            appended = _entries("PATCHES" * has_name, patch.name, manifest.ops, hooks)
        else:
            appended = _rule(project, patch.name, files, earlier, values)
        rendered.append(
            RenderedPatch(
                name=patch.name,
                message=f"{manifest.title}\n\n{manifest.why}\n\nPatch: {patch.name}\n",
                ops=manifest.ops,
                requires=tuple(one.name for one in earlier),
                files=files,
                edits=tuple(_with_lines(project, patch, edit, values) for edit in edits),
                appended=appended,
                is_private=patch.is_private,
                hooks=hooks,
            )
        )
    return tuple(rendered)


def edits_of(patch: Patch, route: Route) -> list[Edit]:
    """Those that its overrides stand for, among its own."""
    manifest = patch.manifest
    own = [edit for edit in manifest.edits if edit.serves(route)]
    # Ops that share a file share its include and its dependency.
    generated = {
        edit.model_dump_json(exclude={"checked"}): edit
        for override in manifest.overrides
        if route != "overlay" and override.serves(route)
        if set(override.ops or manifest.ops) & set(manifest.ops)
        for site in override.sites
        if site.serves(route)
        for edit in edits_at(site, override, patch.name.replace("-", "_"), route)
    }
    # Upstream's refusals go first: they name the switch, as our calls do, and would match twice.
    first = [edit for edit in own if generated and edit.remove and edit.language == "c++"]
    return [*first, *generated.values(), *(edit for edit in own if edit not in first)]


def with_requirements(patches: Sequence[RenderedPatch], name: str) -> list[RenderedPatch]:
    """That patch, after all that it needs."""
    wanted = {name}
    for patch in reversed(patches):
        if patch.name in wanted:
            wanted.update(patch.requires)
    return [patch for patch in patches if patch.name in wanted]


def beside(patches: Sequence[RenderedPatch], built_in: Collection[str]) -> list[RenderedPatch]:
    """What is left for the overlay, on a wheel whose own sources had those patches."""
    others = [patch.name for patch in patches if patch.name not in built_in]
    needed = {one.name for name in others for one in with_requirements(patches, name)}

    def rest(patch: RenderedPatch) -> RenderedPatch:
        files = {
            path: text
            for path, text in patch.files.items()
            if path.startswith(RUNTIME)
            or (patch.name in needed and re.fullmatch(rf"{PACKAGE}/.*(?<!_overrides\.cc)", path))
        }
        appended = _entries("BUILT_IN" * bool(patch.ops), patch.name, patch.ops, patch.hooks)
        return replace(patch, files=files, edits=(), appended=appended)

    return [rest(patch) if patch.name in built_in else patch for patch in patches]


def _files(
    project: Project, release: Release, route: Route, patch: Patch, values: _Values
) -> dict[str, str]:
    files: dict[str, str] = {}
    for index, group in enumerate(patch.manifest.files):
        key = f"{patch.manifest_path}: 'files[{index}].templates'"
        for template in group.templates if group.covers(release) and group.serves(route) else ():
            path = f"{group.into}/{PurePosixPath(template).name.removesuffix(templates.SUFFIX)}"
            if route != "overlay" and path.endswith(".cu"):
                path += ".cc"  # TensorFlow's rules know device code by that ending.
            if path in files:
                raise InputError(f"{key} gives {path} a second time.")
            text = templates.render(_template(project, patch, template, key), **values)
            files[path] = _with_guard(path, text)
    return files


def _with_guard(path: str, text: str) -> str:
    """TensorFlow's style has include guards, which are named for a header's path."""
    guard = re.sub(r"\W", "_", path).upper() + "_"
    text, found = re.subn(r"(?m)^#pragma once$", f"#ifndef {guard}\n#define {guard}", text, count=1)
    return f"{text}\n#endif  // {guard}\n" if found else text


def _registration(project: Project, patch: Patch) -> dict[str, str]:
    overrides = {
        op: override
        for override in patch.manifest.overrides
        for op in patch.manifest.ops
        if override.serves("overlay") and op in (override.ops or [op])
    }
    if not overrides:
        return {}
    template = project.libraries / "overlay-runtime" / "overrides.cc.j2"
    path = f"{PACKAGE}/overlay/{patch.name.replace('-', '_')}_overrides.cc"
    return {path: templates.render(template, overrides=overrides)}


def _with_lines(project: Project, patch: Patch, edit: Edit, values: _Values) -> Edit:
    if edit.template is None:
        return edit
    source = _template(project, patch, edit.template, f"{patch.manifest_path}: 'template'")
    return edit.model_copy(update={"template": None, "insert": templates.render(source, **values)})


def _template(project: Project, patch: Patch, name: str, key: str) -> Path:
    folders = [patch.manifest_path.parent, project.templates]
    for folder in folders:
        if (folder / name).is_file():
            return folder / name
    raise InputError(f"{key} names {name}, which is not in {' or '.join(map(str, folders))}.")


def _entries(table: str, name: str, ops: Sequence[str], hooks: Sequence[Hook]) -> dict[str, str]:
    text = f"{table}[{name!r}] = {tuple(ops)!r}\n" * bool(table) + "".join(map(_hook_entry, hooks))
    return {_CONTENTS: text} if text else {}


def _hook_entry(hook: Hook) -> str:
    fields = hook.module, hook.function, hook.callee, hook.arguments, hook.when, hook.sets
    return f"HOOKS.append(Hook{fields!r})\n"


def _rule(
    project: Project,
    name: str,
    files: Mapping[str, str],
    requires: Sequence[RenderedPatch],
    values: _Values,
) -> dict[str, str]:
    own = [path.removeprefix(f"{PACKAGE}/") for path in files if path.startswith(f"{PACKAGE}/")]
    if not any(path.endswith((".h", ".cc")) for path in own):
        return {}
    rule = templates.render(
        project.templates / "bazel" / "package" / "rule.j2",
        name=name.replace("-", "_"),
        srcs=[path for path in own if path.endswith(".cc") and not path.endswith(".cu.cc")],
        hdrs=[path for path in own if path.endswith(".h")],
        gpu_srcs=[path for path in own if path.endswith(".cu.cc")],
        deps=[f":{patch.name.replace('-', '_')}" for patch in requires if patch.appended],
        **values,
    )
    return {f"{PACKAGE}/BUILD": rule}
