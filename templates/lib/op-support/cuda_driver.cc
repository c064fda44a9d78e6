#include "tensorflow/core/kernels/deterministic/overlay/cuda_driver.h"

#include <dlfcn.h>

#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "tensorflow/core/kernels/deterministic/gpu.h"

namespace tensorflow {
namespace deterministic {
namespace {

using Handle = void*;

// What the fatbins need: see the toolchain lock and the Bazel rules.
constexpr int kOldestDriver = 12000;
constexpr int kOldestComputeCapability = 5;

constexpr int kComputeCapabilityMajor = 75;  // CUdevice_attribute
constexpr int kComputeCapabilityMinor = 76;

std::string Dotted(int major, int minor) {
  return std::to_string(major) + "." + std::to_string(minor);
}

class Driver {
 public:
  // Never destroyed: ops may still run while the process exits.
  static Driver& Get() {
    static Driver* driver = new Driver;
    return *driver;
  }

  std::string Launch(const GpuEntry& entry, int64_t blocks, const void* kernel,
                     Handle stream) {
    if (!unusable_.empty()) return unusable_;
    if (blocks > std::numeric_limits<int32_t>::max()) {
      return std::string(entry.name) + " needs more blocks than CUDA allows";
    }
    Handle function = nullptr;
    const std::string problem = Find(entry, &function);
    if (!problem.empty()) return problem;
    const void* arguments[] = {kernel};
    return Describe(launch_kernel_(function, blocks, 1, 1, kBlockSize, 1, 1, 0,
                                   stream, arguments, nullptr),
                    "launching", entry.name);
  }

  std::string Fill(void* to, const void* from, int64_t bytes, Handle stream) {
    if (!unusable_.empty()) return unusable_;
    return Describe(from == nullptr ? set_bytes_(to, 0, bytes, stream)
                                    : copy_bytes_(to, from, bytes, stream),
                    "filling", "a tensor");
  }

 private:
  Driver() : library_(dlopen("libcuda.so.1", RTLD_NOW)) {
    if (library_ == nullptr) {
      unusable_ = dlerror();
      return;
    }
    Bind("cuDriverGetVersion", &driver_version_);
    Bind("cuGetErrorString", &error_string_);
    Bind("cuCtxGetCurrent", &current_context_);
    Bind("cuCtxGetDevice", &current_device_);
    Bind("cuDeviceGetAttribute", &device_attribute_);
    Bind("cuModuleLoadData", &load_module_);
    Bind("cuModuleGetFunction", &module_function_);
    Bind("cuLaunchKernel", &launch_kernel_);
    Bind("cuMemsetD8Async", &set_bytes_);
    Bind("cuMemcpyDtoDAsync_v2", &copy_bytes_);
    int version = 0;
    if (unusable_.empty() && driver_version_(&version) == 0 &&
        version < kOldestDriver) {
      unusable_ = "the NVIDIA driver supports CUDA " +
                  Dotted(version / 1000, version % 1000 / 10) +
                  ", and the minimum is CUDA 12.0 (driver 525)";
    }
  }

  template <typename Function>
  void Bind(const char* name, Function** function) {
    *function = reinterpret_cast<Function*>(dlsym(library_, name));
    if (*function == nullptr) {
      unusable_ = std::string("the NVIDIA driver has no ") + name;
    }
  }

  // Modules and their functions belong to a context, and each GPU has its own.
  std::string Find(const GpuEntry& entry, Handle* function) {
    Handle context = nullptr;
    if (const int result = current_context_(&context)) {
      return Describe(result, "finding the context of", entry.name);
    }
    std::lock_guard<std::mutex> lock(mutex_);
    Handle& known = functions_[{context, &entry}];
    if (known != nullptr) {
      *function = known;
      return "";
    }
    Handle& module = modules_[{context, entry.fatbin}];
    if (module == nullptr) {
      const std::string problem = CheckComputeCapability();
      if (!problem.empty()) return problem;
      if (const int result = load_module_(&module, entry.fatbin)) {
        module = nullptr;
        return Describe(result, "loading", entry.name);
      }
    }
    const int result = module_function_(function, module, entry.name);
    if (result == 0) known = *function;
    return Describe(result, "finding", entry.name);
  }

  // If a query fails here, loading the module fails next and says why.
  std::string CheckComputeCapability() const {
    int device = 0, major = 0, minor = 0;
    if (current_device_(&device) != 0 ||
        device_attribute_(&major, kComputeCapabilityMajor, device) != 0 ||
        device_attribute_(&minor, kComputeCapabilityMinor, device) != 0 ||
        major >= kOldestComputeCapability) {
      return "";
    }
    return "the GPU has compute capability " + Dotted(major, minor) +
           ", and the minimum is " + Dotted(kOldestComputeCapability, 0);
  }

  std::string Describe(int result, const char* doing, const char* what) const {
    if (result == 0) return "";
    const char* text = nullptr;
    error_string_(result, &text);
    return std::string(doing) + " " + what + " gave CUDA error " +
           std::to_string(result) + ": " + (text ? text : "unknown");
  }

  void* const library_;
  std::string unusable_;

  int (*driver_version_)(int*);
  int (*error_string_)(int, const char**);
  int (*current_context_)(Handle*);
  int (*current_device_)(int*);
  int (*device_attribute_)(int*, int, int);
  int (*load_module_)(Handle*, const void*);
  int (*module_function_)(Handle*, Handle, const char*);
  int (*launch_kernel_)(Handle, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, unsigned, Handle, const void**,
                        void**);
  int (*set_bytes_)(void*, unsigned char, size_t, Handle);
  int (*copy_bytes_)(void*, const void*, size_t, Handle);

  std::mutex mutex_;
  std::map<std::pair<Handle, const void*>, Handle> modules_;
  std::map<std::pair<Handle, const GpuEntry*>, Handle> functions_;
};

}  // namespace

std::string LaunchOnStream(const GpuEntry& entry, int64_t blocks,
                           const void* kernel, void* stream) {
  return Driver::Get().Launch(entry, blocks, kernel, stream);
}

std::string FillOnStream(void* to, const void* from, int64_t bytes,
                         void* stream) {
  return Driver::Get().Fill(to, from, bytes, stream);
}

}  // namespace deterministic
}  // namespace tensorflow
