# No test is built.

cuda_py_strict_test(
    name = "image_grad_d9m_test",
    deps = [
        "//tensorflow/python/framework:test_lib",
        "@absl_py//absl/testing:parameterized",
    ],
)

cuda_py_strict_test(
    name = "nn_fused_batchnorm_d9m_test",
    deps = [
        "//tensorflow/python/framework:test_lib",
        "@absl_py//absl/testing:parameterized",
    ],
)
