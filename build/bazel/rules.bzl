"""Builds the kernels into one library, with the locked toolchain and no other repository."""

_HOST = [
    "-ffp-contract=off",  # Each operation rounds once.
    "-O2",
    "-DNDEBUG",  # As the stock wheels are built. It changes their classes' layout.
    "-fPIC",
    "-fvisibility=hidden",
    "-fopenmp-simd",
    "-fno-math-errno",  # These two let square roots and selects vectorize.
    "-fno-trapping-math",  # No value changes.
    "-fwrapv",  # Integer sums wrap, as stock's do.
    "-fno-sized-deallocation",  # manylinux2014's libstdc++ lacks it.
    "-Wall",
    "-Werror",
    "-Wno-deprecated-declarations",  # One spelling must serve every line.
    "-iquote.",
    "-isystemtensorflow/include",
]

# All machine code is assembled from one PTX, which also ships, for newer GPUs.
# So the PTX that is linted is the source of everything that can run.
_DEVICE = [
    "-gencode=arch=compute_50,code=[sm_50,sm_60,sm_70,sm_75,sm_80,sm_90,compute_50]",
    "-std=c++11",
    "-fmad=true",  # These two as TensorFlow's own build has them, so that the
    "-ftz=true",  # lint vouches for the in-tree form too. See exact.h.
    "-Werror=all-warnings",
    "--objdir-as-tempdir",  # Otherwise a temporary name ends up in the output.
    "-I.",
]

_LINK = [
    "-shared",
    "-s",
    "-Wl,-z,defs",
    "-Wl,--as-needed",
    "-Wl,--gc-sections",
    "-Wl,-rpath,$ORIGIN/../..",
]

_ToolchainInfo = provider(
    "The compilers.",
    fields = ["cxx", "gxx", "nvcc", "files", "cxx_flags", "env"],
)
_KernelInfo = provider("A patch's code.", fields = ["headers", "objects"])

_TOOLS = {
    "stock_headers": attr.label(default = "//:stock_headers"),
    "toolchain": attr.label(default = "//:toolchain"),
}

def _toolchain_impl(ctx):
    return _ToolchainInfo(
        cxx = ctx.attr.cxx,
        gxx = ctx.attr.gxx,
        nvcc = ctx.attr.nvcc,
        files = depset(ctx.files.files),
        cxx_flags = ctx.attr.cxx_flags,
        # Bazel may see only the drivers. The digest stands for the rest of the
        # toolchain in each action's key, or a cache would serve stale code.
        env = {"PATH": "/usr/bin:/bin", "TOOLCHAIN_DIGEST": ctx.attr.digest},
    )

kernel_toolchain = rule(
    _toolchain_impl,
    attrs = {
        "cxx": attr.string(doc = "Compiles host code."),
        "cxx_flags": attr.string_list(),
        "digest": attr.string(),
        "files": attr.label_list(allow_files = True),
        "gxx": attr.string(doc = "Serves nvcc, and links."),
        "nvcc": attr.string(),
    },
)

def _compile(ctx, tool, flags, source, suffix, inputs):
    toolchain = ctx.attr.toolchain[_ToolchainInfo]
    output = ctx.actions.declare_file(source.short_path + suffix)
    ctx.actions.run(
        # Compilers find their parts from their own path, so resolve the sandbox's links.
        executable = "/bin/sh",
        arguments = [
            "-c",
            'tool=$(readlink -f "$0"); export PATH="${tool%/*}:$PATH"; exec "$tool" "$@"',
            tool,
        ] + flags + [source.path, "-o", output.path],
        inputs = depset([source], transitive = inputs + [toolchain.files]),
        outputs = [output],
        env = toolchain.env,
        mnemonic = "KernelCompile",
        progress_message = "Compiling %{output}",
    )
    return output

def _prelude_impl(ctx):
    toolchain = ctx.attr.toolchain[_ToolchainInfo]
    header = ctx.actions.declare_file(ctx.label.name + ".h")
    ctx.actions.write(header, "".join(['#include "%s"\n' % path for path in ctx.attr.includes]))
    flags = toolchain.cxx_flags + _HOST + ["-xc++-header"]
    compiled = _compile(ctx, toolchain.cxx, flags, header, ".gch", [ctx.attr.stock_headers.files])
    return DefaultInfo(files = depset([header, compiled]))

prelude = rule(
    _prelude_impl,
    doc = "Precompiles TensorFlow's headers, which take longer than most kernels do.",
    attrs = {"includes": attr.string_list()} | _TOOLS,
)

def _kernels_impl(ctx):
    toolchain = ctx.attr.toolchain[_ToolchainInfo]
    headers = depset(
        ctx.files.hdrs,
        transitive = [dep[_KernelInfo].headers for dep in ctx.attr.deps],
    )
    host = toolchain.cxx_flags + _HOST + ["-c"]
    objects = []
    for source in ctx.files.srcs:
        if source.extension == "cu":
            # Twice: see gpu_entry.h.
            device = _DEVICE + ["-ccbin", toolchain.gxx.rpartition("/")[2], "-fatbin"]
            fatbin = _compile(ctx, toolchain.nvcc, device, source, ".fatbin", [headers])
            flags = host + ['-DSAMEBITS_FATBIN="%s"' % fatbin.path, "-xc++"]
            inputs = [headers, depset([fatbin])]
        else:
            flags = host + ["-include" + header.path for header in ctx.files.prelude[:1]]
            inputs = [headers, ctx.attr.stock_headers.files, depset(ctx.files.prelude)]
        objects.append(_compile(ctx, toolchain.cxx, flags, source, ".o", inputs))
    return _KernelInfo(headers = headers, objects = objects)

kernels = rule(
    _kernels_impl,
    attrs = {
        "deps": attr.label_list(providers = [_KernelInfo]),
        "hdrs": attr.label_list(allow_files = [".h"]),
        "prelude": attr.label(),
        "srcs": attr.label_list(allow_files = [".cc", ".cu"]),
    } | _TOOLS,
)

def _library_impl(ctx):
    toolchain = ctx.attr.toolchain[_ToolchainInfo]
    output = ctx.actions.declare_file("lib%s.so" % ctx.label.name)
    specs = ctx.actions.declare_file(ctx.label.name + ".specs")
    objects = [o for dep in ctx.attr.deps for o in dep[_KernelInfo].objects]
    ctx.actions.run_shell(
        # conda's specs file adds the toolchain's own folder to the run path.
        # The compiler's built-in specs do not.
        command = 'cxx=$(readlink -f "$1"); specs=$2; shift 2; "$cxx" -dumpspecs >"$specs" && "$cxx" -specs="$specs" "$@"',
        arguments = [toolchain.gxx, specs.path] + _LINK +
                    ["-Wl,--version-script=" + ctx.file.exports.path, "-o", output.path] +
                    [file.path for file in objects] +
                    # TensorFlow's builds each export other parts of libstdc++, so take none of those.
                    ["-lstdc++", ctx.file.framework.path, "-ldl", "-lpthread"],
        inputs = depset(objects + [ctx.file.framework, ctx.file.exports], transitive = [toolchain.files]),
        outputs = [output, specs],
        env = toolchain.env,
        mnemonic = "KernelLink",
        progress_message = "Linking %{output}",
    )
    return DefaultInfo(files = depset([output]))

kernel_library = rule(
    _library_impl,
    attrs = {
        "deps": attr.label_list(providers = [_KernelInfo]),
        "exports": attr.label(default = "//:exports.lds", allow_single_file = True),
        "framework": attr.label(allow_single_file = True),
    } | _TOOLS,
)
