// What the members of a group or sub-group compute together.
#include <algorithm>

#include "executor/machine.h"

namespace cldrift::executor {
namespace {

using fp_models::Joining;
using ir::Collective;

Value joined(const ir::Op& op, Value a, Value b) {
  return {fp_models::combine(op, a.bits, b.bits), all_if(a.undefined != 0 || b.undefined != 0)};
}

// Replaces each value by the join of those up to it. A tree is Sklansky's, whose last output is balanced.
void scan(const ir::Op& op, Joining joining, std::vector<Value>& values) {
  if (joining == Joining::tree) {
    for (std::size_t half = 1; half < values.size(); half *= 2)
      for (std::size_t i = half; i < values.size(); ++i)
        if ((i & half) != 0) values[i] = joined(op, values[i / half * half - 1], values[i]);
    return;
  }
  for (std::size_t i = 1; i < values.size(); ++i) values[i] = joined(op, values[i - 1], values[i]);
}

}  // namespace

void Machine::compute_collective(const Instruction& instruction, const Frames& members) {
  const ir::Op& op = model_.kernel[instruction.op];
  const auto kind = static_cast<Collective>(op.mask);
  const std::uint64_t width =
      op.scope == ir::Scope::sub_group ? limits_.sub_group_size : geometry_.items_per_group();
  const auto lane_of = [&](const Frame* frame) { return frame->item % geometry_.items_per_group() % width; };
  if (kind == Collective::shuffle || kind == Collective::first) {
    for (Frame* member : members) {
      const Value wanted =
          kind == Collective::first ? Value{lane_of(members[0])} : member->get(instruction.b);
      const auto source = std::ranges::lower_bound(members, wanted.bits, {}, lane_of);
      const bool present = !wanted.undefined && source != members.end() && lane_of(*source) == wanted.bits;
      // A lane that does not exist gives any value. Where the width is the choice, that has to show.
      const Value absent = tape_->schedule.sub_group_size != 0 && op.scope == ir::Scope::sub_group
                               ? member->get(instruction.a)
                               : Value{0, all_bytes};
      member->set(instruction.result, present ? (*source)->get(instruction.a) : absent);
    }
    return;
  }
  const bool scans = kind == Collective::scan_inclusive || kind == Collective::scan_exclusive;
  const Bits cluster =
      kind == Collective::clustered_reduce ? std::max<Bits>(members[0]->bits[instruction.b], 1) : width;
  std::vector<Value> values;
  for (std::span rest(members); !rest.empty(); rest = rest.subspan(values.size())) {
    values.clear();
    for (std::size_t i = 0; i < rest.size() && lane_of(rest[i]) / cluster == lane_of(rest[0]) / cluster; ++i)
      values.push_back(rest[i]->get(instruction.a));
    if (!scans && tape_->schedule.joining == Joining::backward) std::ranges::reverse(values);
    scan(op, tape_->schedule.joining, values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      Value result = scans ? values[i] : values.back();
      if (kind == Collective::scan_exclusive)
        result = i == 0 ? Value{fp_models::identity_of(op)} : values[i - 1];
      rest[i]->set(instruction.result, result);
    }
  }
}

}  // namespace cldrift::executor
