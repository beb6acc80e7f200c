#include "fp_models/sameness.h"

#include <algorithm>
#include <bit>

namespace cldrift::fp_models {
namespace {

using ir::Opcode;
using Sum = ir::Polynomial<ValueId>;

// Beyond these, two values count as the same, and a number as an unknown of its own.
constexpr std::size_t max_pairs = 512;
constexpr unsigned max_depth = 24;
constexpr std::size_t max_terms = 64;

class Sameness {
 public:
  Sameness(const Model& model, const Origins& origins)
      : kernel_(model.kernel), flow_(model.flow), origins_(origins) {}

  bool may_be_same(ValueId a, ValueId b) {
    if (!in_operands_ && (is_zero(a) || is_zero(b))) return false;
    if (a == b || known_.size() > max_pairs) return true;
    const auto [entry, fresh] = known_.try_emplace({a, b, in_operands_}, false);
    if (!fresh) return entry->second;
    return entry->second = are_alike(a, b) || may_become(a, b) || may_become(b, a);
  }

 private:
  bool is_zero(ValueId id) const {
    return kernel_[id].code == Opcode::constant && ir::is_zero(kernel_[id].type, kernel_[id].bits);
  }

  bool are_alike(ValueId a, ValueId b) {
    const ir::Op& left = kernel_[a];
    const ir::Op& right = kernel_[b];
    if (left.code != right.code || left.type != right.type || left.name != right.name ||
        left.lane != right.lane || left.mask != right.mask || left.args.size() != right.args.size())
      return false;
    if (left.code == Opcode::constant) return left.bits == right.bits;
    if (left.code == Opcode::phi) return may_come_round_alike(a, b);
    if (left.code == Opcode::select) return false;  // its arms tell
    if (left.code == Opcode::load) return may_coincide(left.args[0], right.args[0]);
    const auto same = [&](ValueId x, ValueId y) {
      return ir::is_float(kernel_[x].type) ? may_be_same(x, y) : may_coincide(x, y);
    };
    const bool commutes = left.args.size() == 2 && left.code != Opcode::fsub && left.code != Opcode::fdiv &&
                          kernel_[left.args[0]].type == kernel_[left.args[1]].type;
    const bool was_in_operands = std::exchange(in_operands_, true);
    const bool alike = std::ranges::equal(left.args, right.args, same) ||
                       (commutes && same(left.args[0], right.args[1]) && same(left.args[1], right.args[0]));
    in_operands_ = was_in_operands;
    return alike;
  }

  // Two variables of one loop may be given one value in it. The starts of phis tell the rest.
  bool may_come_round_alike(ValueId a, ValueId b) {
    const ir::LocationId at = flow_.home[a].value();
    const ir::Loop* loop = flow_.loop_headed_by(at);
    if (loop == nullptr || flow_.home[b] != at) return false;
    const std::vector<ValueId>& phis = kernel_.locations[at].phis;
    for (const ir::LocationId from : flow_.predecessors[at])
      for (const ir::Edge& edge : kernel_.locations[from].edges)
        if (edge.target == at && loop->contains[from] &&
            may_be_same(edge.values[std::ranges::find(phis, a) - phis.begin()],
                        edge.values[std::ranges::find(phis, b) - phis.begin()]))
          return true;
    return false;
  }

  // Whether something that may take the place of `id` may be `other`.
  bool may_become(ValueId id, ValueId other) {
    const ir::Op& op = kernel_[id];
    if (op.code == Opcode::phi) return may_merge(id, other);
    if (op.code == Opcode::load)
      return std::ranges::any_of(ir::writes_seen_by(kernel_, flow_, id), [&](ValueId write) {
        return ir::has_path(kernel_, flow_, {write, id, ir::may_be_shared(kernel_, flow_, id)}) &&
               may_coincide(op.args[0], kernel_[write].args[0]) && may_be_same(kernel_[write].args[1], other);
      });
    const OperandSet relayed = origins_.relayed_by(id);
    for (std::size_t i = 0; i < op.args.size(); ++i)
      if (has_operand(relayed, i) && may_be_same(op.args[i], other)) return true;
    return false;
  }

  // A loop's first values meet its counters at their start. Later ones meet only what stays the same in it.
  bool may_merge(ValueId phi, ValueId other) {
    const ir::LocationId at = flow_.home[phi].value();
    const ir::Loop* loop = flow_.loop_headed_by(at);
    const std::vector<ValueId>& phis = kernel_.locations[at].phis;
    for (const ir::LocationId from : flow_.predecessors[at]) {
      const bool comes_round = loop != nullptr && loop->contains[from];
      if (comes_round && varies(other, *loop, max_depth)) continue;
      for (const ir::Edge& edge : kernel_.locations[from].edges) {
        if (edge.target != at) continue;
        std::map<ValueId, ValueId> outer = starts_;
        for (std::size_t i = 0; i < phis.size() && loop != nullptr && !comes_round; ++i)
          starts_[phis[i]] = edge.values[i];
        const bool same = may_be_same(edge.values[std::ranges::find(phis, phi) - phis.begin()], other);
        starts_ = std::move(outer);
        if (same) return true;
      }
    }
    return false;
  }

  bool varies(ValueId id, const ir::Loop& loop, unsigned depth) {
    if (!flow_.home[id] || !loop.contains[*flow_.home[id]] || depth == 0) return false;
    if (const auto found = varies_.find({id, loop.header}); found != varies_.end()) return found->second;
    return varies_[{id, loop.header}] = (kernel_[id].code == Opcode::phi && flow_.home[id] == loop.header) ||
                                        std::ranges::any_of(flow_.sources[id], [&](ValueId of) {
                                          return varies(of, loop, depth - 1);
                                        });
  }

  // Two integers or addresses are apart if they differ by a constant, by a size, or by what hangs on inputs.
  bool may_coincide(ValueId a, ValueId b) {
    const std::vector<ir::ObjectId>& objects = flow_.targets[a];
    if (kernel_[a].type == Type::ptr &&
        std::ranges::find_first_of(objects, flow_.targets[b]) == objects.end())
      return false;
    try {
      sums_.clear();
      const Sum distance = sum_of(a, max_depth) - sum_of(b, max_depth);
      const auto wraps = [](const auto& term) { return static_cast<std::uint32_t>(term.second) == 0; };
      if (std::ranges::all_of(distance.terms(), wraps)) return true;
      // As with `2 * i` and `2 * j + 1`, no multiple of the unknowns may reach the lowest bit of the
      // constant.
      const int lowest = std::countr_zero(static_cast<std::uint32_t>(distance.coefficient({})));
      const auto is_above = [&](const auto& term) {
        return term.first.empty() || std::countr_zero(static_cast<std::uint32_t>(term.second)) > lowest;
      };
      if (lowest < 32 && std::ranges::all_of(distance.terms(), is_above)) return false;
      return !std::ranges::all_of(distance.unknowns(), [&](ValueId id) {
        const ir::Op& op = kernel_[id];
        if (op.code == Opcode::query && ir::is_size(static_cast<ir::Query>(op.mask)))
          return distance.terms().size() == 1;
        return is_input(id) && !origins_.may_be(id, any_literal);
      });
    } catch (const ir::CoefficientOverflow&) {
      return true;
    }
  }

  bool is_input(ValueId id) const {
    return kernel_[id].code == Opcode::query ||
           (kernel_[id].code == Opcode::load && ir::writes_seen_by(kernel_, flow_, id).empty());
  }

  Sum sum_of(ValueId id, unsigned depth) {
    if (const auto found = sums_.find(id); found != sums_.end()) return found->second;
    const Sum sum = depth > 0 ? expanded(id, depth - 1) : Sum::of(id);
    return sums_[id] = sum.terms().size() <= max_terms ? sum : Sum::of(id);
  }

  Sum expanded(ValueId id, unsigned depth) {
    const ir::Op& op = kernel_[id];
    const auto arg = [&](std::size_t position) { return sum_of(op.args[position], depth); };
    if (starts_.contains(id)) return sum_of(starts_.at(id), depth);
    if (op.code == Opcode::constant) return ir::signed_value(op.type, op.bits);
    if (ir::size_of(op.type) >= 4) {
      if (op.code == Opcode::add || op.code == Opcode::offset) return arg(0) + arg(1);
      if (op.code == Opcode::sub) return arg(0) - arg(1);
      if (op.code == Opcode::mul) return arg(0) * arg(1);
      if (op.code == Opcode::shl && kernel_.constant(op.args[1]).value_or(32) < 32)
        return arg(0) * (std::int64_t{1} << kernel_[op.args[1]].bits);
      if (ir::resizes(op.code)) return arg(0);
    }
    if (!ir::is_integer_arithmetic(op.code) && !is_input(id)) return Sum::of(id);
    // Equal operations on equal operands are one unknown.
    std::vector<Sum> args;
    args.reserve(op.args.size());
    for (std::size_t i = 0; i < op.args.size(); ++i) args.push_back(arg(i));
    return Sum::of(unknowns_.try_emplace({op.code, op.type, op.mask, std::move(args)}, id).first->second);
  }

  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  const Origins& origins_;
  bool in_operands_ = false;
  std::map<std::tuple<ValueId, ValueId, bool>, bool> known_;
  std::map<ValueId, ValueId> starts_;  // of the phis of the loops that are taken in their first iteration
  std::map<std::pair<ValueId, ir::LocationId>, bool> varies_;
  std::map<ValueId, Sum> sums_;
  std::map<std::tuple<Opcode, Type, std::uint8_t, std::vector<Sum>>, ValueId> unknowns_;
};

}  // namespace

bool may_be_same(const Model& model, const Origins& origins, ValueId a, ValueId b) {
  return Sameness(model, origins).may_be_same(a, b);
}

}  // namespace cldrift::fp_models
