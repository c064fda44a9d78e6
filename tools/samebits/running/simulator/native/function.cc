#include "function.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "machine.h"
#include "scheduler.h"
#include "trace.h"

namespace simulator {
namespace {

constexpr u64 kFewThreads = 1 << 13;

enum class Effort { kAll, kUntilLarge, kNone } effort = Effort::kAll;

struct FatbinHeader {
  u32 magic;
  u16 version;
  u16 header_bytes;
  u64 body_bytes;
};

// Asks translator.py for a library. It answers with a path, or with why not.
const Kernel* Translate(std::string_view image, const std::string& name) {
  FILE* request = tmpfile();
  if (request == nullptr) FaultIn(name, "cannot make a temporary file");
  fprintf(request, "%s\n", name.c_str());
  fwrite(image.data(), 1, image.size(), request);
  if (fflush(request)) FaultIn(name, "cannot write a temporary file");
  const std::string command =
      "\"$SAMEBITS_SIMULATOR_PYTHON\" -I -m "
      "samebits.running.simulator.translator "
      "</dev/fd/" +
      std::to_string(fileno(request));
  FILE* reply = popen(command.c_str(), "r");
  if (reply == nullptr) FaultIn(name, "cannot start the translator");
  std::string answer;
  for (int c; (c = fgetc(reply)) != EOF;) answer += c;
  pclose(reply);
  fclose(request);
  if (answer.empty()) FaultIn(name, "the translator failed");
  if (answer[0] != '/') FaultIn(name, answer);
  void* library = dlopen(answer.c_str(), RTLD_NOW);
  void* kernel = library ? dlsym(library, "kernel") : nullptr;
  if (kernel == nullptr) FaultIn(name, dlerror());
  return static_cast<const Kernel*>(kernel);
}

}  // namespace

std::string_view ImageAt(const void* start) {
  const char* bytes = static_cast<const char*>(start);
  if (strncmp(bytes, "\x50\xed\x55\xba", 4) != 0) {
    return strstr(bytes, ".version") ? bytes : "";
  }
  FatbinHeader header;
  memcpy(&header, start, sizeof(header));
  return {bytes, header.header_bytes + header.body_bytes};
}

u32 Function::MaxThreads() {
  const auto lock = LockMachine();
  if (kernel == nullptr && !image.empty()) kernel = Translate(image, name);
  return std::min(kMaxThreadsPerBlock, kernel ? kernel->max_threads : ~0u);
}

bool Function::LaunchOn(int device, Dim grid, Dim block, u32 shared_bytes,
                        void** arguments) {
  const auto lock = LockMachine();
  if (image.empty()) FaultIn(name, "it comes as machine code, with no PTX");
  if (kernel == nullptr) kernel = Translate(image, name);
  const Launch launch{name,  *kernel,      device,   grid,
                      block, shared_bytes, arguments};
  if (!FitsDevice(launch)) return false;
  TraceLaunch(launch, image);
  if (effort == Effort::kUntilLarge && grid.x * u64{block.x} > kFewThreads) {
    effort = Effort::kNone;
  }
  if (effort != Effort::kNone) Run(launch);
  return true;
}

// From the next large launch on, launches are traced and not run, which leaves
// garbage. Small ones before it still run, since an op may wait for its checks.
extern "C" void samebits_simulator_only_trace() {
  const auto lock = LockMachine();
  effort = Effort::kUntilLarge;
}

}  // namespace simulator
