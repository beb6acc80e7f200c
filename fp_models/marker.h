// What the parts of `mark` share. Each freedom's rules are in a file of their own.
#pragma once

#include <set>

#include "fp_models/origins.h"

namespace cldrift::fp_models {

using ir::Opcode;

class Marker {
 public:
  explicit Marker(Model& target);

  Model& model;
  const Latitude& latitude;
  const std::vector<ValueId> ops;  // those of the source; the ones that marking adds carry no choices
  const Origins origins;

  // A copy, since adding operations moves them.
  ir::Op op(ValueId id) const { return model.kernel[id]; }
  Opcode code(ValueId id) const { return model.kernel[id].code; }
  Type type(ValueId id) const { return model.kernel[id].type; }
  bool involves(ValueId id, Type wanted) const;

  Choice& add(ValueId id, Freedom freedom, const Envelope& envelope,
              std::vector<Alternative> alternatives = {});
  ValueId constant(Type of, Real value);
  // Adds an operation that runs just before `anchor`, one that runs before all others, and a phi with a value
  // for each edge that enters `at`.
  ValueId place_before(ValueId anchor, ir::Op added);
  ValueId place_first(ValueId owner, ir::Op added);
  ValueId add_phi(ir::LocationId at, Type of);
  void feed_phi(ValueId phi, ValueId model_phi, const std::function<ValueId(ValueId incoming)>& value_for);
};

// Writes the steps of one formula.
class Writer {
 public:
  Writer(Marker& marker, ValueId owner) : marker_(marker), span_(marker.op(owner).span) {}

  ValueId step(ir::Op op);
  ValueId apply(Opcode code, std::vector<ValueId> args);
  ValueId call(std::string name, std::vector<ValueId> args);
  ValueId convert(ValueId value, Type to);
  ValueId whole(ValueId value, ir::Rounding rounding);
  ValueId add(ValueId a, ValueId b) { return apply(Opcode::fadd, {a, b}); }
  ValueId sub(ValueId a, ValueId b) { return apply(Opcode::fsub, {a, b}); }
  ValueId mul(ValueId a, ValueId b) { return apply(Opcode::fmul, {a, b}); }
  ValueId div(ValueId a, ValueId b) { return apply(Opcode::fdiv, {a, b}); }
  ValueId fma(ValueId a, ValueId b, ValueId c) { return apply(Opcode::fma, {a, b, c}); }
  ValueId neg(ValueId a) { return apply(Opcode::fneg, {a}); }
  // `left < right ? then : otherwise`
  ValueId if_less(std::pair<ValueId, ValueId> test, ValueId then, ValueId otherwise);
  // Hands over the steps so far, and starts afresh.
  Formula finish(ValueId result) { return {std::exchange(steps_, {}), result}; }
  Formula finish_guarded(ValueId result) { return {std::exchange(steps_, {}), result, true}; }

 private:
  Marker& marker_;
  ir::SpanId span_;
  std::vector<ValueId> steps_;
};

void mark_contraction(Marker& marker);
void mark_reassociation(Marker& marker);
void mark_compensation(Marker& marker);
void mark_builtins(Marker& marker);
void mark_precision(Marker& marker);
void mark_special_values(Marker& marker);
void mark_visible_bits(Marker& marker);
void mark_schedule(Marker& marker);
// Halving, and the like, cannot overflow. If no subnormal arises it is exact, so neither fusing it nor doing
// it in a wider type changes anything.
bool only_scales_down(const Marker& marker, ValueId id);
// Fills in the part of an operation's leeway that concerns doubles and halves.
void note_precision(Marker& marker, ValueId id);

}  // namespace cldrift::fp_models
