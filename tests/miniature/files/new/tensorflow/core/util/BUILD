package(default_visibility = ["//visibility:public"])

# The official wheel has the header and the code behind this name.
cc_library(name = "determinism_for_kernels")
