// The kernels' Cpu and Gpu, on top of one call of a TensorFlow op. A failure
// becomes that call's status.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_DEVICES_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_DEVICES_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/cpu.h"
#include "tensorflow/core/kernels/deterministic/gpu.h"

namespace tensorflow {
namespace deterministic {

template <typename Base>
class OpDevice : public Base {
 public:
  explicit OpDevice(OpKernelContext* context) : context_(context) {}

  bool ok() const override { return context_->status().ok(); }

 protected:
  OpKernelContext* const context_;

 private:
  // GPU scratch is released while its kernels are still queued. That is safe:
  // the allocator reuses it only for later work on the same stream.
  void* AllocateBytes(int64_t bytes) override {
    if (!ok()) return nullptr;
    Tensor tensor;
    context_->SetStatus(
        context_->allocate_temp(DT_UINT8, TensorShape({bytes}), &tensor));
    if (!ok()) return nullptr;
    scratch_.push_back(tensor);
    return const_cast<char*>(tensor.tensor_data().data());
  }

  std::vector<Tensor> scratch_;
};

class OpCpu final : public OpDevice<Cpu> {
 public:
  using OpDevice::OpDevice;

  void ExpectToFill(void* data, int64_t bytes) override;

 private:
  int threads() const override;
  void RunWorkers(int workers, const std::function<void(int)>& work) override;
};

class OpGpu final : public OpDevice<Gpu> {
 public:
  using OpDevice::OpDevice;

  // Copies the int32 scalar `word` to the host once the work queued so far has
  // run, sets the op's status to judge(word), and calls `done`. It does not
  // block, and the op may be over by the time it returns.
  void FinishWith(const Tensor& word, std::function<Status(int32_t)> judge,
                  AsyncOpKernel::DoneCallback done);

 private:
  void LaunchEntry(const GpuEntry& entry, int64_t blocks,
                   const void* kernel) override;
};

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OPS_OP_DEVICES_H_
