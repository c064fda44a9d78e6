"""A release's patch set: all that goes into its wheel, in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from samebits import digests, documents
from samebits.errors import InputError
from samebits.patchset import revisions
from samebits.patchset.manifest import Edit
from samebits.patchset.series import Patch, patches_for
from samebits.project import Project
from samebits.release.table import Release
from samebits.render import templates
from samebits.toolchain.lock import Lock, read_lock


@dataclass(frozen=True)
class RenderedPatch:
    name: str
    message: str
    ops: tuple[str, ...]
    requires: tuple[str, ...]
    files: Mapping[str, str]
    edits: tuple[Edit, ...]

    def paths(self, *suffixes: str) -> list[str]:
        return [path for path in self.files if path.endswith(suffixes)]

    @property
    def plain_edits(self) -> list[dict[str, str]]:
        return [edit.model_dump(exclude={"tensorflow"}, exclude_none=True) for edit in self.edits]

    @property
    def digest(self) -> str:
        return digests.of_value([self.name, self.ops, self.files, self.plain_edits])


@dataclass(frozen=True)
class PatchSet:
    release: Release
    patches: tuple[RenderedPatch, ...]
    workspace: Mapping[str, str]
    compilers: Lock
    digest: str
    locked: revisions.Revision | None

    @property
    def is_locked(self) -> bool:
        return self.locked is not None and self.locked.digest == self.digest

    @property
    def local_version(self) -> str:
        """A patch set that differs from the locked one says so: one name never means two builds."""
        revision = f"det.{self.locked.number if self.locked else 0}"
        # The letter keeps an all-digit digest from being read as a number, and losing its zeros.
        return revision if self.is_locked else f"{revision}.edited.h{self.digest[:10]}"

    @property
    def version(self) -> str:
        return f"{self.release.version}+{self.local_version}"

    @property
    def filename(self) -> str:
        return self.release.filename(self.local_version)


def render_patch_set(project: Project, release: Release) -> PatchSet:
    patches = tuple(_render(project, release, patch) for patch in patches_for(project, release))
    compilers = read_lock(project, "compilers")
    workspace = _workspace(project, release, patches, compilers)
    # The workspace holds the toolchain's digest.
    digest = digests.of_value([release.model_dump(), [p.digest for p in patches], workspace])
    locked = revisions.read(project).get(release.line)
    return PatchSet(release, patches, workspace, compilers, digest, locked)


def _render(project: Project, release: Release, patch: Patch) -> RenderedPatch:
    manifest = patch.manifest
    files: dict[str, str] = {}
    for index, group in enumerate(manifest.files):
        key = f"{patch.manifest_path}: 'files[{index}].templates'"
        for template in group.templates:
            path = f"{group.into}/{PurePosixPath(template).name.removesuffix(templates.SUFFIX)}"
            if not (project.templates / template).is_file():
                raise InputError(f"{key} names {template}, which is not in {project.templates}.")
            if path in files:
                raise InputError(f"{key} gives {path} a second time.")
            files[path] = templates.render(project.templates / template, release=release)
    return RenderedPatch(
        name=patch.name,
        message=f"{manifest.title}\n\n{manifest.why}\n\nPatch: {patch.name}\n",
        ops=manifest.ops,
        requires=manifest.requires,
        files=files,
        edits=tuple(edit for edit in manifest.edits if edit.covers(release)),
    )


def _workspace(
    project: Project, release: Release, patches: tuple[RenderedPatch, ...], compilers: Lock
) -> dict[str, str]:
    return {
        "WORKSPACE": "",
        "BUILD": templates.render(
            project.templates / "bazel" / "BUILD.j2",
            release=release,
            patches=patches,
            toolchain_digest=compilers.digest,
        ),
        **{
            name: documents.read_text(project.bazel / name)
            for name in ("bazelrc", "rules.bzl", "exports.lds")
        },
    }
