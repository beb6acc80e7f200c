#include "symmetry/width_run.h"

#include <algorithm>
#include <span>

#include "executor/machine.h"
#include "fp_models/phases.h"
#include "symmetry/sub_groups.h"

namespace cldrift::symmetry {
namespace {

using ir::Bits;
using ir::Collective;
using ir::Combine;
using ir::LocationId;
using ir::ObjectId;
using ir::Opcode;

constexpr std::uint64_t max_work = 4'000'000;
constexpr std::uint64_t max_registers = 1 << 21;
constexpr std::size_t max_tests = 16;

struct Unfollowed {};

// The last value that was stored, and the terms that increments have added since.
struct Cell {
  ir::Type type = ir::Type::none;
  std::vector<Symbolic> parts;
};

struct Register {
  std::optional<Symbolic> value;  // none if it is only known as one result of its operation
  std::uint32_t instance = 0;
};

struct Frame {
  std::uint32_t item = 0;
  ir::IndexVector<ValueId, Register> registers;
  std::map<Bits, Cell> cells;
  std::optional<LocationId> at = ir::Kernel::entry;  // none once it is done
  std::size_t next = 0;
  std::optional<ValueId> waits_at;
  std::vector<std::pair<Symbolic, bool>> tests;
  unsigned arms = 0;  // how many of those belong to branches of which both arms are run
};

class WidthRun {
 public:
  WidthRun(const WidthPlan& plan, unsigned width, ValueGraph& graph)
      : plan_(plan),
        model_(plan.model),
        kernel_(model_.kernel),
        graph_(graph),
        shape_{3, plan.local_size, plan.local_size},
        width_(width),
        work_before_(graph.work),
        is_ordered_(kernel_.ops.size()) {
    if (shape_.items() * kernel_.ops.size() > max_registers) throw Unfollowed{};
    note_orders();
    frames_.resize(shape_.items());
    effects.stores.resize(frames_.size());
    for (std::uint32_t item = 0; item < frames_.size(); ++item) {
      frames_[item].item = item;
      frames_[item].registers.resize(kernel_.ops.size());
    }
    do {
      for (Frame& frame : frames_) advance(frame, std::nullopt);
    } while (release_sub_groups() || release(frames_, ir::Scope::work_group));
    if (std::ranges::any_of(frames_, [](const Frame& frame) { return frame.at.has_value(); }))
      throw Unfollowed{};
  }

  Effects effects;

 private:
  // What the order of arrival decides is unknown, but for the totals.
  void note_orders() {
    for (const fp_models::Choice& choice : model_.choices)
      for (const ValueId id :
           choice.freedom == fp_models::Freedom::schedule ? choice.ops : std::vector<ValueId>())
        is_ordered_[id] = kernel_[id].code != Opcode::collective && kernel_[id].code != Opcode::query;
    std::set<ValueId> of_totals;
    for (std::size_t i = 0; i < plan_.totals.size(); ++i) {
      const Total& total = plan_.totals[i];
      for (const Increment& increment : total.increments) {
        for (const ValueId write : increment.writes) increments_[write] = {i, &increment};
        // Another spin is followed for one trip, and may make any number.
        const LocationId home = model_.flow.home[increment.writes[0]].value();
        const auto repeats_it = [&](const Spin& spin) {
          return spin.loop != increment.retries && spin.loop->contains[home];
        };
        if (std::ranges::any_of(plan_.spins, repeats_it)) effects.untold.insert(total.object);
      }
      of_totals.insert(total.starts.begin(), total.starts.end());
      settled_.insert(total.settled_reads.begin(), total.settled_reads.end());
    }
    for (const ObjectId object : kernel_.objects.ids())
      for (const ValueId write : model_.flow.writers[object])
        if (!increments_.contains(write) && !of_totals.contains(write) && !settled_.contains(write) &&
            (is_ordered_[write] || kernel_[write].code != Opcode::store ||
             ir::size_of(kernel_.access_type(kernel_[write])) != model_.flow.granule[object]))
          effects.untold.insert(object);
  }

  void spend(std::uint64_t steps) {
    graph_.work += steps;
    if (graph_.work - work_before_ > max_work) throw Unfollowed{};
  }

  Symbolic get(Frame& frame, ValueId id) {
    if (kernel_[id].code == Opcode::constant) return graph_.constant(id);
    if (kernel_[id].code == Opcode::undefined) return graph_.unknown();
    Register& held = frame.registers[id];
    if (!held.value)
      held.value = plan_.in_doubt[id] ? graph_.unknown() : graph_.given(id, frame.item, held.instance);
    return held.value.value();
  }

  // The width bears neither on this result nor on how many came before it, so its number names the same one
  // in every run. There the bounds hold.
  static void forget(Frame& frame, ValueId id) {
    frame.registers[id] = {{}, frame.registers[id].instance + 1};
  }

  void set(Frame& frame, ValueId id, std::optional<Symbolic> value) {
    if (!value && plan_.follows_width[id]) value = graph_.unknown();
    forget(frame, id);
    frame.registers[id].value = value;
  }

  void advance(Frame& frame, std::optional<LocationId> until) {
    while (frame.at && frame.at != until && !frame.waits_at) {
      const ir::Location& location = kernel_.locations[*frame.at];
      spend(location.ops.size() + 1);
      while (frame.next < location.ops.size() && !frame.waits_at) execute(frame, location.ops[frame.next++]);
      if (!frame.waits_at) leave(frame, *frame.at);
    }
  }

  void take(Frame& frame, const ir::Edge& edge) {
    std::vector<Symbolic> values;
    values.reserve(edge.values.size());
    for (const ValueId value : edge.values) values.push_back(get(frame, value));
    const std::vector<ValueId>& phis = kernel_.locations[edge.target].phis;
    for (std::size_t i = 0; i < phis.size(); ++i)
      set(frame, phis[i], is_ordered_[phis[i]] ? graph_.unknown() : values[i]);
    frame.at = edge.target;
    frame.next = 0;
  }

  // One trip of a spin stands for its last, since all that the trips pass on is unknown.
  void leave(Frame& frame, LocationId at) {
    const std::vector<ir::Edge>& edges = kernel_.locations[at].edges;
    if (const auto spin = std::ranges::find(plan_.spins, at, &Spin::exit); spin != plan_.spins.end())
      return take(frame, edges[spin->loop->contains[edges[0].target] ? 1 : 0]);
    for (const ir::Edge& edge : edges) {
      const Symbolic guard = edge.guard ? get(frame, *edge.guard) : Symbolic{.bits = 1};
      if (!guard.is_known()) return branch(frame, at, guard);
      if (guard.bits != 0) return take(frame, edge);
    }
    frame.at.reset();
  }

  void branch(Frame& frame, LocationId fork, Symbolic test) {
    auto found = regions_.find(fork);
    if (found == regions_.end()) found = regions_.emplace(fork, region_behind(model_, fork)).first;
    const std::optional<Region>& region = found->second;
    const std::vector<ir::Edge>& edges = kernel_.locations[fork].edges;
    if (region && can_skip(*region)) return skip(frame, *region);
    if (!region || region->locations.contains(fork) || edges.size() != 2 || !graph_.is_steady(test) ||
        frame.tests.size() == max_tests)
      throw Unfollowed{};
    for (const bool outcome : {true, false}) {
      if (frame.arms > 0 || !only_ends(edges[outcome ? 1 : 0].target)) continue;
      frame.tests.emplace_back(test, outcome);
      return take(frame, edges[outcome ? 0 : 1]);
    }
    run_both_arms(frame, edges, test, region->join);
  }

  bool only_ends(LocationId at) const {
    for (std::size_t steps = 0; steps < kernel_.locations.size(); ++steps) {
      const ir::Location& location = kernel_.locations[at];
      if (location.edges.size() > 1 ||
          std::ranges::any_of(location.ops, [&](ValueId id) { return ir::has_effect(kernel_[id].code); }))
        return false;
      if (location.edges.empty()) return true;
      at = location.edges[0].target;
    }
    return false;
  }

  std::vector<ValueId> results_of(const Region& region) const {
    std::vector<ValueId> all = region.join ? kernel_.locations[*region.join].phis : std::vector<ValueId>();
    for (const LocationId at : region.locations)
      for (const std::vector<ValueId>* ids : {&kernel_.locations[at].phis, &kernel_.locations[at].ops})
        all.insert(all.end(), ids->begin(), ids->end());
    return all;
  }

  bool can_skip(const Region& region) const {
    return std::ranges::none_of(results_of(region), [&](ValueId id) {
      return plan_.follows_width[id] || kernel_[id].code == Opcode::barrier;
    });
  }

  void skip(Frame& frame, const Region& region) {
    for (const ValueId id : results_of(region)) {
      spend(1);
      forget(frame, id);
      if (ir::writes_memory(kernel_[id].code)) blur(id);
    }
    frame.at = region.join;
    frame.next = 0;
  }

  void run_both_arms(Frame& frame, const std::vector<ir::Edge>& edges, Symbolic test,
                     std::optional<LocationId> join) {
    const std::vector<ValueId> phis = join ? kernel_.locations[*join].phis : std::vector<ValueId>();
    std::array<std::vector<Symbolic>, 2> values;
    ++frame.arms;
    for (const std::size_t arm : {0, 1}) {
      frame.tests.emplace_back(test, arm == 0);
      take(frame, edges[arm]);
      advance(frame, join);
      if (frame.waits_at || frame.at != join) throw Unfollowed{};
      for (const ValueId phi : phis) values.at(arm).push_back(get(frame, phi));
      frame.tests.pop_back();
    }
    --frame.arms;
    for (std::size_t i = 0; i < phis.size(); ++i)
      set(frame, phis[i], graph_.chosen(kernel_[phis[i]].type, test, values[0][i], values[1][i]));
  }

  void execute(Frame& frame, ValueId id) {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::barrier || (op.code == Opcode::collective && plan_.follows_width[id])) {
      frame.waits_at = id;
      return;
    }
    if (increments_.contains(id))
      increment(frame, id);
    else if (ir::writes_memory(op.code) && !settled_.contains(id))
      store(frame, id);
    if (op.type != ir::Type::none) set(frame, id, result_of(frame, id));
  }

  std::optional<Symbolic> result_of(Frame& frame, ValueId id) {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::query) return query(frame, id);
    if (ir::is_float(op.type) && !plan_.follows_width[id]) return std::nullopt;
    if (op.code == Opcode::load || settled_.contains(id)) return load(frame, id);
    if (!ir::is_pure(op.code)) return std::nullopt;
    std::vector<Symbolic> args;
    args.reserve(op.args.size());
    for (const ValueId arg : op.args) args.push_back(get(frame, arg));
    if (op.code == Opcode::select)
      return model_.envelope(id).moves_only_zeros() ? graph_.chosen(op.type, args[0], args[1], args[2])
                                                    : graph_.unknown();
    if (ir::is_float(op.type)) return arithmetic(id, std::move(args));
    if ((!ir::is_integer_arithmetic(op.code) && op.code != Opcode::offset) || !model_.choices_at[id].empty())
      return std::nullopt;
    return graph_.integer(id, std::move(args));
  }

  Symbolic arithmetic(ValueId id, std::vector<Symbolic> args) {
    const ir::Op& op = kernel_[id];
    const fp_models::Envelope envelope = model_.envelope(id);
    if (op.code == Opcode::fadd && rounds_plainly(model_, id))
      return graph_.sum(op.type, args, {1, envelope.listed || envelope.unrounded != 0 ? 1U : 0U});
    if ((op.code == Opcode::fmin || op.code == Opcode::fmax) && envelope.open == fp_models::never &&
        !model_.leeway[id].narrows)
      return graph_.extreme(op.type, op.code == Opcode::fmax ? Combine::max : Combine::min, args);
    return graph_.applied(id, std::move(args));
  }

  std::optional<Symbolic> if_fixed(ValueId id) const {
    const ir::Range range = plan_.bounds[id].range;
    if (!bounds::is_point(range) || ir::is_float(kernel_[id].type)) return std::nullopt;
    return Symbolic{.bits = ir::Scalar{kernel_[id].type, range.low < 0}.bits(range.low)};
  }

  std::optional<Symbolic> query(Frame& frame, ValueId id) {
    using ir::Query;
    const ir::Op& op = kernel_[id];
    const auto what = static_cast<Query>(op.mask);
    const auto known = [&](Bits bits) { return Symbolic{.bits = bits & ir::mask_of(op.type)}; };
    switch (what) {
      case Query::sub_group_size:
        return known(std::min<Bits>(width_, frames_.size() - frame.item / width_ * width_));
      case Query::max_sub_group_size: return known(width_);
      case Query::num_sub_groups: return known((frames_.size() + width_ - 1) / width_);
      case Query::sub_group_id: return known(frame.item / width_);
      case Query::sub_group_local_id: return known(frame.item % width_);
      case Query::work_dim: return graph_.of_launch(what, 0);
      default: break;
    }
    const Symbolic dimension = get(frame, op.args[0]);
    if (!dimension.is_known() || dimension.bits > 2 || op.type != ir::Type::i64) return std::nullopt;
    const Bits place = executor::ask(shape_, frame.item, Query::local_id, dimension.bits);
    if (what == Query::local_id) return known(place);
    if (what == Query::local_size) return known(shape_.local.at(dimension.bits));
    if (what == Query::global_id) return Symbolic{graph_.of_launch(what, dimension.bits).node, place};
    return if_fixed(id).value_or(graph_.of_launch(what, dimension.bits));
  }

  std::optional<ObjectId> object_of(ValueId access) const {
    const std::vector<ObjectId>& targets = model_.flow.targets[kernel_[access].args[0]];
    return targets.size() == 1 ? std::optional(targets[0]) : std::nullopt;
  }

  std::map<Bits, Cell>& cells_of(Frame& frame, ObjectId object) {
    return kernel_.objects[object].space == ir::Space::private_memory ? frame.cells : shared_;
  }

  void blur(ValueId write) {
    for (const ObjectId object : model_.flow.targets[kernel_[write].args[0]]) effects.untold.insert(object);
  }

  std::optional<Symbolic> load(Frame& frame, ValueId id) {
    const ir::Op& op = kernel_[id];
    const Symbolic address = get(frame, op.args[0]);
    const std::optional<ObjectId> object = object_of(id);
    const std::vector<ValueId>& writes = plan_.exposure.earlier_writes[id];
    if (!object) return std::nullopt;
    const ir::Object& declared = kernel_.objects[*object];
    if (writes.empty() && model_.choices_at[id].empty() && (declared.is_input() || declared.initial))
      return if_fixed(id).value_or(graph_.input(id, address));
    const bool is_settled = settled_.contains(id) || std::ranges::none_of(writes, [&](ValueId write) {
                              return is_ordered_[write] || fp_models::may_be_handed_over(model_, write);
                            });
    if (!plan_.follows_width[id] || !address.is_known() || effects.untold.contains(*object) || !is_settled)
      return std::nullopt;
    const std::map<Bits, Cell>& cells = cells_of(frame, *object);
    const auto cell = cells.find(address.bits);
    if (cell == cells.end() || cell->second.type != op.type) return std::nullopt;
    const std::vector<Symbolic>& parts = cell->second.parts;
    return parts.size() == 1 ? parts[0] : graph_.sum(op.type, parts, {2, roundings_of_term});
  }

  void store(Frame& frame, ValueId id) {
    const ir::Op& op = kernel_[id];
    const std::optional<ObjectId> object = object_of(id);
    if (!object || !ir::accesses_by_pointer(op.code)) return blur(id);
    const Symbolic address = get(frame, op.args[0]);
    const ir::Type type = kernel_.access_type(op);
    if (kernel_.objects[*object].space == ir::Space::global && graph_.is_steady(address))
      effects.stores[frame.item].push_back(
          {{*object, address, frame.tests}, phase_, type, get(frame, op.args[1])});
    else if (address.is_known() && frame.arms == 0)
      cells_of(frame, *object)[address.bits] = {type, {get(frame, op.args[1])}};
    else
      blur(id);
  }

  void increment(Frame& frame, ValueId id) {
    const auto [total, own] = increments_.at(id);
    if (id != own->writes[0]) return;
    const ObjectId object = plan_.totals[total].object;
    const Symbolic address = get(frame, kernel_[id].args[0]);
    const Symbolic term = own->factors.size() == 1 ? get(frame, own->factors[0]) : graph_.unknown();
    const auto cell = address.is_known() ? shared_.find(address.bits) : shared_.end();
    if (kernel_.objects[object].space == ir::Space::global && graph_.is_steady(address))
      effects.terms[{total, {object, address, frame.tests}, own->subtracts}].push_back(term);
    else if (cell != shared_.end() && cell->second.type == own->type && frame.arms == 0 && !own->subtracts)
      cell->second.parts.push_back(term);
    else
      blur(id);
  }

  bool release_sub_groups() {
    bool any = false;
    for (std::size_t first = 0; first < frames_.size(); first += width_)
      any |= release(std::span(frames_).subspan(first, std::min<std::size_t>(width_, frames_.size() - first)),
                     ir::Scope::sub_group);
    return any;
  }

  // If all have passed the same tests, then all are really there or none is.
  bool release(std::span<Frame> members, ir::Scope scope) {
    const std::optional<ValueId> id = members[0].waits_at;
    if (!id || kernel_[*id].scope != scope || std::ranges::any_of(members, [&](const Frame& frame) {
          return frame.waits_at != id || frame.tests != members[0].tests;
        }))
      return false;
    if (kernel_[*id].code == Opcode::collective) compute_together(*id, members);
    if (separates(kernel_[*id], ir::Space::global)) ++phase_;
    for (Frame& frame : members) frame.waits_at.reset();
    return true;
  }

  // The members whose values make up the result of one: the first, and how many. Nothing if some do not
  // exist.
  std::optional<std::pair<Bits, Bits>> sources_of(const ir::Op& op, std::span<Frame> members, Bits lane) {
    const Symbolic extra = get(members[lane], op.args[1]);
    if (!extra.is_known()) return std::nullopt;
    std::pair<Bits, Bits> run{0, members.size()};
    switch (static_cast<Collective>(op.mask)) {
      case Collective::reduce: break;
      case Collective::scan_inclusive: run.second = lane + 1; break;
      case Collective::scan_exclusive: run.second = lane; break;
      case Collective::shuffle: run = {extra.bits, 1}; break;
      case Collective::first: run.second = 1; break;
      case Collective::clustered_reduce:
        if (!std::has_single_bit(extra.bits)) return std::nullopt;
        run = {lane / extra.bits * extra.bits, extra.bits};
    }
    return run.first + run.second <= members.size() ? std::optional(run) : std::nullopt;
  }

  Symbolic joined(ValueId id, const std::vector<Symbolic>& values) {
    const ir::Op& op = kernel_[id];
    if (op.combine == Combine::keep) return values.at(0);
    if (!ir::is_float(op.type)) {
      Bits all = fp_models::identity_of(op);
      for (const Symbolic value : values) all = fp_models::combine(op, all, value.bits);
      return std::ranges::all_of(values, &Symbolic::is_known) ? Symbolic{.bits = all} : graph_.unknown();
    }
    if (op.combine == Combine::min || op.combine == Combine::max)
      return graph_.extreme(op.type, op.combine, values);
    // A float product that was widened may be fused with the error of a float.
    const bool is_fused = model_.leeway[op.args[0]].unrounded;
    if (op.combine != Combine::add || model_.leeway[id].narrows ||
        (is_fused && op.type == ir::Type::f64 && widens_product()))
      return graph_.unknown();
    return graph_.sum(op.type, values, {1, is_fused ? 1U : 0U});
  }

  bool widens_product() const {
    return std::ranges::any_of(kernel_.placed(), [&](ValueId id) {
      return kernel_[id].code == Opcode::fconvert && kernel_[id].type == ir::Type::f64 &&
             model_.leeway[id].unrounded;
    });
  }

  void compute_together(ValueId id, std::span<Frame> members) {
    const ir::Op& op = kernel_[id];
    if (!op.uniform && !plan_.has_all_lanes[id]) throw Unfollowed{};
    std::vector<Symbolic> values;
    for (Frame& frame : members) values.push_back(get(frame, op.args[0]));
    std::map<std::pair<Bits, Bits>, Symbolic> results;
    for (Bits lane = 0; lane < members.size(); ++lane) {
      const std::optional<std::pair<Bits, Bits>> run = sources_of(op, members, lane);
      if (run && !results.contains(*run)) {
        const std::span part = std::span(values).subspan(run->first, run->second);
        results[*run] = joined(id, {part.begin(), part.end()});
        spend(part.size());
      }
      set(members[lane], id, run ? results.at(*run) : graph_.unknown());
    }
  }

  const WidthPlan& plan_;
  const fp_models::Model& model_;
  const ir::Kernel& kernel_;
  ValueGraph& graph_;
  ir::Geometry shape_;
  Bits width_;
  std::uint64_t work_before_;
  ir::IndexVector<ValueId, bool> is_ordered_;
  std::map<ValueId, std::pair<std::size_t, const Increment*>> increments_;
  std::set<ValueId> settled_;
  std::map<LocationId, std::optional<Region>> regions_;
  std::vector<Frame> frames_;
  std::map<Bits, Cell> shared_;
  std::uint32_t phase_ = 0;
};

}  // namespace

std::optional<Effects> run_at_width(const WidthPlan& plan, unsigned width, ValueGraph& graph) {
  try {
    return WidthRun(plan, width, graph).effects;
  } catch (const Unfollowed&) {
    return std::nullopt;
  }
}

}  // namespace cldrift::symmetry
