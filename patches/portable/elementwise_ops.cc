// The elementwise ops for which stock uses an approximate instruction, or the
// machine's math library, or whose vector body and scalar tail disagree.

#include <cmath>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "tensorflow/core/kernels/deterministic/portable/call.h"
#include "tensorflow/core/kernels/deterministic/portable/functions.h"

namespace tensorflow {
namespace deterministic {
namespace {

using namespace portable;  // NOLINT

constexpr int64_t kPart = 1 << 11;

template <typename Body>
void ForEachPart(Cpu& cpu, int64_t count, const Body& body) {
  const int64_t parts = CeilDiv(count, kPart);
  cpu.ParallelFor(cpu.WorkersFor(parts, 2 * count), parts,
                  [&](int, int64_t part) {
                    body(part * kPart, Min(kPart, count - part * kPart));
                  });
}

template <typename T>
using Map = void (*)(const T* x, T* y, int64_t count);
using Maps = std::tuple<Map<float>, Map<double>>;

template <typename Function, typename T>
__attribute__((noinline)) void MapWith(const T* x, T* y, int64_t count) {
  RunExactly([=] {
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) y[i] = Function::Of(x[i]);
  });
}

std::map<std::string, Maps>& UnaryFunctions() {
  static auto* functions = new std::map<std::string, Maps>;
  return *functions;
}

// One function, or a chain that Grappler has made one op.
class Unary {
 public:
  explicit Unary(OpKernelConstruction* node) {
    std::vector<std::string> names = {node->def().op()};
    if (node->HasAttr("op_names")) {
      names.clear();
      node->SetStatus(node->GetAttr("op_names", &names));
    }
    for (const std::string& name : names) {
      OP_REQUIRES(node, UnaryFunctions().count(name), NotPortable(name));
      chain_.push_back(UnaryFunctions()[name]);
    }
  }

  template <typename T>
  Status Run(Call& call) const {
    const T* x = call.Input<T>(0);
    T* y = call.OutputOver<T>(0);
    ForEachPart(call.cpu, call[0].NumElements(),
                [&](int64_t first, int64_t count) {
                  const T* from = x + first;
                  for (const Maps& maps : chain_) {
                    std::get<Map<T>>(maps)(from, y + first, count);
                    from = y + first;
                  }
                });
    return Status();
  }

 private:
  std::vector<Maps> chain_;
};

template <typename Function>
struct PortableUnary : Portable<Unary> {
  explicit PortableUnary(const char* op) : Portable{op} {
    UnaryFunctions()[op] =
        Maps(MapWith<Function, float>, MapWith<Function, double>);
  }
};

Portable<Unary> composition{"_UnaryOpsComposition"};

// An operand, repeated to the result's shape. One part serves for a scalar.
template <typename T>
struct Repeated {
  const T* data;
  int64_t moves;

  const T* From(int64_t first) const { return data + first * moves; }
};

template <typename T>
Repeated<T> Broadcast(Call& call, int input, const Dims& dims, int64_t count) {
  const Tensor& tensor = call[input];
  const T* data = call.Input<T>(input);
  if (tensor.NumElements() == count) return {data, 1};
  if (tensor.NumElements() == 1) {
    T* part = call.cpu.Allocate<T>(Min(count, kPart));
    call.cpu.ForEach(Min(count, kPart), [=](int64_t i) { part[i] = *data; });
    return {part, 0};
  }
  T* repeated = call.cpu.Allocate<T>(count);
  const Dims own = DimsOf(tensor);
  const int64_t length = dims.back();
  const bool repeats = own.back() == 1;
  call.cpu.ForEach(count / length, [&](int64_t line) {
    int64_t first = 0, stride = own.back(), rest = line;
    for (size_t back = 2; back <= own.size(); ++back) {
      const int64_t size = dims[dims.size() - back];
      first += rest % size % own[own.size() - back] * stride;
      stride *= own[own.size() - back];
      rest /= size;
    }
    for (int64_t i = 0; i < length; ++i) {
      repeated[line * length + i] = data[repeats ? first : first + i];
    }
  });
  return {repeated, 1};
}

template <typename Function>
struct Binary : NoAttributes {
  using NoAttributes::NoAttributes;

  template <typename T>
  Status Run(Call& call) const {
    Dims dims = DimsOf(call[0]), other = DimsOf(call[1]);
    if (dims.size() < other.size()) dims.swap(other);
    for (size_t back = 1; back <= other.size(); ++back) {
      int64_t& size = dims[dims.size() - back];
      const int64_t others = other[other.size() - back];
      if (size == 1) size = others;
      if (size != others && others != 1) {
        return errors::InvalidArgument(
            "Incompatible shapes: ", call[0].shape().DebugString(), " vs. ",
            call[1].shape().DebugString());
      }
    }
    T* z = DimsOf(call[0]) == dims ? call.OutputOver<T>(0)
                                   : call.Output<T>(0, dims);
    if (!call.cpu.ok()) return Status();
    const int64_t count = call.context->mutable_output(0)->NumElements();
    if (count == 0) return Status();
    const Repeated<T> x = Broadcast<T>(call, 0, dims, count);
    const Repeated<T> y = Broadcast<T>(call, 1, dims, count);
    ForEachPart(call.cpu, count, [&](int64_t first, int64_t length) {
      const T *left = x.From(first), *right = y.From(first);
      T* to = z + first;
#pragma omp simd
      for (int64_t i = 0; i < length; ++i)
        to[i] = Function::Of(left[i], right[i]);
    });
    return Status();
  }
};

template <typename Function>
using PortableBinary = Portable<Binary<Function>>;

#define ELEMENTWISE(Kind, Op, parameters, value) \
  struct Op##Function {                          \
    template <typename T>                        \
    static T Of parameters {                     \
      return value;                              \
    }                                            \
  };                                             \
  Portable##Kind<Op##Function> Op##Kernel { #Op }
#define UNARY(Op, value) ELEMENTWISE(Unary, Op, (T x), value)
#define BINARY(Op, value) ELEMENTWISE(Binary, Op, (T x, T y), value)

constexpr double kSeluScale = 1.0507009873554805;
constexpr double kSeluNegativeScale = 1.7580993408473768;

// Stock's kernels would do for these, but a chain may hold them.
UNARY(Abs, std::fabs(x));
UNARY(Ceil, std::ceil(x));
UNARY(Floor, std::floor(x));
UNARY(Rint, std::nearbyint(x));
UNARY(Round, std::nearbyint(x));
UNARY(Square, x* x);

UNARY(Cos, Cos(x));
UNARY(Elu, Elu(x));
UNARY(Erf, Erf(x));
UNARY(Erfc, Erfc(x));
UNARY(Exp, Exp(x));
UNARY(Expm1, Expm1(x));
UNARY(Inv, 1 / x);
UNARY(Log, Log(x));
UNARY(Log1p, Log1p(x));
UNARY(Neg, -x);
UNARY(Reciprocal, 1 / x);
UNARY(Relu, Max(x, T(0)));
UNARY(Relu6, Min(Max(x, T(0)), T(6)));
UNARY(Rsqrt, 1 / std::sqrt(x));
UNARY(Selu, Elu(x) * (x < 0 ? T(kSeluNegativeScale) : T(kSeluScale)));
UNARY(Sigmoid, Sigmoid(x));
UNARY(Sin, Sin(x));
UNARY(Softplus, Softplus(x));
UNARY(Sqrt, std::sqrt(x));
UNARY(Tan, Sin(x) / Cos(x));
UNARY(Tanh, Tanh(x));
BINARY(Maximum, ((y > x) | (y != y)) ? y : x);
BINARY(Minimum, ((y < x) | (y != y)) ? y : x);
BINARY(Pow, Pow(x, y));
BINARY(Xdivy, x == 0 ? 0 : x / y);
BINARY(Xlog1py, x == 0 ? 0 : x * Log1p(y));
BINARY(Xlogy, x == 0 ? 0 : x * Log(y));

// These take the forward op's result, and then its gradient.
BINARY(InvGrad, y == 0 ? 0 : -y * (x * x));
BINARY(ReciprocalGrad, y == 0 ? 0 : -y * (x * x));
BINARY(RsqrtGrad, y == 0 ? 0 : T(-0.5) * (y * x) * (x * x));
BINARY(SigmoidGrad, (1 - x) * x * y);
BINARY(SqrtGrad, y == 0 ? 0 : T(0.5) * y / x);
BINARY(TanhGrad, (1 - x * x) * y);
BINARY(SoftplusGrad, Sigmoid(y) * x);  // The gradient, and the op's input.

}  // namespace
}  // namespace deterministic
}  // namespace tensorflow
