"""The edits that make upstream's own kernel call ours, in a checkout or a pull request."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from samebits.model.patchset.overrides import GPU_GUARD, Override, Site
from samebits.model.patchset.parts import PACKAGE, Edit, Route

_MOBILE_GUARD = "!defined(IS_MOBILE_PLATFORM)"
_WIDTH = 76  # Of 80 columns, a method's body is indented by four.


def edits_at(site: Site, override: Override, library: str, route: Route) -> Iterator[Edit]:
    """A dependency of the op's rule, an include in its file, and a call in its function."""
    deps = [f"//{PACKAGE}:{library}"]
    headers = [override.header, *["ops/determinism.h"] * (route == "source")]
    includes = "".join(f'#include "{PACKAGE}/{header}"\n' for header in sorted(headers))
    includes = _guarded(_MOBILE_GUARD if route == "source" else GPU_GUARD, includes)
    if route == "upstream" and site.lacks_switch:
        deps.append("//tensorflow/core/util:determinism_for_kernels")
        includes += '#include "tensorflow/core/util/determinism.h"\n'

    def edit(**keys: Any) -> Edit:
        shared = site.model_dump(include={"tensorflow", "checked"})
        return Edit(route=route, **shared, **keys)

    formerly = site.formerly and _build_file(site.formerly)
    yield edit(file=_build_file(site.file), formerly=formerly, rule=site.rule, deps=deps)
    place = {"file": site.file, "formerly": site.formerly, "holding": site.holding}
    yield edit(**place, before="namespace tensorflow", insert=includes)
    call = _call(site, override, route)
    members = dict.fromkeys(re.findall(r"\b\w+_\b", call))
    yield edit(
        **place,
        **site.model_dump(include={"function", "before", "after"}),
        needs=[site.context, *["done"] * override.is_async, *members],
        insert=_guarded(_MOBILE_GUARD if route == "source" else site.gpu_guard, call),
    )


def _call(site: Site, override: Override, route: Route) -> str:
    when = override.when
    if route == "source":
        floating = [f"DataTypeIsFloating({site.context}->input(0).dtype())"] * when.floating
        tests = ["OpDeterminismRequired()", *floating, *when.source]
    else:
        tests = [*filter(None, [site.gpu_test]), "OpDeterminismRequired()", *when.upstream]
    arguments = [site.context, *(one.of_members for one in override.arguments)]
    arguments += ["std::move(done)"] * override.is_async
    condition = _filled("if (", tests, " &&", ") {")
    call = _filled(f"  deterministic::{override.call}(", arguments, ",", ");")
    return f"{condition}\n{call}\n  return;\n}}\n"


def _filled(start: str, items: Sequence[str], joint: str, end: str) -> str:
    """In Google's style. clang-format would do it, but its version would then reach the output."""
    pieces = [*(item + joint for item in items[:-1]), items[-1] + end]
    lines, indent = [start], " " * len(start)
    if start.endswith("if (") or len(start) + max(map(len, pieces)) <= _WIDTH:
        lines[0] += pieces.pop(0)
    else:
        indent = " " * 6
        lines.append(indent + pieces.pop(0))
    for piece in pieces:
        if len(lines[-1]) + len(piece) < _WIDTH:
            lines[-1] += f" {piece}"
        elif len(indent + piece) <= _WIDTH:
            lines.append(indent + piece)
        else:
            lines.append(indent + piece.replace(" || ", f" ||\n {indent}"))
    return "\n".join(lines)


def _guarded(guard: str, lines: str) -> str:
    return f"#if {guard}\n{lines}#endif  // {guard}\n" if guard else lines


def _build_file(file: str) -> str:
    return posixpath.join(posixpath.dirname(file), "BUILD")
