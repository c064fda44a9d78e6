"""Stands in for sh_binary, which needs repositories that the miniature does without."""

def _script_impl(ctx):
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.file.src, is_executable = True)
    return DefaultInfo(executable = link, files = depset([link] + ctx.files.data))

script = rule(
    _script_impl,
    attrs = {
        "data": attr.label_list(),
        "src": attr.label(allow_single_file = True),
    },
    executable = True,
)
