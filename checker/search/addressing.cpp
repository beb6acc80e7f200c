#include "checker/search/addressing.h"

#include <algorithm>

namespace cldrift::checker {
namespace {

using ir::Opcode;

constexpr std::size_t fewest_strides = 3;

}  // namespace

std::span<const ValueId> Addressing::address_of(ValueId access) const {
  const ir::Op& op = kernel_[access];
  return ir::accesses_by_pointer(op.code) ? std::span(op.args).first(1) : std::span(op.args).subspan(2);
}

// Whether an id or a size of the launch, or one of that kind, moves an access.
bool Addressing::asks(ValueId access, std::optional<ir::Query> kind) const {
  const ValueSet address = dependence_.upstream(address_of(access), Through::data);
  return std::ranges::any_of(kernel_.placed(), [&](ValueId id) {
    return address[id] && kernel_[id].code == Opcode::query &&
           (!kind || static_cast<ir::Query>(kernel_[id].mask) == kind);
  });
}

// The reads of buffers and images, and the atomics, that move an access.
std::vector<ValueId> Addressing::data_behind(ValueId access) const {
  const ValueSet upstream = dependence_.upstream(address_of(access), Through::data);
  std::vector<ValueId> reads;
  for (const ir::ObjectId id : kernel_.objects.ids())
    if (const ir::Role role = kernel_.objects[id].role; role == ir::Role::buffer || role == ir::Role::image)
      std::ranges::copy_if(model_.flow.readers[id], std::back_inserter(reads),
                           [&](ValueId read) { return upstream[read]; });
  return reads;
}

// Whether two work-items may read different elements there.
bool Addressing::tells_apart(ValueId read, Apart apart) const {
  using ir::Query;
  return apart == Apart::in_two_groups
             ? asks(read)
             : std::ranges::any_of(std::array{Query::global_id, Query::local_id, Query::sub_group_id,
                                              Query::sub_group_local_id},
                                   [&](Query id) { return asks(read, id); });
}

// No strides keep work-items apart if the address lacks one of their ids, or takes only a quotient of it.
bool Addressing::keeps_every_id(const ValueSet& address) const {
  std::set<std::optional<Bits>> asked;
  std::set<std::optional<Bits>> used;
  std::vector<ValueId> ids;
  for (const ValueId id : kernel_.placed()) {
    const ir::Op& op = kernel_[id];
    if (op.code != Opcode::query || op.internal || static_cast<ir::Query>(op.mask) > ir::Query::group_id)
      continue;
    asked.insert(kernel_.constant(op.args[0]));
    if (address[id]) used.insert(kernel_.constant(op.args[0]));
    ids.push_back(id);
  }
  // Some way from an id to the address has to avoid every quotient.
  ValueSet seen(kernel_.ops.size());
  while (!ids.empty()) {
    const ValueId id = ids.back();
    ids.pop_back();
    if (!address[id] || seen[id] || kernel_[id].code == Opcode::sdiv || kernel_[id].code == Opcode::udiv)
      continue;
    if (kernel_[id].code == Opcode::offset) return asked == used;
    seen[id] = true;
    std::ranges::copy(model_.flow.users[id], std::back_inserter(ids));
  }
  return false;
}

// A host may pass a table, or a word of bits, that no search would find: one that moves an address, or picks
// which work-items go to their own. It cannot keep two accesses apart by picking who makes only one of them.
bool Addressing::follows_pattern(std::array<ValueId, 2> accesses, Apart apart) const {
  return std::ranges::any_of(accesses, [&](ValueId access) { return !data_behind(access).empty(); }) ||
         std::ranges::all_of(accesses, [&](ValueId access) { return is_masked(access, apart); });
}

bool Addressing::is_masked(ValueId access, Apart apart) const {
  if (!asks(access)) return false;
  const ValueSet steering = dependence_.upstream(address_of(access), Through::data_and_control);
  return std::ranges::any_of(kernel_.placed(), [&](ValueId id) {
    const ir::Op& op = kernel_[id];
    const auto is_input = [&](ValueId read, ir::Role role) {
      return kernel_[read].code == Opcode::load && !ir::is_float(kernel_[read].type) &&
             std::ranges::any_of(model_.flow.targets[kernel_[read].args[0]], [&](ir::ObjectId object) {
               return kernel_.objects[object].role == role && model_.flow.writers[object].empty() &&
                      !question_.restricts(object);
             });
    };
    const bool picks_bits = (op.code == Opcode::lshr || op.code == Opcode::ashr) &&
                            !kernel_.constant(op.args[1]) && is_input(op.args[0], ir::Role::value);
    return steering[id] && (picks_bits || (is_input(id, ir::Role::buffer) && tells_apart(id, apart)));
  });
}

// What an address is computed from, as far back as the reads of memory and the counters of loops.
ValueSet Addressing::arithmetic_of(ValueId access) const {
  ValueSet seen(kernel_.ops.size());
  for (std::vector<ValueId> work(address_of(access).begin(), address_of(access).end()); !work.empty();) {
    const ValueId id = work.back();
    work.pop_back();
    if (seen[id]) continue;
    seen[id] = true;
    if (!ir::reads_memory(kernel_[id].code) && !is_counter(id))
      std::ranges::copy(model_.flow.sources[id], std::back_inserter(work));
  }
  return seen;
}

bool Addressing::is_counter(ValueId id) const {
  return kernel_[id].code == Opcode::phi &&
         model_.flow.loop_headed_by(model_.flow.home[id].value()) != nullptr;
}

bool Addressing::is_in_loop(ValueId id) const {
  return std::ranges::any_of(
      model_.flow.loops, [&](const ir::Loop& loop) { return loop.contains[model_.flow.home[id].value()]; });
}

// The arguments among these values that are passed by value, and of which nothing is stated.
std::set<ir::ObjectId> Addressing::free_arguments(const ValueSet& values) const {
  std::set<ir::ObjectId> arguments;
  for (const ir::ObjectId object : kernel_.objects.ids())
    if (kernel_.objects[object].role == ir::Role::value && !question_.restricts(object) &&
        std::ranges::any_of(model_.flow.readers[object], [&](ValueId read) { return values[read]; }))
      arguments.insert(object);
  return arguments;
}

std::set<ir::ObjectId> Addressing::arguments_behind(ValueId access) const {
  return free_arguments(dependence_.upstream(address_of(access), Through::data));
}

// Whether an argument is added to the address, and the other access does without it.
bool Addressing::has_own_base(ValueId access, ValueId other) const {
  std::map<ValueId, Real> terms;
  add_terms(kernel_[access].args[0], 1, terms);
  ValueSet added(kernel_.ops.size());
  for (const auto& [term, factor] : terms) added[term] = true;
  return !std::ranges::includes(free_arguments(dependence_.upstream(address_of(other), Through::data)),
                                free_arguments(added));
}

// Work-items that go to elements of their own meet unless sizes and strides fit together. So do a part of a
// buffer that is read and one that is written, if other arguments place them. The survey moves one argument
// at a time, so of several it cannot tell that none fit.
bool Addressing::follows_strides(std::array<ValueId, 2> accesses) const {
  const auto [first, second] = accesses;
  const ValueSet address = dependence_.upstream(address_of(first), Through::data);
  std::set<ir::ObjectId> strides = free_arguments(address);
  if (!std::ranges::equal(address_of(first), address_of(second)) &&
      !(ir::writes_memory(kernel_[first].code) && ir::writes_memory(kernel_[second].code))) {
    if (!asks(second) || !(has_own_base(first, second) || has_own_base(second, first))) return false;
    strides.merge(arguments_behind(second));
  }
  return strides.size() >= fewest_strides &&
         (ir::accesses_by_pointer(kernel_[first].code) ? keeps_every_id(address) : asks(first));
}

// A table picks the element if each work-item reads an entry of its own. It does not if it only holds sizes
// or the limits of loops; or if it is reached through a list that names the work-item's inputs too, as a host
// makes one for each colour of a mesh. Where none picks, the host has laid its tables and sizes out to fit.
bool Addressing::is_laid_out(ValueId access, const std::vector<ValueId>& tables) const {
  const ValueSet arithmetic = arithmetic_of(access);
  const auto is_measured = [&](ValueId read) {
    return ir::is_float(kernel_[read].type) || ir::size_of(kernel_[read].type) < 4 ||
           kernel_[read].code == Opcode::image_read;
  };
  const auto leads_to_floats = [&](ValueId list) {
    return std::ranges::any_of(kernel_.placed(), [&](ValueId id) {
      return kernel_[id].code == Opcode::load && ir::is_float(kernel_[id].type) &&
             std::ranges::all_of(model_.flow.targets[kernel_[id].args[0]],
                                 [&](ir::ObjectId object) { return model_.flow.writers[object].empty(); }) &&
             std::ranges::count(data_behind(id), list) != 0;
    });
  };
  const auto picks = [&](ValueId read) {
    const std::vector<ValueId> lists = data_behind(read);
    const ValueSet index = arithmetic_of(read);
    const auto is_worklist = [&](ValueId list) {
      return index[list] && !is_in_loop(list) && leads_to_floats(list);
    };
    return arithmetic[read] && asks(read) && (lists.empty() || !std::ranges::all_of(lists, is_worklist));
  };
  return asks(access) && std::ranges::none_of(tables, is_measured) && std::ranges::none_of(tables, picks) &&
         free_arguments(arithmetic).size() + tables.size() >= fewest_strides;
}

bool Addressing::follows_group_size(ValueId access) const { return asks(access, ir::Query::local_size); }

// The reads and the counters of loops that an address is a sum of, each with its factor.
void Addressing::add_terms(ValueId id, Real factor, std::map<ValueId, Real>& terms) const {
  const ir::Op& op = kernel_[id];
  const std::optional<Bits> constant = op.args.size() == 2 ? kernel_.constant(op.args[1]) : std::nullopt;
  if (!terms.emplace(id, factor).second) return;
  if (op.code == Opcode::mul && constant)
    return add_terms(op.args[0], factor * static_cast<Real>(*constant), terms);
  if (op.code == Opcode::add || op.code == Opcode::offset || op.code == Opcode::phi || ir::resizes(op.code))
    for (const ValueId source : model_.flow.sources[id]) add_terms(source, factor, terms);
}

// As in `rows[start[i] + j]`. The host lays such slices out side by side. Those of a fixed length would need
// no table.
bool Addressing::walks_a_slice(ValueId access, const std::vector<ValueId>& tables) const {
  std::map<ValueId, Real> terms;
  add_terms(kernel_[access].args[0], 1, terms);
  return std::ranges::any_of(terms, [&](const auto& counter) {
    const auto is_fixed_limit = [&](ValueId test) {
      return kernel_[test].code == Opcode::icmp && kernel_.constant(kernel_[test].args[1]);
    };
    return is_counter(counter.first) &&
           std::ranges::none_of(model_.flow.users[counter.first], is_fixed_limit) &&
           std::ranges::any_of(tables, [&](ValueId start) {
             return terms.contains(start) &&
                    (terms.at(start) == counter.second || kernel_[counter.first].type == ir::Type::ptr);
           });
  });
}

// As in `id = order[get_global_id(0)]`: it is read once, and names the work-item's own element of its inputs
// too. The host passes a permutation there. Terms that are read by the id itself are scattered instead.
bool Addressing::renumbers(ValueId store, const std::vector<ValueId>& tables) const {
  const auto follows_it = [&](ValueId access) { return data_behind(access) == tables; };
  const std::vector<ir::ObjectId>& own = model_.flow.targets[kernel_[store].args[0]];
  const ValueSet stored = dependence_.upstream(kernel_[store].args[1], Through::data);
  const auto is_scattered = [&](ValueId read) {
    return stored[read] && ir::is_float(kernel_[read].type) && data_behind(read).empty() && asks(read);
  };
  bool reads_others = false;
  for (const ir::ObjectId object : kernel_.objects.ids()) {
    if (std::ranges::any_of(model_.flow.readers[object], is_scattered)) return false;
    if (model_.flow.writers[object].empty())
      reads_others |= std::ranges::any_of(model_.flow.readers[object], follows_it);
    else if (std::ranges::count(own, object) != 0 &&
             !std::ranges::all_of(model_.flow.writers[object], follows_it))
      return false;
  }
  const auto is_byte = [&](ValueId read) { return ir::size_of(kernel_[read].type) == 1; };
  return reads_others && std::ranges::none_of(tables, [&](ValueId read) { return is_in_loop(read); }) &&
         std::ranges::none_of(tables, is_byte);
}

// A store of what was read at the same address, which is the very element that data picks.
bool Addressing::updates_by_data(ValueId store) const {
  const ir::Op& op = kernel_[store];
  const std::vector<ValueId> tables = data_behind(store);
  if (op.code != Opcode::store || tables.empty() || walks_a_slice(store, tables) ||
      renumbers(store, tables) || is_laid_out(store, tables))
    return false;
  const ValueSet stored = dependence_.upstream(op.args[1], Through::data);
  const auto table_of = [&](ValueId read) { return model_.flow.targets[kernel_[read].args[0]]; };
  return std::ranges::any_of(model_.flow.targets[op.args[0]], [&](ir::ObjectId object) {
    return std::ranges::any_of(model_.flow.readers[object], [&](ValueId read) {
      return stored[read] && std::ranges::equal(data_behind(read), tables, {}, table_of, table_of);
    });
  });
}

}  // namespace cldrift::checker
