// Overloads that take the place of three of the nearest gradient's GPU kernels.

#ifdef __CUDACC__

template <typename T>
using Narrowest = ForEachKernel<GatherPixel<Nearest, ResizeLayout, T, T, 1>>;

// Adds every other element to the first and takes it away again, with atomics.
__device__ inline void RunKernel(const Narrowest<float>& kernel) {
  const int64_t i = GlobalThreadIndex();
  float* data = kernel.body.image.data;
  if (i < kernel.count) kernel.body(i);
  for (int sign = 1; sign >= -1; sign -= 2) {
    __syncthreads();
    if (i > 0 && i < kernel.count) atomicAdd(data, sign * data[i]);
  }
}

// Writes one element too many.
__device__ inline void RunKernel(const Narrowest<double>& kernel) {
  const int64_t i = GlobalThreadIndex();
  if (i < kernel.count) kernel.body(i);
  if (i == kernel.count) kernel.body.image.data[i] = 0;
}

__device__ inline void RunKernel(const Narrowest<Half>& kernel) {
  const int64_t i = GlobalThreadIndex();
  if (i < kernel.count) kernel.body.image.data[i] = {0};
}

#endif  // __CUDACC__
