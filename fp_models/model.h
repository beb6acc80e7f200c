// A kernel with its choices marked. From here on, nothing knows of pragmas or build options.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "fp_models/envelope.h"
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

struct Choice {
  Freedom freedom = Freedom::contraction;
  Envelope envelope{.open = always};
  std::vector<ValueId> ops;  // where a difference can start: one operation, unless a device has one way
  std::vector<Alternative> alternatives{{}};  // the first is `ieee`'s
  bool dormant = false;                       // proofs assume it away; only the probe on plain inputs uses it
  // Where two profiles are compared: the alternatives that each may take, the likeliest first.
  std::array<std::vector<std::uint8_t>, 2> sides;
};

// What a compiler may do to an operation, whether or not a difference can start there.
struct Leeway {
  bool narrows = false;     // its doubles may be floats
  Accuracy narrowed;        // and then this covers both types, in ulps of float
  bool truncates = false;   // its halves may be rounded toward zero, or be floats
  bool regroups = false;    // it may be a link in a chain that is computed in any order
  OperandSet relays = 0;    // it may be reduced to one of these, but for the sign
  bool is_product = false;  // it may be fused into a sum
  bool unrounded = false;   // a sum may see its value as a product that is not rounded
  bool hidden = false;      // and that product may have passed memory, bits or a built-in on the way
  bool shows_bits = false;  // it writes floats into a result that is declared to hold something else
};

struct Model {
  ir::Kernel kernel;
  ir::Flow flow;
  Latitude latitude;  // for marking, profiles and advice; the engines do not read it
  ir::IndexVector<ChoiceId, Choice> choices;
  ir::IndexVector<ValueId, std::vector<ChoiceId>> choices_at;
  // What `ieee` computes for the built-ins that are defined by a formula, such as `dot` and `mad`.
  ir::IndexVector<ValueId, std::optional<Formula>> definitions;
  ir::IndexVector<ValueId, Leeway> leeway;
  // How far from its true value each call of cldrift_math.h may be. That is no choice: all platforms err
  // alike.
  std::map<ValueId, Envelope> shared_errors;
  bool assumes_no_subnormals = true;
  // The tests that send a spin or compare-and-swap loop round again. They are no sites.
  std::vector<ValueId> retries;
  // How far apart two platforms may find the inputs that an earlier kernel wrote.
  std::map<ir::ObjectId, Real> carried_gaps;

  // All that proofs have to allow for at an operation.
  Envelope envelope(ValueId op) const;
  // The choice there whose envelope is `listed`.
  const Choice& listed_at(ValueId op) const;
};

inline bool is_multiply_add(const ir::Op& op) {
  return op.code == ir::Opcode::fma || calls(op, multiply_add);
}

// Whether it is made of sums and products alone, which a compiler may regroup with those around it.
inline bool is_polynomial(const ir::Op& op) { return ir::is_polynomial(op.code) || calls(op, polynomial); }

// The one pass that decides latitude.
Model mark(ir::Kernel kernel, const Overrides& overrides);

}  // namespace cldrift::fp_models
