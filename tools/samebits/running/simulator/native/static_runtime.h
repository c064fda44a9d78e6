// Old lines have NVIDIA's own runtime linked into them, which talks to the
// driver through undocumented tables, and which no library can stand in for.

#pragma once

namespace simulator {

// Makes that runtime's functions jump to ours, in this process's memory, and
// registers its kernels again. Each library of tf.contrib has a copy, and may
// be loaded at any time, so call this again before an op can have its inputs.
void RedirectStaticRuntimes();

}  // namespace simulator
