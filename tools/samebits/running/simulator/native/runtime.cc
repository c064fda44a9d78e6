// The part of the CUDA runtime that stock kernels use, on top of driver.cc, and
// the few calls of other libraries without which TensorFlow lists no GPU.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstring>
#include <map>
#include <utility>

#include "function.h"
#include "machine.h"
#include "memory.h"

using namespace simulator;

namespace {

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
};

thread_local Configuration pending;
thread_local cudaError_t last_error;

// By the address of the host's stub. Filled while libraries load.
std::map<const void*, Function>& Functions() {
  static auto* functions = new std::map<const void*, Function>;
  return *functions;
}

Function& Registered(const void* stub) {
  const auto found = Functions().find(stub);
  if (found == Functions().end()) Fault("a call names no registered kernel");
  return found->second;
}

// The two interfaces number the errors that can arise here alike.
cudaError_t Keep(CUresult result) {
  if (result != CUDA_SUCCESS) last_error = cudaError_t(result);
  return cudaError_t(result);
}

int Attribute(CUdevice_attribute name) {
  int value;
  cuDeviceGetAttribute(&value, name, 0);
  return value;
}

}  // namespace

cudaError_t cudaRuntimeGetVersion(int* version) {
  return Keep(cuDriverGetVersion(version));
}
cudaError_t cudaGetLastError() {
  return std::exchange(last_error, cudaSuccess);
}
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t) { return "cudaError"; }
const char* cudaGetErrorString(cudaError_t) {
  return "the simulated GPU refused the call";
}

cudaError_t cudaGetDeviceCount(int* count) {
  return Keep(cuDeviceGetCount(count));
}
cudaError_t cudaGetDevice(int* device) {
  if (cuCtxGetDevice(device) != CUDA_SUCCESS) *device = 0;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int device) {
  CUcontext context;
  const CUresult error = cuDevicePrimaryCtxRetain(&context, device);
  return Keep(error ? error : cuCtxSetCurrent(context));
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr name,
                                   int device) {
  return Keep(cuDeviceGetAttribute(value, CUdevice_attribute(name), device));
}
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return Keep(cuCtxGetStreamPriorityRange(least, greatest));
}

// Writes no further than the last field that every CUDA has in one place.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int) {
  memset(device, 0, offsetof(cudaDeviceProp, streamPrioritiesSupported));
  strcpy(device->name, kDeviceName);
  device->totalGlobalMem = kDeviceBytes;
  device->sharedMemPerBlock = kMaxSharedBytes;
  device->regsPerBlock = Attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  device->warpSize = kWarpSize;
  device->maxThreadsPerBlock = kMaxThreadsPerBlock;
  memcpy(device->maxThreadsDim, &kMaxBlock, sizeof(Dim));
  memcpy(device->maxGridSize, &kMaxGrid, sizeof(Dim));
  device->major = Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  device->minor = Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  device->multiProcessorCount =
      Attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  // CUDA 10 has this field one place earlier. With 0 there, no block launches.
  device->maxThreadsPerMultiProcessor = device->persistingL2CacheMaxSize =
      Attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* function,
                                  const void* stub) {
  memset(function, 0, offsetof(cudaFuncAttributes, clusterDimMustBeSet));
  Function& own = Registered(stub);
  function->maxThreadsPerBlock = own.MaxThreads();
  function->numRegs = 32;
  function->binaryVersion = Setting("CAPABILITY");
  // CUB chooses its launches by this, to suit what was compiled.
  function->ptxVersion =
      own.kernel ? own.kernel->target : function->binaryVersion;
  return cudaSuccess;
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void*, int threads, size_t, unsigned) {
  *blocks =
      Attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / threads;
  return cudaSuccess;
}

// Only the first field is in the same place in every CUDA.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* pointer,
                                     const void* address) {
  pointer->type = IsDeviceAddress(reinterpret_cast<u64>(address))
                      ? cudaMemoryTypeDevice
                      : cudaMemoryTypeHost;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamAddCallback(cudaStream_t stream,
                                  cudaStreamCallback_t callback, void* data,
                                  unsigned) {
  callback(stream, cudaSuccess, data);
  return cudaSuccess;
}
cudaError_t cudaFree(void* address) {
  return Keep(cuMemFree(CUdeviceptr(address)));
}
cudaError_t cudaMemsetAsync(void* to, int byte, size_t size,
                            cudaStream_t stream) {
  return Keep(cuMemsetD8Async(CUdeviceptr(to), byte, size, stream));
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size,
                            cudaMemcpyKind, cudaStream_t stream) {
  const CUdeviceptr target = CUdeviceptr(to), source = CUdeviceptr(from);
  return Keep(!IsDeviceAddress(source)
                  ? cuMemcpyHtoDAsync(target, from, size, stream)
              : !IsDeviceAddress(target)
                  ? cuMemcpyDtoHAsync(to, source, size, stream)
                  : cuMemcpyDtoDAsync(target, source, size, stream));
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block,
                             void** arguments, size_t shared_bytes,
                             cudaStream_t) {
  int device;
  cudaGetDevice(&device);
  if (Registered(stub).LaunchOn(device, {grid.x, grid.y, grid.z},
                                {block.x, block.y, block.z}, shared_bytes,
                                arguments)) {
    return cudaSuccess;
  }
  return last_error = cudaErrorInvalidConfiguration;
}

#undef cudaGetDeviceProperties

extern "C" {

// Its name before CUDA 12.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return cudaGetDeviceProperties_v2(properties, device);
}

// What compilers call, to register a library's kernels and to launch them.

struct FatbinWrapper {
  int magic, version;
  const void* fatbin;
};

const void* __cudaRegisterFatBinary(const FatbinWrapper* wrapper) {
  return wrapper;
}
void __cudaRegisterFunction(const FatbinWrapper* wrapper, const void* stub,
                            const char* name) {
  Functions()[stub] = {ImageAt(wrapper->fatbin), name};
}
void __cudaRegisterVar() {}
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}

int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                cudaStream_t stream) {
  pending = {grid, block, shared_bytes, stream};
  return 0;
}
int __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                               cudaStream_t* stream) {
  *grid = pending.grid;
  *block = pending.block;
  *shared_bytes = pending.shared_bytes;
  *stream = pending.stream;
  return 0;
}

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
const char* nvmlErrorString(int) { return "the simulated GPU has no NVML"; }
int cublasCreate_v2() { Fault("an op needs cuBLAS, which is not simulated"); }
int cublasLtCreate() { return cublasCreate_v2(); }
int cudnnCreate() { Fault("an op needs cuDNN, which is not simulated"); }
size_t cudnnGetVersion() { return 90300; }
int cudnnGetProperty(int part, int* value) {
  *value = part == 0 ? 9 : part == 1 ? 3 : 0;
  return 0;
}

}  // extern "C"
