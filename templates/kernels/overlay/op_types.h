// Picks the instance of an op's class template that suits a node.

#ifndef TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_OP_TYPES_H_
#define TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_OP_TYPES_H_

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/numeric.h"
#include "tensorflow/core/kernels/deterministic/overlay/op_devices.h"

namespace tensorflow {
namespace deterministic {

template <DataType kType>
struct ElementFor {
  using Type = typename EnumToDataType<kType>::Type;
};
template <>
struct ElementFor<DT_HALF> {
  using Type = Half;
};
template <>
struct ElementFor<DT_BFLOAT16> {
  using Type = BFloat16;
};

template <DataType... kTypes>
struct Types {};

template <template <typename, typename> class Op, typename AnyDevice>
OpKernel* NewForType(OpKernelConstruction*, DataType, Types<>) {
  return nullptr;
}

template <template <typename, typename> class Op, typename AnyDevice,
          DataType kFirst, DataType... kRest>
OpKernel* NewForType(OpKernelConstruction* context, DataType type,
                     Types<kFirst, kRest...>) {
  if (type == kFirst) {
    return new Op<AnyDevice, typename ElementFor<kFirst>::Type>(context);
  }
  return NewForType<Op, AnyDevice>(context, type, Types<kRest...>());
}

// A new Op<OpCpu or OpGpu, T>, or null if the node's attribute T is not listed.
template <template <typename, typename> class Op, typename CpuTypes,
          typename GpuTypes>
OpKernel* NewKernel(OpKernelConstruction* context) {
  DataType type;
  if (!context->GetAttr("T", &type).ok()) return nullptr;
  return context->device_type() == DeviceType(DEVICE_GPU)
             ? NewForType<Op, OpGpu>(context, type, GpuTypes())
             : NewForType<Op, OpCpu>(context, type, CpuTypes());
}

}  // namespace deterministic
}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_KERNELS_DETERMINISTIC_OVERLAY_OP_TYPES_H_
