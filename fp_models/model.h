// A kernel with its choices marked. From here on, nothing knows of pragmas or build options.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "fp_models/arithmetic.h"
#include "fp_models/schedule.h"
#include "ir/flow.h"

namespace cldrift::fp_models {

using ir::ValueId;
enum class ChoiceId : std::uint32_t {};

// Another way to compute an operation. Its steps stand in no location, and run where that operation does.
struct Formula {
  std::vector<ValueId> steps;
  ValueId result{};
  bool guarded = false;  // it counts only where its value lies inside the envelope; elsewhere `ieee`'s does
  bool needs_narrow = false;  // it exists only on a platform whose doubles are floats
};

struct Alternative {
  std::string_view effect;  // completes "this product may be ..."
  std::optional<Formula> formula;
  Behaviour behaviour;
  std::optional<ValueId> blamed;    // if not the choice's own operation
  bool sane = true;                 // within 2 ulps, or a textbook formula
  bool loses_compensation = false;  // it destroys arithmetic that measures or uses its own rounding
  Schedule schedule;
};

// All that a choice may do. It is chosen afresh for each evaluation.
enum class Envelope : std::uint8_t {
  listed,     // exactly its alternatives
  unrounded,  // a sum: any operand may be any real number that rounds to it, or overflowed to it
  regrouped,  // any order of the chain that it belongs to, with cancelling, distributing and reciprocals
  accuracy,   // within `Model::accuracy` of the true value
  flush,      // subnormal operands and results may be zeros of either sign
  zero_sign,  // a zero result may have either sign
  nonfinite,  // any value, if an operand or the result is NaN or Inf
  crossed,    // any value, if a clamp's lower limit is above its upper one
  in_range,   // any value, if the conversion is out of range
  nan_bits,   // the bits of any NaN in place of a NaN's
  narrow,     // every double of the kernel may be a float
  half,       // rounded toward zero, or not rounded to half at all
  any,
};

struct Choice {
  Freedom freedom = Freedom::contraction;
  Envelope envelope = Envelope::any;
  std::vector<ValueId> ops;  // where a difference can start: one operation, unless a device has one way
  std::vector<Alternative> alternatives{{}};  // the first is `ieee`'s
  bool dormant = false;                       // proofs assume it away; only the probe on plain inputs uses it
  // Where two profiles are compared: the alternatives that each may take, the likeliest first.
  std::array<std::vector<std::uint8_t>, 2> sides;
  Type narrowest = Type::f64;  // of the products that an `unrounded` sum may see
};

struct Model {
  ir::Kernel kernel;
  ir::Flow flow;
  Latitude latitude;
  ir::IndexVector<ChoiceId, Choice> choices;
  ir::IndexVector<ValueId, std::vector<ChoiceId>> choices_at;
  // What `ieee` computes for the built-ins that are defined by a formula, such as `dot` and `mad`.
  ir::IndexVector<ValueId, std::optional<Formula>> definitions;
  ir::IndexVector<ValueId, Accuracy> accuracy;
  // The tests that send a spin or compare-and-swap loop round again. They are no sites.
  std::vector<ValueId> retries;
  // Operations such as `x * 1`, through which a fused sum may see a product that is not rounded.
  std::set<ValueId> relays;
  // How far apart two platforms may find the inputs that an earlier kernel wrote.
  std::map<ir::ObjectId, Real> carried_gaps;

  // The choice at this operation with that envelope, if proofs have to allow for it.
  const Choice* find(ValueId op, Envelope envelope) const;
};

inline bool is_multiply_add(const ir::Op& op) { return op.code == ir::Opcode::fma || op.name == "mad"; }

// Whether it is made of sums and products alone, which a compiler may regroup with those around it.
inline bool is_polynomial(const ir::Op& op) {
  return (op.code >= ir::Opcode::fadd && op.code <= ir::Opcode::fma) || op.name == "mad" ||
         op.name == "dot" || op.name == "cross" || op.name == "mix";
}

// The one pass that decides latitude.
Model mark(ir::Kernel kernel, const Overrides& overrides);

}  // namespace cldrift::fp_models
