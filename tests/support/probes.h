// One operation at a time: a kernel that applies it to given arguments, and its envelopes at one point.
#pragma once

#include "tests/support/execution.h"

namespace cldrift::tests {

// An expression in the floats x0, x1, ... and the integer n, or in the vectors that it builds from them.
struct Probe {
  static constexpr std::size_t stride = 8;  // the room for the arguments of one evaluation

  std::string expression;
  Type type = Type::f32;    // of the floats
  Type result = Type::f32;  // of the expression
  unsigned floats = 1;
  bool takes_integer = false;  // after the floats

  // A block that evaluates it for the work-item. Arguments and results travel as bits, in `in` and `out`.
  std::string block() const;
  std::vector<Bits> arguments(std::size_t evaluations) const;
  std::span<const Bits> arguments_at(const std::vector<Bits>& all, std::size_t evaluation) const;
  std::string show(std::span<const Bits> args, Bits value) const;
};

// Nothing, if OpenCL has no such overload.
std::optional<Probe> probe_of(const fp_models::Builtin& builtin, Type type);
std::string kernel_around(const std::string& blocks);
ir::Launch launch_of(const std::vector<Bits>& arguments);
std::vector<Bits> results_of(const fp_models::Model& model, const std::vector<Bits>& arguments,
                             const fp_models::Platform& platform);
// The one operation of a probe's kernel that is this built-in.
ir::ValueId call_of(const fp_models::Model& model, const fp_models::Builtin& builtin);
fp_models::Platform departing(const fp_models::Model& model, fp_models::ChoiceId choice,
                              std::size_t alternative);

struct Point {
  std::span<const Bits> args;
  Bits ieee = 0;
  Bits result = 0;
};
// Whether the envelope of a choice holds the result, by `fp_models::admits`. Envelopes that
// speak of more than the one operation hold only `ieee`'s result here.
bool holds(const fp_models::Model& model, const fp_models::Choice& choice, const Point& point);

}  // namespace cldrift::tests
