"""What differs between the two miniatures, besides the files that only one has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    name: str
    version: str
    kernels: str
    stems: tuple[str, ...]
    # Whether GPU ops refuse to run under determinism.
    throws: bool
    compiler: str
    cxx_flags: tuple[str, ...]

    @property
    def tag(self):
        return f"v{self.version}"

    @property
    def labels(self):
        return [f"//{self.kernels}:{stem}" for stem in self.stems]


LAYOUTS = {
    "old": Layout(
        name="old",
        version="2.3.4",
        kernels="tensorflow/core/kernels",
        stems=("crop_and_resize_op", "resize_bilinear_op", "resize_nearest_neighbor_op"),
        throws=False,
        compiler="nvcc",
        cxx_flags=("-std=c++14", "-D_GLIBCXX_USE_CXX11_ABI=0"),
    ),
    "new": Layout(
        name="new",
        version="2.22.0",
        kernels="tensorflow/core/kernels/image",
        stems=("crop_and_resize_op", "resize_nearest_neighbor_op"),
        throws=True,
        compiler="clang",  # nvcc 12.1 cannot read this line's Abseil.
        cxx_flags=("-std=c++17", "-D_GLIBCXX_USE_CXX11_ABI=1"),
    ),
}
