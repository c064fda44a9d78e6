// Kernels whose right answer, or whose fault, is known.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void

__device__ int Index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__constant__ int kPrimes[] = {2, 3, 5, 7, -11};

__device__ const int kSquares[] = {0, 1, 4, 9};

KERNEL squares(int* x) { x[Index()] = kSquares[x[Index()]]; }

KERNEL arrival(int* next, int* order) { order[atomicAdd(next, 1)] = Index(); }

KERNEL atomic_sum(const float* x, float* sum) { atomicAdd(sum, x[Index()]); }

KERNEL atomic_narrow(__half* half, __nv_bfloat16* brain) {
  atomicAdd(half + Index() % 2, __half(1.0f));
  atomicAdd(brain + Index() % 2, __nv_bfloat16(1.0f));
}

KERNEL reverse(int* x, long barrier) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = x[Index()];
  if (barrier) __syncthreads();
  x[Index()] = tile[blockDim.x - 1 - threadIdx.x];
}

KERNEL warps(const int* x, int (*out)[6]) {
  const int own = x[Index()];
  int sum = own;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  out[Index()][0] = sum;
  out[Index()][1] = __shfl_up_sync(~0u, own, 3);
  out[Index()][2] = __shfl_down_sync(~0u, own, 1, 8);
  out[Index()][3] = __shfl_sync(~0u, own, 5, 16);
  out[Index()][4] = __ballot_sync(~0u, own < 0);
  if (threadIdx.x % 2) out[Index()][5] = __shfl_xor_sync(0xaaaaaaaa, own, 2);
}

KERNEL polls(const int* x, int (*out)[3]) {
  const int own = x[Index()];
  out[Index()][0] = __syncthreads_count(own < 0);
  out[Index()][1] = __syncthreads_or(Index() == 5);
  out[Index()][2] = __syncthreads_and(Index() != 5);
}

KERNEL tables(int* x) {
  int own[16];
  for (int i = 0; i < 16; ++i) own[i] = kPrimes[(i + Index()) % 5];
  x[Index()] = own[x[Index()]];
}

struct Span {
  long sum;
  short count;
};

// Its frame must outlive the calls that it makes.
__device__ __noinline__ Span Halves(const int* x, Span span) {
  if (span.count == 1) return {span.sum + *x, 1};
  int own[64];
  for (int i = 0; i < span.count; ++i) own[i] = x[i];
  const short half = span.count / 2;
  const Span left = Halves(own, {span.sum, half});
  return {Halves(own + half, {left.sum, short(span.count - half)}).sum,
          span.count};
}

KERNEL recursive(const int* x, long* sums) {
  sums[Index()] = Halves(x, {Index(), short(Index() + 1)}).sum;
}

__device__ __noinline__ void Wait(int* x) {
  __syncthreads();
  ++*x;
}

KERNEL waits_in_a_call(int* x) { Wait(x); }

KERNEL deadlock(int* x) {
  if (threadIdx.x == 0) {
    __syncthreads();
  } else {
    *x = __shfl_sync(~0u, *x, 1);
  }
}

KERNEL poke(char* base, long offset) { *(int*)(base + offset) = 1; }

KERNEL __launch_bounds__(64) bounded(int*) {}

KERNEL prints(long* x) {
  if (*x) printf("%ld", *x);
}
