// The part of the CUDA driver's interface that TensorFlow and our kernels use.
// What is not here fails to load, and is never silently ignored.

#include <cuda.h>

#include <chrono>
#include <cstring>
#include <map>
#include <set>
#include <sstream>

#include "counts.h"
#include "function.h"
#include "machine.h"
#include "memory.h"
#include "scheduler.h"
#include "static_runtime.h"
#include "trace.h"

using namespace simulator;

// Modules, functions and streams belong to one device, as on a real driver.
struct CUctx_st {
  CUdevice device;
};
struct CUmod_st {
  CUdevice device;
  std::string image;
};
struct CUfunc_st {
  CUdevice device;
  Function function;
};
struct CUstream_st {
  CUdevice device;
};
struct CUevent_st {
  std::chrono::steady_clock::time_point recorded;
};

namespace {

constexpr int kMostDevices = 8;
CUctx_st contexts[kMostDevices] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};
thread_local CUcontext current;

int CountVisible() {
  const int installed = std::min<u64>(Setting("DEVICES"), kMostDevices);
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) return installed;
  std::istringstream list(visible);
  std::set<int> seen;
  for (int i; list >> i && i >= 0 && i < installed; list.ignore()) {
    seen.insert(i);
  }
  return seen.size();
}

int DeviceCount() {
  static const int count = CountVisible();
  return count;
}

template <typename T, typename Value>
CUresult Answer(T* result, Value value) {
  *result = value;
  return CUDA_SUCCESS;
}

CUresult CheckStream(CUstream stream) {
  if (current == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  const bool is_default = reinterpret_cast<u64>(stream) <= 2;
  return is_default || stream->device == current->device
             ? CUDA_SUCCESS
             : CUDA_ERROR_INVALID_HANDLE;
}

u8* BytesAt(CUdeviceptr address, size_t size) {
  u8* data = Find(kAnyDevice, address, size);
  if (data == nullptr) {
    Fault("a copy or fill of " + std::to_string(size) + " bytes is " +
          Whereabouts(kAnyDevice, address));
  }
  return data;
}

u8* BytesAt(const void* address, size_t) {
  if (IsDeviceAddress(reinterpret_cast<u64>(address))) {
    Fault("a copy takes device memory for the host's");
  }
  return static_cast<u8*>(const_cast<void*>(address));
}

template <typename To, typename From>
CUresult Copy(To to, From from, size_t size) {
  if (size == 0) return CUDA_SUCCESS;
  const auto lock = LockMachine();
  memmove(BytesAt(to, size), BytesAt(from, size), size);
  TraceCopy((u64)to, (u64)from, size);
  CountCopy((u64)to, (u64)from, size);
  return CUDA_SUCCESS;
}

CUresult Fill(CUdeviceptr to, u32 pattern, size_t size) {
  if (size == 0) return CUDA_SUCCESS;
  const auto lock = LockMachine();
  u8* data = BytesAt(to, size);
  for (size_t i = 0; i < size; ++i) data[i] = pattern >> i % 4 * 8;
  TraceFill(to, pattern, size);
  CountFill(to, size);
  return CUDA_SUCCESS;
}

}  // namespace

// Also how a program can tell that this driver is not a real one.
extern "C" void samebits_simulator_seed(u64 seed) {
  const auto lock = LockMachine();
  Reseed(seed);
}

// Devices.

CUresult cuInit(unsigned) {
  RedirectStaticRuntimes();
  return DeviceCount() > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}
CUresult cuDriverGetVersion(int* version) {
  return Answer(version, Setting("DRIVER"));
}
CUresult cuGetErrorName(CUresult, const char** name) {
  return Answer(name, "CUDA_ERROR");
}
CUresult cuGetErrorString(CUresult, const char** text) {
  return Answer(text, "the simulated GPU refused the call");
}
CUresult cuDeviceGetCount(int* count) { return Answer(count, DeviceCount()); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  if (ordinal < 0 || ordinal >= DeviceCount()) return CUDA_ERROR_INVALID_DEVICE;
  return Answer(device, ordinal);
}
CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  snprintf(name, size, "%s", kDeviceName);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetPCIBusId(char* id, int size, CUdevice device) {
  snprintf(id, size, "ffff:%02x:00.0", device);
  return CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem(size_t* size, CUdevice) {
  return Answer(size, kDeviceBytes);
}
CUresult cuDeviceCanAccessPeer(int* can, CUdevice, CUdevice) {
  return Answer(can, 0);
}
CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice) {
  *major = Setting("CAPABILITY") / 10;
  return Answer(minor, Setting("CAPABILITY") % 10);
}

// Any other attribute is a feature that this device lacks.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute name, CUdevice) {
  static auto& attributes = *new std::map<CUdevice_attribute, u64>{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
       Setting("CAPABILITY") / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
       Setting("CAPABILITY") % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, Setting("MULTIPROCESSORS")},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, kWarpSize},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kMaxThreadsPerBlock},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, kMaxBlock.x},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, kMaxBlock.y},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, kMaxBlock.z},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, kMaxGrid.x},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, kMaxGrid.y},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, kMaxGrid.z},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, kMaxSharedBytes},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kMaxSharedBytes},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 96 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 1 << 16},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 1 << 16},
      {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 1 << 16},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1 << 22},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 256},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1000000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1000000},
      {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
      {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1}};
  const auto found = attributes.find(name);
  return Answer(value, found == attributes.end() ? 0 : found->second);
}

// Contexts.

CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned* flags, int* active) {
  *flags = 0;
  return Answer(active, 0);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (device < 0 || device >= DeviceCount()) return CUDA_ERROR_INVALID_DEVICE;
  return Answer(context, &contexts[device]);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext* context) {
  return Answer(context, current);
}
CUresult cuCtxSetCurrent(CUcontext context) {
  return Answer(&current, context);
}
CUresult cuCtxGetDevice(CUdevice* device) {
  return current ? Answer(device, current->device) : CUDA_ERROR_INVALID_CONTEXT;
}
CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }
CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  return Answer(greatest, 0);
}

// Streams and events, with nothing ever left to wait for.

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  if (current == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  return Answer(stream, new CUstream_st{current->device});
}
CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int) {
  return cuStreamCreate(stream, flags);
}
CUresult cuStreamDestroy(CUstream stream) {
  delete stream;
  return CUDA_SUCCESS;
}
CUresult cuStreamQuery(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { return CUDA_SUCCESS; }
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus* status) {
  return Answer(status, CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuLaunchHostFunc(CUstream, CUhostFn function, void* argument) {
  function(argument);
  return CUDA_SUCCESS;
}
CUresult cuEventCreate(CUevent* event, unsigned) {
  return Answer(event, new CUevent_st);
}
CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream) {
  return Answer(&event->recorded, std::chrono::steady_clock::now());
}
CUresult cuEventQuery(CUevent) { return CUDA_SUCCESS; }
CUresult cuEventSynchronize(CUevent) { return CUDA_SUCCESS; }
CUresult cuEventElapsedTime(float* elapsed, CUevent start, CUevent end) {
  using Milliseconds = std::chrono::duration<float, std::milli>;
  return Answer(elapsed, Milliseconds(end->recorded - start->recorded).count());
}

// Memory.

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  if (current == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  const auto lock = LockMachine();
  *free = FreeBytes(current->device);
  return Answer(total, kDeviceBytes);
}
CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  if (current == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  const auto lock = LockMachine();
  *address = Allocate(current->device, size);
  return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}
CUresult cuMemFree(CUdeviceptr address) {
  const auto lock = LockMachine();
  return !address || Free(address) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// From 2.22 memory comes by these calls. A reservation is already backed.
CUresult cuMemGetAllocationGranularity(size_t* size, const CUmemAllocationProp*,
                                       CUmemAllocationGranularity_flags) {
  return Answer(size, 1);
}
CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t,
                             CUdeviceptr, unsigned long long) {
  return cuMemAlloc(address, size);
}
CUresult cuMemAddressFree(CUdeviceptr address, size_t) {
  return cuMemFree(address);
}
CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size,
                     const CUmemAllocationProp*, unsigned long long) {
  return Answer(handle, size);
}
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }
CUresult cuMemMap(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle,
                  unsigned long long) {
  return CUDA_SUCCESS;
}
CUresult cuMemUnmap(CUdeviceptr, size_t) { return CUDA_SUCCESS; }
CUresult cuMemSetAccess(CUdeviceptr, size_t, const CUmemAccessDesc*, size_t) {
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** address, size_t size, unsigned) {
  return posix_memalign(address, 4096, size) ? CUDA_ERROR_OUT_OF_MEMORY
                                             : CUDA_SUCCESS;
}
CUresult cuMemFreeHost(void* address) {
  free(address);
  return CUDA_SUCCESS;
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size,
                           CUstream) {
  RedirectStaticRuntimes();
  return Copy(to, from, size);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream) {
  return Copy(to, from, size);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size,
                           CUstream) {
  return Copy(to, from, size);
}
CUresult cuMemsetD8Async(CUdeviceptr to, u8 byte, size_t count, CUstream) {
  return Fill(to, byte * 0x01010101u, count);
}
CUresult cuMemsetD32Async(CUdeviceptr to, u32 word, size_t count, CUstream) {
  return Fill(to, word, 4 * count);
}
CUresult cuMemsetD32(CUdeviceptr to, u32 word, size_t count) {
  return Fill(to, word, 4 * count);
}

// Kernels.

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (current == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  return Answer(module,
                new CUmod_st{current->device, std::string(ImageAt(image))});
}
CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return cuModuleLoadData(module, image);
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module,
                             const char* name) {
  return Answer(function, new CUfunc_st{module->device, {module->image, name}});
}
CUresult cuLaunchKernel(CUfunction function, u32 grid_x, u32 grid_y, u32 grid_z,
                        u32 block_x, u32 block_y, u32 block_z, u32 shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  if (const CUresult error = CheckStream(stream)) return error;
  if (function->device != current->device) return CUDA_ERROR_INVALID_HANDLE;
  if (extra != nullptr) return CUDA_ERROR_NOT_SUPPORTED;
  return function->function.LaunchOn(current->device, {grid_x, grid_y, grid_z},
                                     {block_x, block_y, block_z}, shared_bytes,
                                     arguments)
             ? CUDA_SUCCESS
             : CUDA_ERROR_INVALID_VALUE;
}
