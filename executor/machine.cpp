// The schedule: groups, barriers and collectives.
#include "executor/machine.h"

#include <algorithm>

namespace cldrift::executor {

using ir::Opcode;

ir::Extent global_id_of(const ir::Geometry& geometry, Item item) {
  std::uint64_t group = item / geometry.items_per_group();
  std::uint64_t local = item % geometry.items_per_group();
  ir::Extent id{};
  for (unsigned d = 0; d < 3; ++d) {
    const std::uint64_t groups = geometry.global[d] / geometry.local[d];
    id[d] = group % groups * geometry.local[d] + local % geometry.local[d];
    group /= groups;
    local /= geometry.local[d];
  }
  return id;
}

Item item_at(const ir::Geometry& geometry, const ir::Extent& global_id) {
  std::uint64_t group = 0;
  std::uint64_t local = 0;
  for (unsigned d = 3; d-- > 0;) {
    group = group * (geometry.global[d] / geometry.local[d]) + global_id[d] / geometry.local[d];
    local = local * geometry.local[d] + global_id[d] % geometry.local[d];
  }
  return static_cast<Item>(group * geometry.items_per_group() + local);
}

Machine::Machine(const fp_models::Model& model)
    : model_(model),
      in_groups_(model.kernel.contains(Opcode::barrier) || model.kernel.contains(Opcode::collective)),
      memory_(model) {}

const Outcome& Machine::run(const Tape& tape, const Inputs& inputs, const Limits& limits) {
  tape_ = &tape;
  geometry_ = inputs.geometry();
  limits_ = limits;
  outcome_.ending = Ending::cleanly;
  outcome_.steps = 0;
  outcome_.events.clear();
  outcome_.reached.resize(0);
  outcome_.reached.resize(model_.kernel.locations.size());
  snapshot_.reset();
  memory_.begin_run(inputs, limits.sub_group_size);
  const auto size = static_cast<Item>(geometry_.items_per_group());
  frames_.resize(std::max<std::size_t>(frames_.size(), in_groups_ ? size : 1));
  for (Frame& frame : std::span(frames_).first(in_groups_ ? size : 1)) {
    frame.bits.resize(tape.registers);
    frame.undefined.resize(tape.registers);
    for (const Tape::Preset& preset : tape.presets)
      frame.set(preset.target, {preset.bits, all_if(preset.undefined)});
  }
  if (limits.only && !in_groups_) {
    run_group(*limits.only, 1);
  } else if (limits.only) {
    run_group(*limits.only - *limits.only % size, size);
  } else {
    for (std::uint64_t first = 0; first < geometry_.items() && !stopped(); first += size)
      run_group(static_cast<Item>(first), size);
  }
  return outcome_;
}

void Machine::stop(Ending ending, ValueId op, Item item) {
  outcome_.ending = ending;
  outcome_.ended_at = op;
  outcome_.ended_in = item;
}

void Machine::start(Frame& frame, Item item) {
  frame.item = item;
  frame.next = 0;
  frame.state = Frame::State::ready;
}

void Machine::run_group(Item first, Item count) {
  memory_.begin_group(first);
  if (!in_groups_) {
    for (Item i = 0; i < count && !stopped(); ++i) {
      start(frames_[0], first + i);
      memory_.switch_to(first + i, 0);
      memory_.renew_private_variables();
      advance(frames_[0]);
    }
    return;
  }
  const std::span<Frame> group = std::span(frames_).first(count);
  for (Item i = 0; i < count; ++i) start(group[i], first + i);
  while (!stopped()) {
    Frames waiting;
    for (Item i = 0; i < count && !stopped(); ++i) {
      memory_.switch_to(first + i, i);
      if (group[i].state == Frame::State::ready) advance(group[i]);
      if (group[i].state == Frame::State::waiting) waiting.push_back(&group[i]);
    }
    if (waiting.empty() || stopped()) return;
    if (release_sub_groups(group)) continue;
    const bool together = std::ranges::all_of(group, [&](const Frame& frame) {
      return frame.state == Frame::State::waiting && frame.next == waiting[0]->next;
    });
    if (together)
      release(waiting);
    else
      stop(Ending::barrier_divergence, tape_->code[waiting[0]->next].op, waiting[0]->item);
  }
}

// Lanes that have parted go on from the earliest instruction, which lets them meet again.
bool Machine::release_sub_groups(std::span<Frame> group) {
  bool released = false;
  for (std::size_t first = 0; first < group.size(); first += limits_.sub_group_size) {
    const std::span<Frame> lanes =
        group.subspan(first, std::min<std::size_t>(limits_.sub_group_size, group.size() - first));
    Frames members;
    for (Frame& lane : lanes) {
      if (lane.state != Frame::State::waiting ||
          model_.kernel[tape_->code[lane.next].op].scope != ir::Scope::sub_group)
        continue;
      if (!members.empty() && lane.next < members[0]->next) members.clear();
      if (members.empty() || lane.next == members[0]->next) members.push_back(&lane);
    }
    if (members.empty()) continue;
    const ValueId op = tape_->code[members[0]->next].op;
    if (model_.kernel[op].uniform && members.size() < lanes.size())
      stop(Ending::barrier_divergence, op, members[0]->item);
    release(members);
    released = true;
  }
  return released;
}

void Machine::release(const Frames& members) {
  const Instruction& instruction = tape_->code[members[0]->next];
  const ir::Op& op = model_.kernel[instruction.op];
  if (op.code == Opcode::barrier)
    memory_.synchronise(op, members[0]->item);
  else
    compute_collective(instruction, members);
  for (Frame* member : members) {
    member->state = Frame::State::ready;
    ++member->next;
  }
}

// Values are joined in the order of the work-items, which is one of the permitted orders.
void Machine::compute_collective(const Instruction& instruction, const Frames& members) {
  using ir::Collective;
  const ir::Op& op = model_.kernel[instruction.op];
  const auto kind = static_cast<Collective>(op.mask);
  const std::uint64_t width =
      op.scope == ir::Scope::sub_group ? limits_.sub_group_size : geometry_.items_per_group();
  const auto lane_of = [&](const Frame* frame) { return frame->item % geometry_.items_per_group() % width; };
  const Bits cluster =
      kind == Collective::clustered_reduce ? std::max<Bits>(members[0]->bits[instruction.b], 1) : width;
  for (auto begin = members.begin(); begin != members.end();) {
    const auto end = std::find_if(begin, members.end(), [&](const Frame* frame) {
      return lane_of(frame) / cluster != lane_of(*begin) / cluster;
    });
    Value total{fp_models::identity_of(op)};
    for (auto at = begin; at != end; ++at) {
      const Value own = (*at)->get(instruction.a);
      const Value before = total;
      total = {at == begin ? own.bits : fp_models::combine(op, total.bits, own.bits),
               all_if(total.undefined != 0 || own.undefined != 0)};
      (*at)->set(instruction.result, kind == Collective::scan_exclusive ? before : total);
    }
    for (auto at = begin;
         at != end && kind != Collective::scan_inclusive && kind != Collective::scan_exclusive; ++at) {
      Value result = total;
      if (kind == Collective::shuffle || kind == Collective::first) {
        const Value wanted = kind == Collective::first ? Value{lane_of(*begin)} : (*at)->get(instruction.b);
        const auto source = std::ranges::lower_bound(members, wanted.bits, {}, lane_of);
        const bool present = !wanted.undefined && source != members.end() && lane_of(*source) == wanted.bits;
        result = present ? (*source)->get(instruction.a) : Value{0, all_bytes};
      }
      (*at)->set(instruction.result, result);
    }
    begin = end;
  }
}

}  // namespace cldrift::executor
