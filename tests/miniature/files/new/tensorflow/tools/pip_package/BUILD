load("//tensorflow/tools/pip_package:utils/tf_wheel.bzl", "tf_wheel")

tf_wheel(
    name = "wheel",
    kernels = "//tensorflow:libminiature.so",
    setup = "setup.py",
)
