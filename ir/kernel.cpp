#include "ir/kernel.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

namespace cldrift::ir {

std::string_view Span::text() const {
  return file ? std::string_view(file->text).substr(begin, end - begin) : std::string_view();
}

const Field* Layout::field_at(std::uint64_t offset) const {
  const std::uint64_t within = offset % size;
  const auto after = std::ranges::upper_bound(fields, within, {}, &Field::offset);
  if (after == fields.begin()) return nullptr;
  const Field& field = *std::prev(after);
  return within < field.offset + size_of(field.scalar.type) ? &field : nullptr;
}

std::string Object::element_name(std::uint64_t offset) const {
  const Field* field = layout.field_at(offset);
  const std::string suffix = field != nullptr ? field->suffix : "";
  return size == layout.size ? name + suffix : fmt::format("{}[{}]{}", name, offset / layout.size, suffix);
}

std::optional<Bits> Kernel::constant(ValueId id) const {
  return ops[id].code == Opcode::constant ? std::optional(ops[id].bits) : std::nullopt;
}

Type Kernel::access_type(const Op& op) const {
  return op.code == Opcode::store || op.code == Opcode::image_write ? ops[op.args[1]].type : op.type;
}

std::vector<ValueId> Kernel::placed() const {
  std::vector<ValueId> all;
  for (const Location& location : locations) {
    all.insert(all.end(), location.phis.begin(), location.phis.end());
    all.insert(all.end(), location.ops.begin(), location.ops.end());
  }
  return all;
}

bool Kernel::contains(Opcode code) const {
  return std::ranges::any_of(ops, [&](const Op& op) { return op.code == code; });
}

bool Kernel::asks_about(unsigned dimension) const {
  if (required_local_size && (*required_local_size)[dimension] > 1) return true;
  return std::ranges::any_of(ops, [&](const Op& op) {
    if (op.code == Opcode::query && !op.args.empty() && !op.internal)
      return asks_linear_id || constant(op.args[0]).value_or(dimension) == dimension;
    // Linear ids alone, and all that work-items do together, show in one dimension as well as in three.
    return dimension == 0 &&
           (op.code == Opcode::query || op.code == Opcode::atomic || op.code == Opcode::collective);
  });
}

bool Kernel::tests_for_nonfinite() const {
  return std::ranges::any_of(ops, [&](const Op& op) { return is_test_for_nonfinite(op); });
}

bool Kernel::is_test_for_nonfinite(const Op& op) const {
  const auto is_nonfinite_constant = [&](ValueId id) {
    return ops[id].code == Opcode::constant && !is_finite(ops[id].type, ops[id].bits);
  };
  // `x[i] != x[i]` loads twice, so equal source text counts as the same value.
  const auto same = [&](ValueId a, ValueId b) {
    return a == b || (ops[a].code == Opcode::load && !span_of(a).text().empty() &&
                      span_of(a).text() == span_of(b).text() && ops[a].lane == ops[b].lane &&
                      span_of(a).line == span_of(b).line && span_of(a).caller == span_of(b).caller &&
                      span_of(a).point != span_of(b).point);
  };
  const auto is_size = [&](ValueId id, Real size) {
    return ops[id].code == Opcode::constant && std::fabs(float_value(ops[id].type, ops[id].bits)) == size;
  };
  // `x - x` and `x * 0` are zero unless x is NaN or Inf.
  const auto vanishes = [&](ValueId id) {
    const Op& side = ops[id];
    return (side.code == Opcode::fsub && same(side.args[0], side.args[1])) ||
           (side.code == Opcode::fmul && (is_size(side.args[0], 0) || is_size(side.args[1], 0)));
  };
  // Whether the comparison comes out alike for nearly all finite operands.
  const auto is_plain_for_finite = [&](ValueId side, ValueId other, std::uint8_t relations) {
    const bool splits_at_zero = ((relations & equal) != 0) == ((relations & greater) != 0);
    return is_nonfinite_constant(other) || is_size(other, largest_finite(ops[other].type)) ||
           vanishes(side) || (ops[side].code == Opcode::fabs && is_size(other, 0) && splits_at_zero);
  };
  const auto masks_exponent = [&](ValueId side, ValueId other) {
    const auto is_exponent = [&](Type type) {
      return width_of(type) == width_of(ops[other].type) && constant(other) == infinity_bits(type);
    };
    return !constant(side) && (is_exponent(Type::f32) || is_exponent(Type::f64) || is_exponent(Type::f16));
  };
  if (op.internal) return false;
  if (op.code == Opcode::icmp)
    return masks_exponent(op.args[0], op.args[1]) || masks_exponent(op.args[1], op.args[0]);
  if (op.code != Opcode::fcmp) return op.code == Opcode::classify;
  return op.mask == unordered || op.mask == (less | equal | greater) || same(op.args[0], op.args[1]) ||
         is_plain_for_finite(op.args[0], op.args[1], op.mask) ||
         is_plain_for_finite(op.args[1], op.args[0], mirrored(op.mask));
}

namespace {

IndexVector<ValueId, bool> find_live(const Kernel& kernel) {
  IndexVector<ValueId, std::vector<ValueId>> incoming(kernel.ops.size());
  std::vector<ValueId> work;
  for (const Location& location : kernel.locations) {
    for (const ValueId id : location.ops)
      if (has_effect(kernel[id].code)) work.push_back(id);
    for (const Edge& edge : location.edges) {
      if (edge.guard) work.push_back(*edge.guard);
      for (std::size_t i = 0; i < edge.values.size(); ++i)
        incoming[kernel.locations[edge.target].phis[i]].push_back(edge.values[i]);
    }
  }
  IndexVector<ValueId, bool> live(kernel.ops.size());
  while (!work.empty()) {
    const ValueId id = work.back();
    work.pop_back();
    if (live[id]) continue;
    live[id] = true;
    work.insert(work.end(), kernel[id].args.begin(), kernel[id].args.end());
    work.insert(work.end(), incoming[id].begin(), incoming[id].end());
  }
  return live;
}

// The live operations in their order, but with constants and the reads of parameters in the order of their
// first use. Those reads open the entry location, and are put in that order there too.
std::vector<ValueId> order_by_use(Kernel& kernel, const IndexVector<ValueId, bool>& live) {
  IndexVector<ValueId, std::size_t> first_use(kernel.ops.size(), SIZE_MAX);
  std::size_t uses = 0;
  const auto use = [&](ValueId id) { first_use[id] = std::min(first_use[id], uses++); };
  std::vector<ValueId>& entry = kernel.locations[Kernel::entry].ops;
  const auto body = std::ranges::find_if_not(entry, [&](ValueId id) {
    const std::optional<Bits> pointer =
        kernel[id].code == Opcode::load ? kernel.constant(kernel[id].args[0]) : std::nullopt;
    if (!pointer || index_of(object_at(*pointer)) >= kernel.objects.size()) return false;
    const Role role = kernel.objects[object_at(*pointer)].role;
    return role == Role::value || role == Role::sampler;
  });
  const std::set<ValueId> reads(entry.begin(), body);
  for (const Location& location : kernel.locations) {
    for (const ValueId id : location.ops)
      if (live[id] && !reads.contains(id)) std::ranges::for_each(kernel[id].args, use);
    for (const Edge& edge : location.edges) {
      if (edge.guard) use(*edge.guard);
      std::ranges::for_each(edge.values, use);
    }
  }
  const auto by_use = [&](ValueId id) { return first_use[id]; };
  std::ranges::stable_sort(entry.begin(), body, {}, by_use);
  for (auto read = entry.begin(); read != body; ++read) use(kernel[*read].args[0]);
  std::vector<ValueId> order;
  for (const ValueId id : kernel.ops.ids())
    if (live[id]) order.push_back(id);
  const auto rest =
      std::ranges::stable_partition(order, [&](ValueId id) { return kernel.constant(id).has_value(); });
  const auto others = std::ranges::stable_partition(rest, [&](ValueId id) { return reads.contains(id); });
  std::ranges::stable_sort(order.begin(), rest.begin(), {}, by_use);
  std::ranges::stable_sort(rest.begin(), others.begin(), {}, by_use);
  return order;
}

}  // namespace

void prune(Kernel& kernel) {
  const IndexVector<ValueId, bool> live = find_live(kernel);
  IndexVector<ValueId, ValueId> renamed(kernel.ops.size());
  IndexVector<ValueId, Op> kept;
  for (const ValueId id : order_by_use(kernel, live)) renamed[id] = kept.add(std::move(kernel.ops[id]));
  for (Op& op : kept)
    for (ValueId& arg : op.args) arg = renamed[arg];
  for (Location& location : kernel.locations) {
    for (Edge& edge : location.edges) {
      if (edge.guard) edge.guard = renamed[*edge.guard];
      std::vector<ValueId> values;
      for (std::size_t i = 0; i < edge.values.size(); ++i)
        if (live[kernel.locations[edge.target].phis[i]]) values.push_back(renamed[edge.values[i]]);
      edge.values = std::move(values);
    }
  }
  for (Location& location : kernel.locations) {
    for (std::vector<ValueId>* list : {&location.phis, &location.ops}) {
      std::erase_if(*list, [&](ValueId id) { return !live[id]; });
      for (ValueId& id : *list) id = renamed[id];
    }
  }
  kernel.ops = std::move(kept);
}

}  // namespace cldrift::ir
