package(default_visibility = ["//visibility:public"])

# The official wheel has the headers and the code behind these names.
[cc_library(name = name) for name in [
    "core_cpu",
    "framework",
    "gpu_lib",
    "lib",
    "protos_all_cc",
]]
