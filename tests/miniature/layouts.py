"""What differs between the two miniatures, besides the files that only one has."""

from dataclasses import dataclass

# Each rule of tensorflow/core/kernels that is not an image op's, and the stem of its file.
GENERAL = {
    "aggregate_ops": "aggregate_ops",
    "bincount_op": "bincount_op",
    "dilation_ops": "dilation_ops",
    "fake_quant_ops": "fake_quant_ops",
    "fused_batch_norm_op": "fused_batch_norm_op",
    "pooling_ops": "maxpooling_op",
    "sparse_tensor_dense_matmul_op": "sparse_tensor_dense_matmul_op",
}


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

    def rules(self, package):
        """Each with the stem of its files."""
        images = {stem: stem for stem in self.stems} if package == self.kernels else {}
        return images | (GENERAL if package == "tensorflow/core/kernels" else {})


LAYOUTS = {
    "old": Layout(
        name="old",
        version="2.3.4",
        kernels="tensorflow/core/kernels",
        stems=(
            "adjust_contrast_op",
            "crop_and_resize_op",
            "resize_bilinear_op",
            "resize_nearest_neighbor_op",
        ),
        throws=False,
        compiler="nvcc",
        cxx_flags=("-std=c++14", "-D_GLIBCXX_USE_CXX11_ABI=0"),
    ),
    "new": Layout(
        name="new",
        version="2.22.0",
        kernels="tensorflow/core/kernels/image",
        stems=("adjust_contrast_op", "crop_and_resize_op", "resize_nearest_neighbor_op"),
        throws=True,
        compiler="clang",  # nvcc 12.1 cannot read this line's Abseil.
        cxx_flags=("-std=c++17", "-D_GLIBCXX_USE_CXX11_ABI=1"),
    ),
}
