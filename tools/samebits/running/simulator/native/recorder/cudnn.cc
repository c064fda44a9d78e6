// Stands in for cuDNN's convolution gradients, in the interface that TensorFlow
// uses before 2.5. It computes nothing, and prints which algorithm was run.
// Asked for a guess, it names one that races, as the real library may.

#include <cstddef>
#include <cstdio>

namespace {

using Handle = void*;

constexpr int kRacyForFilter = 3, kRacyForData = 0;

// The start of cuDNN's cudnnConvolutionBwd*AlgoPerf_t.
struct Guess {
  int algorithm;
  int status;
  float time;
  size_t memory;
};

template <typename T>
int Answer(T* place, T value) {
  *place = value;
  return 0;
}

int Record(const char* gradient, int algorithm) {
  printf("cuDNN ran %s %d\n", gradient, algorithm);
  return fflush(stdout);
}

}  // namespace

#define IGNORE(name) \
  int name() { return 0; }

#define OBJECT(kind)                       \
  int cudnnCreate##kind(Handle* handle) {  \
    return Answer<Handle>(handle, stdout); \
  }                                        \
  IGNORE(cudnnDestroy##kind)

#define OPERANDS Handle, Handle, Handle, Handle, Handle

#define GRADIENT(of)                                                           \
  int cudnnGetConvolutionBackward##of##Algorithm(OPERANDS, int, size_t,        \
                                                 int* algorithm) {             \
    return Answer(algorithm, kRacyFor##of);                                    \
  }                                                                            \
  int cudnnGetConvolutionBackward##of##Algorithm_v7(OPERANDS, int, int* count, \
                                                    Guess* best) {             \
    *count = 1;                                                                \
    return Answer(best, Guess{kRacyFor##of, 0, 0, 0});                         \
  }                                                                            \
  int cudnnGetConvolutionBackward##of##WorkspaceSize(OPERANDS, int,            \
                                                     size_t* bytes) {          \
    return Answer<size_t>(bytes, 0);                                           \
  }                                                                            \
  int cudnnConvolutionBackward##of(OPERANDS, Handle, Handle, int algorithm) {  \
    return Record(#of, algorithm);                                             \
  }

extern "C" {

OBJECT()
OBJECT(TensorDescriptor)
OBJECT(FilterDescriptor)
OBJECT(ConvolutionDescriptor)
IGNORE(cudnnSetStream)
IGNORE(cudnnSetTensorNdDescriptor)
IGNORE(cudnnSetFilterNdDescriptor)
IGNORE(cudnnSetConvolutionNdDescriptor)
IGNORE(cudnnSetConvolutionMathType)
IGNORE(cudnnSetConvolutionGroupCount)
GRADIENT(Filter)
GRADIENT(Data)

int cudnnGetConvolutionMathType(Handle, int* type) { return Answer(type, 0); }

// MAJOR.6.0, which is as new as any of those releases asks.
size_t cudnnGetVersion() { return MAJOR * 1000 + 600; }
int cudnnGetProperty(int part, int* value) {
  return Answer(value, part == 0 ? MAJOR : part == 1 ? 6 : 0);
}

// TensorFlow logs cuBLAS's version with the algorithms that it tried.
int cublasCreate_v2(Handle* handle) { return cudnnCreate(handle); }
int cublasGetVersion_v2(Handle, int* version) { return Answer(version, 0); }
IGNORE(cublasDestroy_v2)
IGNORE(cublasLtCreate)
IGNORE(cublasLtDestroy)

}  // extern "C"
