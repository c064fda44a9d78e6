// An op whose type chooses a pairing of kernels, and whose output says which of
// the two ran. They refuse any input but zero.

#include <cstdlib>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/kernels/deterministic/overlay/kernel_override.h"

namespace tensorflow {
namespace deterministic {
namespace {

constexpr int kStock = 0;
constexpr int kOurs = 1;

bool IsZero(OpKernelContext* context) {
  const auto bytes = context->input(0).tensor_data();
  return bytes.find_first_not_of('\0') == bytes.npos;
}

void Answer(OpKernelContext* context, int who) {
  Tensor answer(DT_INT32, {});
  answer.scalar<int32_t>()() = who;
  context->set_output(0, answer);
}

template <int kWho>
struct Sync : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override {
    OP_REQUIRES(context, IsZero(context), errors::OutOfRange("not zero"));
    Answer(context, kWho);
  }
};

template <int kWho>
struct Async : AsyncOpKernel {
  using AsyncOpKernel::AsyncOpKernel;
  void ComputeAsync(OpKernelContext* context, DoneCallback done) override {
    OP_REQUIRES_ASYNC(context, IsZero(context), errors::OutOfRange("not zero"),
                      done);
    Env::Default()->SchedClosureAfter(20000, [context, done] {
      Answer(context, kWho);
      done();
    });
  }
};

template <typename Base>
struct RefusesDeterminism : Base {
  explicit RefusesDeterminism(OpKernelConstruction* context) : Base(context) {
    OP_REQUIRES(context, getenv("TF_DETERMINISTIC_OPS") == nullptr,
                errors::Unimplemented("not deterministic"));
  }
};

template <int kWho>
struct Invalid : Sync<kWho> {
  explicit Invalid(OpKernelConstruction* context) : Sync<kWho>(context) {
    context->SetStatus(errors::InvalidArgument("constructor ", kWho));
  }
};

REGISTER_OP("SwitchFixture").Input("x: T").Output("who: int32").Attr("T: type");

#define STOCK(type, ...)                                                  \
  REGISTER_KERNEL_BUILDER(                                                \
      Name("SwitchFixture").Device(DEVICE_CPU).TypeConstraint<type>("T"), \
      __VA_ARGS__)

STOCK(float, Sync<kStock>);
STOCK(double, Async<kStock>);
STOCK(int8_t, RefusesDeterminism<Sync<kStock>>);
STOCK(uint8_t, RefusesDeterminism<Async<kStock>>);
STOCK(int16_t, Invalid<kStock>);
STOCK(uint16_t, Sync<kStock>);
STOCK(complex64, Async<kStock>);
STOCK(bool, Sync<kStock>);

OpKernel* NewOurs(OpKernelConstruction* context) {
  switch (context->input_type(0)) {
    case DT_FLOAT:
    case DT_INT8:
    case DT_COMPLEX64:
      return new Async<kOurs>(context);
    case DT_UINT16:
      return new Invalid<kOurs>(context);
    case DT_BOOL:
      return nullptr;
    default:
      return new Sync<kOurs>(context);
  }
}

KernelOverride ours("SwitchFixture", NewOurs);

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
