# No test is built.

cuda_py_strict_test(
    name = "aggregate_ops_test",
    deps = [
        "//tensorflow/python/framework:test_lib",
        "@absl_py//absl/testing:parameterized",
    ],
)

cuda_py_strict_test(
    name = "bincount_op_test",
    deps = [
        "//tensorflow/python/framework:test_lib",
        "@absl_py//absl/testing:parameterized",
    ],
)
