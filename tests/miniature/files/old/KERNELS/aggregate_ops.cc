#include "tensorflow/core/kernels/aggregate_ops.h"

namespace tensorflow {

REGISTER_BOTH("AddN", AddNOp, .TypeConstraint<Eigen::half>("T"));
REGISTER_BOTH("AddN", AddNOp, .TypeConstraint<bfloat16>("T"));
REGISTER_BOTH("AddN", AddNOp, .TypeConstraint<float>("T"));
REGISTER_BOTH("AddN", AddNOp, .TypeConstraint<double>("T"));
REGISTER_BOTH("AddN", AddNOp, .TypeConstraint<complex64>("T"));

}  // namespace tensorflow
