load(":script.bzl", "script")

script(
    name = "build_pip_package",
    src = "build_pip_package.sh",
    data = ["//tensorflow:libminiature.so"],
)
