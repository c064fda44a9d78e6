"""A release's patch set: all that goes into its wheel, in memory."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from samebits.base import digests, documents
from samebits.base.project import Project
from samebits.base.toolchain.lock import Lock, read_lock
from samebits.building.render import templates
from samebits.building.render.patch import RenderedPatch, beside, render_patches
from samebits.model.patchset import revisions
from samebits.model.release.table import Release


@dataclass(frozen=True)
class PatchSet:
    release: Release
    patches: tuple[RenderedPatch, ...]
    workspace: Mapping[str, str]
    addon: Mapping[str, str]  # What loads the runtime beside a stock wheel.
    toolchains: tuple[Lock, ...]  # The first has g++ and nvcc.
    digest: str
    public_digest: str  # As it would be with no private patch. This is what a revision locks.
    locked: revisions.Revision | None

    @property
    def is_locked(self) -> bool:
        return self.locked is not None and self.locked.digest == self.public_digest

    @property
    def revision(self) -> str:
        return f"det.{self.locked.number if self.locked else 0}"

    @property
    def local_version(self) -> str:
        """A patch set that differs from the locked one says so: one name never means two builds."""
        parts = [self.revision]
        if not self.is_locked:
            parts.append(label("edited", self.public_digest))
        if self.digest != self.public_digest:
            parts.append(label("private", self.digest))
        return ".".join(parts)

    @property
    def version(self) -> str:
        return f"{self.release.version}+{self.local_version}"


def label(word: str, digest: str) -> str:
    # The letter keeps an all-digit digest from being read as a number, and losing its zeros.
    return f"{word}.h{digest[:10]}"


def render_patch_set(
    project: Project, release: Release, built_in: Collection[str] = ()
) -> PatchSet:
    """`built_in` names those that a source build has in its own kernels. The digests ignore it."""
    sources = sorted((project.templates / "addon").glob("*.p[yt]*"))
    addon = {path.name: documents.read_text(path) for path in sources}
    names = ["compilers", "clang"] if release.compiler == "clang" else ["compilers"]
    toolchains = tuple(read_lock(project, name) for name in names)

    def workspace(patches: Sequence[RenderedPatch]) -> dict[str, str]:
        return workspace_of(project, release, patches, toolchains)

    def digest(patches: Sequence[RenderedPatch]) -> str:
        # With no version in it, a line's releases share a revision. The workspace has the tools.
        own = [(patch.digest, patch.appended) for patch in patches]
        return digests.of_value([release.traits, own, workspace(patches), addon])

    patches = render_patches(project, release, "overlay")
    left = tuple(beside(patches, built_in))
    return PatchSet(
        release,
        left,
        workspace(left),
        addon,
        toolchains,
        digest(patches),
        digest([patch for patch in patches if not patch.is_private]),
        revisions.read(project).get(release.row.line),
    )


def toolchain_digest(toolchains: Sequence[Lock]) -> str:
    return digests.of_value([lock.digest for lock in toolchains])


def workspace_of(
    project: Project, release: Release, patches: Sequence[RenderedPatch], toolchains: Sequence[Lock]
) -> dict[str, str]:
    return {
        "WORKSPACE": "",
        "BUILD": templates.render(
            project.templates / "bazel" / "BUILD.j2",
            release=release,
            patches=patches,
            toolchains=[lock.name for lock in toolchains],
            toolchain_digest=toolchain_digest(toolchains),
        ),
        **{
            name: documents.read_text(project.bazel / name)
            for name in ("bazelrc", "rules.bzl", "exports.lds")
        },
    }
