#include "fp_models/sameness.h"

#include <algorithm>

#include "fp_models/distances.h"

namespace cldrift::fp_models {
namespace {

using ir::Opcode;

// Beyond these, two values count as the same. A long kernel has many sums to ask about, so each gets less.
constexpr std::size_t most_pairs = 2048;
constexpr std::size_t pairs_for_kernel = 1 << 24;
// A pair behind a long row of loops holds the starts of them all, and counts as several.
constexpr std::size_t starts_in_pair = 16;

class Sameness {
 public:
  Sameness(const Model& model, const Origins& origins)
      : model_(model), kernel_(model.kernel), flow_(model.flow), origins_(origins), loops_(model) {}

  // A pair is taken to be apart while it is looked into. So what was found apart may be wrong for as long as
  // a round finds more that is the same.
  bool decide(ValueId a, ValueId b) {
    for (std::size_t same = 0;; same = known_.size()) {
      if (may_be_same({a, 0}, {b, 1})) return true;
      std::erase_if(known_, [](const auto& entry) { return !entry.second; });
      if (known_.size() == same) return false;
    }
  }

 private:
  bool is_spent() const {
    return known_.size() + extra_work_ > std::min(most_pairs, pairs_for_kernel / kernel_.ops.size());
  }

  bool may_be_same(Term a, Term b) {
    if (a.side > b.side) std::swap(a, b);
    if (!in_operands_ && (is_zero(a.id) || is_zero(b.id))) return false;
    const auto bears_on_it = [&](const auto& lag) {
      return loops_.varies(a.id, *flow_.loop_headed_by(lag.first));
    };
    if ((a.id == b.id && std::ranges::none_of(trips_.lags, bears_on_it)) || is_spent()) return true;
    const auto [entry, fresh] = known_.try_emplace({a.id, b.id, in_operands_, trips_}, false);
    if (!fresh) return entry->second;
    extra_work_ += (trips_.starts[0].size() + trips_.starts[1].size()) / starts_in_pair;
    return entry->second = are_alike(a, b) || may_become(a, b) || may_become(b, a);
  }

  bool may_be_same_in(Trips trips, Term a, Term b) {
    std::swap(trips, trips_);
    const bool same = may_be_same(a, b);
    trips_ = std::move(trips);
    return same;
  }

  bool may_meet(Term a, Term b) { return may_coincide(model_, origins_, loops_, trips_, {a, b}); }

  bool is_zero(ValueId id) const {
    return kernel_[id].code == Opcode::constant && ir::is_zero(kernel_[id].type, kernel_[id].bits);
  }

  bool are_alike(Term a, Term b) {
    const ir::Op& left = kernel_[a.id];
    const ir::Op& right = kernel_[b.id];
    if (left.code != right.code || left.type != right.type || left.name != right.name ||
        left.lane != right.lane || left.mask != right.mask || left.args.size() != right.args.size())
      return false;
    if (left.code == Opcode::constant) return left.bits == right.bits;
    if (left.code == Opcode::phi) return may_come_round_alike(a, b);
    if (left.code == Opcode::select) return false;  // its arms tell
    if (left.code == Opcode::load) return may_meet(a.with(left.args[0]), b.with(right.args[0]));
    const auto same = [&](ValueId x, ValueId y) {
      return ir::is_float(kernel_[x].type) ? may_be_same(a.with(x), b.with(y))
                                           : may_meet(a.with(x), b.with(y));
    };
    const bool commutes = left.args.size() == 2 && left.code != Opcode::fsub && left.code != Opcode::fdiv &&
                          kernel_[left.args[0]].type == kernel_[left.args[1]].type;
    const bool was_in_operands = std::exchange(in_operands_, true);
    const bool alike = std::ranges::equal(left.args, right.args, same) ||
                       (commutes && same(left.args[0], right.args[1]) && same(left.args[1], right.args[0]));
    in_operands_ = was_in_operands;
    return alike;
  }

  // Two variables of one loop go back a trip together. The starts of phis tell the rest.
  bool may_come_round_alike(Term a, Term b) {
    const ir::Loop* loop = loops_.loop_of(a.id);
    if (loop == nullptr || loop != loops_.loop_of(b.id) || trips_.is_at_start(a) || trips_.is_at_start(b))
      return false;
    Trips before = trips_;
    for (unsigned side = 0; side < 2; ++side) loops_.leave_trip(before, *loop, side);
    return std::ranges::any_of(loops_.edges_to(a.id, Way::round), [&](const ir::Edge* edge) {
      return may_be_same_in(before, a.with(loops_.given(a.id, *edge)), b.with(loops_.given(b.id, *edge)));
    });
  }

  // Whether something that may take the place of `term` may be `other`.
  bool may_become(Term term, Term other) {
    const ir::Op& op = kernel_[term.id];
    if (op.code == Opcode::phi) return may_merge(term, other);
    if (op.code == Opcode::load)
      return std::ranges::any_of(ir::writes_seen_by(kernel_, flow_, term.id),
                                 [&](ValueId write) { return may_forward(write, term, other); });
    const OperandSet relayed = origins_.relayed_by(term.id);
    for (std::size_t i = 0; i < op.args.size(); ++i) {
      if (!has_operand(relayed, i)) continue;
      const bool is_sum = op.code == Opcode::fadd || op.code == Opcode::fsub;
      const std::optional<Trips> trips = is_sum ? while_zero(term.with(op.args[1 - i])) : trips_;
      if (trips && may_be_same_in(*trips, term.with(op.args[i]), other)) return true;
    }
    return false;
  }

  // A loop's first values meet its counters at their start. Later ones come from an earlier trip.
  bool may_merge(Term phi, Term other) {
    const ir::Loop* loop = loops_.loop_of(phi.id);
    if (trips_.is_at_start(phi)) return may_be_same(phi.with(trips_.starts.at(phi.side).at(phi.id)), other);
    for (const ir::Edge* edge : loops_.edges_to(phi.id, Way::in))
      if (const std::optional<Trips> first =
              loop != nullptr ? loops_.entering(trips_, *loop, *edge, phi.side) : trips_;
          first && may_be_same_in(*first, phi.with(loops_.given(phi.id, *edge)), other))
        return true;
    if (loop == nullptr || loop == loops_.loop_of(other.id)) return false;
    return std::ranges::any_of(loops_.edges_to(phi.id, Way::round), [&](const ir::Edge* edge) {
      return may_be_same_in(loops_.going_back(trips_, *loop, other), phi.with(loops_.given(phi.id, *edge)),
                            other);
    });
  }

  // The write is of the same trip as the load, or of an earlier one of a loop around it.
  bool may_forward(ValueId write, Term load, Term other) {
    if (!origins_.may_forward(write, load.id)) return false;
    ++extra_work_;
    if (is_spent()) return true;
    const ValueId from = kernel_[load.id].args[0];
    const ValueId to = kernel_[write].args[0];
    const Term stored = load.with(kernel_[write].args[1]);
    if (may_meet(load.with(from), load.with(to)) && may_be_same(stored, other)) return true;
    return std::ranges::any_of(flow_.loops, [&](const ir::Loop& loop) {
      if (!loop.contains[flow_.home[write].value()]) return false;
      const bool meets =
          may_coincide(model_, origins_, loops_, {.lags = {{loop.header, 0}}}, {{{from, 0}, {to, 1}}});
      return meets && may_be_same_in(loops_.going_back(trips_, loop, other), stored, other);
    });
  }

  // A sum that no trip leaves at zero is zero only in the first. That holds for the loops around it too, if
  // they run it for as many trips each time.
  std::optional<Trips> while_zero(Term sum) {
    std::optional<Trips> trips = trips_;
    for (std::optional<ValueId> inner; trips && loops_.loop_of(sum.id) != nullptr;) {
      const ir::Loop& loop = *loops_.loop_of(sum.id);
      const std::vector<const ir::Edge*> entries = loops_.edges_to(sum.id, Way::in);
      const auto may_stay_zero = [&](const ir::Edge* edge) {
        const ValueId next = loops_.given(sum.id, *edge);
        if (next != inner) return origins_.may_be(next, any_zero);
        return std::ranges::any_of(
            kernel_.locations[loops_.loop_of(next)->header].edges, [&](const ir::Edge& way) {
              return way.guard && loops_.varies_but_for(*way.guard, loop, loops_.loop_of(next));
            });
      };
      if (entries.size() != 1 || std::ranges::any_of(loops_.edges_to(sum.id, Way::round), may_stay_zero))
        break;
      trips = loops_.entering(std::move(*trips), loop, *entries[0], sum.side);
      inner = std::exchange(sum.id, loops_.given(sum.id, *entries[0]));
    }
    return trips;
  }

  const Model& model_;
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  const Origins& origins_;
  Loops loops_;
  std::size_t extra_work_ = 0;  // in pairs
  bool in_operands_ = false;
  Trips trips_;
  std::map<std::tuple<ValueId, ValueId, bool, Trips>, bool> known_;
};

}  // namespace

bool may_be_same(const Model& model, const Origins& origins, ValueId a, ValueId b) {
  return Sameness(model, origins).decide(a, b);
}

}  // namespace cldrift::fp_models
