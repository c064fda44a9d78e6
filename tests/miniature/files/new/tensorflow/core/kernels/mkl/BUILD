load("//tensorflow:tensorflow.bzl", "tf_kernel_library")

package(default_visibility = ["//visibility:public"])

licenses(["notice"])

tf_kernel_library(
    name = "mkl_fused_batch_norm_op",
    srcs = ["mkl_fused_batch_norm_op.cc"],
    deps = ["//tensorflow/core/kernels/image:marker"],
)
