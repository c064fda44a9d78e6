#include "trace.h"

#include <initializer_list>
#include <vector>

#include "machine.h"
#include "memory.h"
#include "scheduler.h"

namespace simulator {
namespace {

// A line of JSON, and then the blobs whose sizes it gives.
void Write(const char* kind, std::initializer_list<u64> numbers,
           const std::vector<std::string_view>& blobs = {}) {
  static const char* const path = getenv("SAMEBITS_SIMULATOR_TRACE");
  if (path == nullptr) return;
  FILE* file = fopen(path, "ab");
  if (file == nullptr) Fault(std::string("cannot write ") + path);
  std::string values, sizes;
  for (const u64 number : numbers) values += "," + std::to_string(number);
  for (const auto blob : blobs) sizes += "," + std::to_string(blob.size());
  fprintf(file, "[\"%s\",[%s],[%s]]\n", kind, values.erase(0, 1).c_str(),
          sizes.erase(0, 1).c_str());
  for (const auto blob : blobs) fwrite(blob.data(), 1, blob.size(), file);
  if (ferror(file) || fclose(file)) Fault(std::string("cannot write ") + path);
}

}  // namespace

void TraceAllocate(u64 address, u64 size) {
  Write("allocate", {address, size});
}

void TraceCopy(u64 to, u64 from, u64 size) {
  if (!IsDeviceAddress(from)) {
    Write("upload", {to}, {{reinterpret_cast<const char*>(from), size}});
  } else if (!IsDeviceAddress(to)) {
    Write("download", {from, size});
  } else {
    Write("copy", {to, from, size});
  }
}

void TraceFill(u64 to, u32 pattern, u64 size) {
  Write("fill", {to, pattern, size});
}

void TraceLaunch(const Launch& launch, std::string_view image) {
  std::vector<std::string_view> blobs{launch.name, image};
  for (u32 i = 0; i < launch.kernel.param_count; ++i) {
    blobs.emplace_back(static_cast<const char*>(launch.arguments[i]),
                       launch.kernel.params[i].size);
  }
  const Dim grid = launch.grid, block = launch.block;
  Write(
      "launch",
      {grid.x, grid.y, grid.z, block.x, block.y, block.z, launch.shared_bytes},
      blobs);
}

}  // namespace simulator
