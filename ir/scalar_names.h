// The types of number, as OpenCL C names them.
#pragma once

#include <array>

#include "ir/number.h"

namespace cldrift::ir {

struct NamedScalar {
  std::string_view name;
  Scalar scalar;
};
inline constexpr std::array<NamedScalar, 11> named_scalars{{{"char", {Type::i8, true}},
                                                            {"uchar", {Type::i8, false}},
                                                            {"short", {Type::i16, true}},
                                                            {"ushort", {Type::i16, false}},
                                                            {"int", {Type::i32, true}},
                                                            {"uint", {Type::i32, false}},
                                                            {"long", {Type::i64, true}},
                                                            {"ulong", {Type::i64, false}},
                                                            {"half", {Type::f16, true}},
                                                            {"float", {Type::f32, true}},
                                                            {"double", {Type::f64, true}}}};

}  // namespace cldrift::ir
