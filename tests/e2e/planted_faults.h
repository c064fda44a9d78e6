// Overloads that take the place of three of the nearest gradient's GPU kernels.
// They are for so few channels that a thread has a whole pixel.

#ifdef __CUDACC__

template <typename T>
using Narrowest =
    ForEachShareKernel<GatherPixel<Nearest, ResizeLayout, T, T, 1>>;

template <typename T>
__device__ inline T* PixelAt(const Narrowest<T>& kernel, int64_t i) {
  return kernel.body.body.image + i * kernel.body.width;
}

// Adds every other pixel to the first and takes it away again, with atomics.
__device__ inline void RunKernel(const Narrowest<float>& kernel) {
  const int64_t i = GlobalThreadIndex();
  if (i < kernel.count) kernel.body(i);
  for (int sign = 1; sign >= -1; sign -= 2) {
    __syncthreads();
    if (i > 0 && i < kernel.count) {
      atomicAdd(PixelAt(kernel, 0), sign * *PixelAt(kernel, i));
    }
  }
}

// Writes one element too many.
__device__ inline void RunKernel(const Narrowest<double>& kernel) {
  const int64_t i = GlobalThreadIndex();
  if (i < kernel.count) kernel.body(i);
  if (i == kernel.count) *PixelAt(kernel, i) = 0;
}

__device__ inline void RunKernel(const Narrowest<Half>& kernel) {
  const int64_t i = GlobalThreadIndex();
  for (int c = 0; i < kernel.count && c < kernel.body.width; ++c) {
    PixelAt(kernel, i)[c] = {0};
  }
}

#endif  // __CUDACC__
