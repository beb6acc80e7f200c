#include "symmetry/races.h"

#include <algorithm>

#include "ir/async_copy.h"
#include "symmetry/async_copies.h"
#include "symmetry/host_facts.h"
#include "symmetry/locks.h"
#include "symmetry/symbolic_item.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::Opcode;
using Turned = std::vector<const ir::Loop*>;

constexpr unsigned max_failures = 2;

// Accesses of one kind and one location that touch adjacent bytes.
struct Span {
  std::vector<ValueId> ops;
  std::array<SymbolicAccess, 2> sides;
  std::array<SymbolicItem*, 2> items{};
};

Formula overlap(const SymbolicAccess& a, const SymbolicAccess& b) {
  if (a.address.size() != b.address.size() || a.address.empty()) return always(true);
  std::vector<Formula> axes;
  for (std::size_t i = 0; i < a.address.size(); ++i) {
    // Offsets in whole elements meet only when equal, and an equation is easier than two bounds.
    const Sum ahead = a.address[i] - b.address[i];
    const std::int64_t unit = content_of(ahead);
    axes.push_back(std::max(a.size, b.size) <= unit ? same(quotient(ahead, unit), 0)
                                                    : all_of({below(ahead, b.size), below(-ahead, a.size)}));
  }
  return all_of(axes);
}

class Races {
 public:
  Races(const Model& model, const ir::Question& question, const ValueSet& own, std::uint64_t work)
      : model_(model),
        kernel_(model.kernel),
        stage_(model, question, own),
        prover_(stage_.symbols, question, work),
        locks_(locks_in(model)) {}

  void ill_formed_copies() {
    for (const ValueId id : kernel_.placed())
      if (kernel_[id].name == ir::async_copy && !is_well_formed_copy(model_, id, stage_.variation[1]))
        for (const ir::ObjectId object : model_.flow.targets[kernel_[id].args[0]])
          found_.push_back({{{id}, {id}, object}});
  }

  std::vector<PossibleRace> result() {
    std::vector<ConditionalProver::Proof*> proofs;
    for (Open& open : found_)
      if (open.proof) proofs.push_back(&*open.proof);
    prover_.drop_redundant(proofs);
    std::vector<PossibleRace> races;
    for (Open& open : found_) {
      if (open.proof) open.race.conditions = open.proof->conditions;
      races.push_back(std::move(open.race));
    }
    return races;
  }

  void between_groups() {
    Interval all;
    for (const ValueId id : kernel_.placed())
      if (ir::reads_memory(kernel_[id].code) || ir::writes_memory(kernel_[id].code))
        all.accesses.push_back({id});
    examine(all, ir::Space::global, false, {});
  }

  // Two accesses in one group can race only after the same barrier.
  void within_group(ir::Space space) {
    if (!stage_.symbols.sees_groups) return;
    SymbolicItem::Since since{.in_step = loops_in_step(model_, space)};
    for (const Interval& interval : intervals_of(model_, space)) {
      since.barrier = interval.after ? model_.flow.home[*interval.after] : std::nullopt;
      since.label = ++intervals_;
      examine(interval, space, true, since);
    }
    for (const ir::ObjectId object : kernel_.objects.ids())
      for (const ValueId write :
           kernel_.objects[object].space == space ? model_.flow.writers[object] : std::vector<ValueId>())
        for (const std::vector<ValueId>* others :
             {&model_.flow.readers[object], &model_.flow.writers[object]})
          for (const ValueId other : *others)
            if (meets_copy(kernel_, write, other) && !is_ordered_with_copy(model_, write, other, space))
              found_.push_back({{{write}, {other}, object}});
  }

 private:
  struct Open {
    PossibleRace race;
    std::optional<ConditionalProver::Proof> proof;
  };

  bool is_contested(ValueId access, ir::Space space) const {
    return std::ranges::any_of(model_.flow.targets[kernel_[access].args[0]],
                               [&](ir::ObjectId object) {
                                 return kernel_.objects[object].space == space &&
                                        !model_.flow.writers[object].empty();
                               }) &&
           !ir::writes_seen_by(kernel_, model_.flow, access).empty();
  }

  SymbolicAccess access_at(ValueId id, SymbolicItem& item) const {
    const ir::Op& op = kernel_[id];
    SymbolicAccess access{.path = item.path()};
    if (ir::accesses_by_pointer(op.code))
      return {{item.value(op.args[0])}, ir::size_of(kernel_.access_type(op)), access.path};
    // A sampler may move a read anywhere.
    const bool is_plain =
        op.code == Opcode::image_write ||
        (kernel_.constant(op.args[1]) == ir::Sampler{}.bits && !ir::is_float(kernel_[op.args[2]].type) &&
         !kernel_.objects[model_.flow.targets[op.args[0]].at(0)].image.is_array);
    for (const ValueId arg : is_plain ? std::span(op.args).subspan(2) : std::span<const ValueId>())
      access.address.push_back(item.value(arg));
    return access;
  }

  bool joins(Span& span, const Span& next) const {
    const ir::Op& first = kernel_[span.ops[0]];
    const ir::Op& op = kernel_[next.ops[0]];
    if (span.items != next.items || first.code != op.code || op.code == Opcode::atomic ||
        model_.flow.targets[first.args[0]] != model_.flow.targets[op.args[0]])
      return false;
    // A store over another stays apart, since the two race between work-items that both make them.
    const bool overwrites = op.code == Opcode::store ||
                            (op.code == Opcode::image_write && std::ranges::any_of(span.ops, [&](ValueId id) {
                               return kernel_[id].lane == op.lane;
                             }));
    const bool is_same = !overwrites && span.sides[0].address == next.sides[0].address &&
                         span.sides[0].size == next.sides[0].size;
    const bool follows = ir::accesses_by_pointer(op.code) &&
                         next.sides[0].address[0] - span.sides[0].address[0] == span.sides[0].size;
    if (!is_same && !follows) return false;
    span.ops.push_back(next.ops[0]);
    for (SymbolicAccess& side : span.sides) side.size += follows ? next.sides[0].size : 0;
    return true;
  }

  void examine(const Interval& interval, ir::Space space, bool same_group, const SymbolicItem::Since& since) {
    std::map<std::tuple<unsigned, Turned, ir::LocationId>, SymbolicItem> items;
    std::vector<Span> spans;
    for (const auto& [id, turned] : interval.accesses) {
      if (!is_contested(id, space)) continue;
      const ir::LocationId home = model_.flow.home[id].value();
      Span next{{id}};
      for (unsigned side = 0; side < 2; ++side) {
        next.items.at(side) =
            &items.try_emplace({side, turned, home}, stage_, Whose{side, same_group}, since, turned, home)
                 .first->second;
        next.sides.at(side) = access_at(id, *next.items.at(side));
      }
      if (std::none_of(spans.rbegin(), spans.rend(), [&](Span& span) { return joins(span, next); }))
        spans.push_back(std::move(next));
    }
    for (std::size_t i = 0; i < spans.size(); ++i)
      for (std::size_t j = 0; j < spans.size(); ++j)
        if (writes(spans[i]) && (j >= i || !writes(spans[j])))
          if (const std::optional<ir::ObjectId> object = conflict(spans[i], spans[j], space, same_group))
            judge(spans[i], spans[j], *object, same_group);
  }

  bool writes(const Span& span) const {
    const ir::Op& op = kernel_[span.ops[0]];
    return ir::writes_memory(op.code) && !(op.code == Opcode::atomic && op.combine == ir::Combine::keep);
  }

  // The order of two accesses behind one lock is a choice of the schedule, and is marked as one.
  bool is_locked(const Span& write, const Span& other, ir::Scope needed) const {
    return std::ranges::any_of(locks_, [&](const Lock& lock) {
      const auto is_guarded = [&](ValueId id) {
        return lock.guarded.contains(id) && model_.envelope(id).is_any();
      };
      return lock.scope >= needed && std::ranges::all_of(write.ops, is_guarded) &&
             std::ranges::all_of(other.ops, is_guarded);
    });
  }

  // A plain read of what atomics write is no race, but a choice of the schedule.
  std::optional<ir::ObjectId> conflict(const Span& write, const Span& other, ir::Space space,
                                       bool same_group) const {
    const ir::Op& first = kernel_[write.ops[0]];
    const ir::Op& second = kernel_[other.ops[0]];
    if (same_group && meets_copy(kernel_, write.ops[0], other.ops[0])) return std::nullopt;
    const ir::Scope needed = same_group ? ir::Scope::work_group : ir::Scope::device;
    if (is_locked(write, other, needed)) return std::nullopt;
    if (first.code == Opcode::atomic &&
        (second.code == Opcode::load ||
         (second.code == Opcode::atomic && std::min(first.scope, second.scope) >= needed)))
      return std::nullopt;
    for (const ir::ObjectId object : model_.flow.targets[first.args[0]])
      if (kernel_.objects[object].space == space &&
          std::ranges::count(model_.flow.targets[second.args[0]], object) != 0)
        return object;
    return std::nullopt;
  }

  // Two stores of the same bytes to the same place cannot be told apart, in any order.
  std::optional<Formula> stores_unlike(const Span& write, const Span& other) const {
    const auto type_of = [&](ValueId id) { return kernel_.access_type(kernel_[id]); };
    const auto lane_of = [&](ValueId id) { return kernel_[id].lane; };
    if (kernel_[write.ops[0]].code != kernel_[other.ops[0]].code ||
        kernel_[write.ops[0]].code == Opcode::atomic ||
        !std::ranges::equal(write.ops, other.ops, {}, type_of, type_of) ||
        !std::ranges::equal(write.ops, other.ops, {}, lane_of, lane_of) ||
        (ir::accesses_by_pointer(kernel_[write.ops[0]].code) &&
         (type_of(write.ops[0]) == ir::Type::ptr || write.sides[0].size != other.sides[1].size ||
          write.sides[0].size != std::ssize(write.ops) * ir::size_of(type_of(write.ops[0])))))
      return std::nullopt;
    std::vector<Formula> ways{unlike(write.sides[0].address[0], other.sides[1].address[0])};
    for (std::size_t i = 0; i < write.ops.size(); ++i)
      ways.push_back(unlike(write.items[0]->value(kernel_[write.ops[i]].args[1]),
                            other.items[1]->value(kernel_[other.ops[i]].args[1])));
    return any_of(ways);
  }

  void give_up(const Span& write, const Span& other, ir::ObjectId object) {
    if (given_up_.emplace(write.ops, other.ops).second) found_.push_back({{write.ops, other.ops, object}});
  }

  void judge(const Span& write, const Span& other, ir::ObjectId object, bool same_group) {
    if (given_up_.contains({write.ops, other.ops})) return;
    // Where some accesses of an object are beyond proof, the others mostly are too.
    unsigned& failures = failures_[{object, writes(other)}];
    if (failures >= max_failures) return give_up(write, other, object);
    const Meeting meeting{{write.sides[0], other.sides[1]},
                          writes(other),
                          !model_.flow.readers[object].empty() && is_updated(write),
                          kernel_.objects[object].space};
    ConditionalProver::Claim claim{overlap(meeting.accesses[0], meeting.accesses[1]),
                                   stage_.symbols.two_work_items(same_group),
                                   all_of({meeting.accesses[0].path, meeting.accesses[1].path})};
    if (prover_.refutes(claim, {})) return;
    if (const std::optional<Formula> unlike_values =
            meeting.both_write ? stores_unlike(write, other) : std::nullopt)
      if (prover_.refutes({all_of({claim.fault, *unlike_values}), claim.apart, claim.paths}, {})) return;
    const std::optional<Conditions> conditions = prover_.conditions_for(claim, [&] {
      return failures == 0 ? offers_for(meeting, model_, stage_.symbols) : std::vector<Conditions>();
    });
    if (conditions) return found_.push_back({{write.ops, other.ops, object}, {{claim, *conditions}}});
    ++failures;
    give_up(write, other, object);
  }

  // Whether what is stored comes of a read of the same object.
  bool is_updated(const Span& write) const {
    const std::vector<ir::ObjectId>& targets = model_.flow.targets[kernel_[write.ops[0]].args[0]];
    std::set<ValueId> seen;
    for (std::vector<ValueId> work{kernel_[write.ops[0]].args[1]}; !work.empty();) {
      const ValueId id = work.back();
      work.pop_back();
      if (!seen.insert(id).second) continue;
      if (ir::reads_memory(kernel_[id].code) && model_.flow.targets[kernel_[id].args[0]] == targets)
        return true;
      std::ranges::copy(model_.flow.sources[id], std::back_inserter(work));
    }
    return false;
  }

  const Model& model_;
  const ir::Kernel& kernel_;
  Stage stage_;
  ConditionalProver prover_;
  std::vector<Lock> locks_;
  std::vector<Open> found_;
  std::set<std::pair<std::vector<ValueId>, std::vector<ValueId>>> given_up_;
  std::map<std::pair<ir::ObjectId, bool>, unsigned> failures_;  // by whether both accesses write

  unsigned intervals_ = 0;
};

}  // namespace

std::vector<PossibleRace> possible_races(const Model& model, const ir::Question& question,
                                         const ValueSet& own, std::uint64_t work) {
  const auto given = [&](const ir::Question& facts) {
    Races races(model, facts, own, work);
    races.within_group(ir::Space::local);
    races.within_group(ir::Space::global);
    races.between_groups();
    races.ill_formed_copies();
    return races.result();
  };
  std::vector<PossibleRace> races = given(question);
  Conditions all;
  for (const PossibleRace& race : races) std::ranges::copy(race.conditions, std::back_inserter(all));
  if (all.empty()) return races;
  // The solver's effort is bounded and its way hangs on what it has met, so a promise is tried out.
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  for (const PossibleRace& left : given(question.stating(all)))
    for (PossibleRace& race : races)
      if (race.writes == left.writes && race.others == left.others) race.conditions.clear();
  return races;
}

bool is_contradictory(const Model& model, const ir::Question& question, std::uint64_t work) {
  Symbols symbols(model.kernel, question);
  return !question.launch_relations.empty() &&
         ConditionalProver(symbols, question, work).refutes({always(true), always(true), always(true)}, {});
}

encoder::RaceQuery race_query(const Model& model, const ir::Question& question,
                              const fp_models::Exposure& exposure, ir::Space space) {
  encoder::Problem problem{model, question, exposure, encoder::Purpose::race};
  for (const Variation variation : variation_of(model, Across::group, exposure.is_decision))
    problem.uniform.add(variation == Variation::uniform);
  problem.space = space;
  return encoder::Product(problem).race_query();
}

}  // namespace cldrift::symmetry
