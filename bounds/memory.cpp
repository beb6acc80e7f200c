// Loads and stores.
//
// A load that finds no cell joins the facts that the writes keep of all that they have stored. That covers
// other work-items too: without a race their stores come by way of a barrier, and the analysis passes a
// barrier only after every path that leads to it.
#include "bounds/analysis.h"
#include "bounds/texels.h"
#include "fp_models/phases.h"

namespace cldrift::bounds {
namespace {

using ir::ObjectId;
using ir::Opcode;

constexpr std::size_t max_cells = 96;

bool may_overlap(const fp_models::Model& model, const Cell& cell, ValueId write, const IndexPtr& address) {
  const ir::Kernel& kernel = model.kernel;
  const ValueId held = kernel[cell.access].args[0];
  const ValueId written = kernel[write].args[0];
  const std::vector<ObjectId>& objects = model.flow.targets[held];
  if (std::ranges::find_first_of(objects, model.flow.targets[written]) == objects.end()) return false;
  if (!ir::accesses_by_pointer(kernel[write].code)) return true;
  const unsigned size = ir::size_of(kernel.access_type(kernel[cell.access]));
  const unsigned written_size = ir::size_of(kernel.access_type(kernel[write]));
  if (!model.flow.offsets[held].meets(size, model.flow.offsets[written], written_size)) return false;
  try {
    const std::optional<std::int64_t> ahead = address ? (*address - *cell.address).constant() : std::nullopt;
    return !ahead || (*ahead < std::int64_t{size} && -*ahead < std::int64_t{written_size});
  } catch (const ir::CoefficientOverflow&) {
    return true;
  }
}

}  // namespace

// Atomics can order another work-item's store between two of this one's accesses.
bool Analysis::can_hold(ValueId access) const {
  const ir::Op& op = kernel_[access];
  return relates_ && (op.code == Opcode::load || op.code == Opcode::store) && !is_reordered(access) &&
         !flow_.targets[op.args[0]].empty() && op.name.empty() &&
         !(has_atomics_ && ir::may_be_shared(kernel_, flow_, access));
}

void Analysis::hold(Cell cell) {
  if (cells_.size() == max_cells) {
    release(cells_.front(), divergent_[flow_.home[cell.access].value()]);
    cells_.erase(cells_.begin());
  }
  cells_.push_back(std::move(cell));
}

// A loop that updates one element after another never reads what it has written.
const Value* Analysis::stored_before(ValueId load, ValueId write) const {
  const LocationId at = flow_.home[load].value();
  const ir::Loop* loop = outline_.loop_of[at];
  const std::vector<ValueId>& ops = kernel_.locations[at].ops;
  const ValueId address = kernel_[load].args[0];
  const bool is_update = relates_ && loop != nullptr && flow_.home[write] == at &&
                         outline_.numbers[address] == outline_.numbers[kernel_[write].args[0]] &&
                         std::ranges::find(ops, load) < std::ranges::find(ops, write) &&
                         moves_on(address, *loop, ir::size_of(kernel_[load].type));
  const Stored& stored = is_update ? stored_at_entry_.at(loop) : stored_;
  const auto found = stored.find(write);
  return found != stored.end() ? &found->second : nullptr;
}

// An array is set by moving words: zeros, as in `float sums[4] = {0}`, or those of a table.
std::optional<AbstractValue> Analysis::as_other_type(ValueId write, Type type) const {
  const ir::Op& store = kernel_[write];
  const Type word = kernel_.access_type(store);
  const AbstractValue& words = stored_.at(write).fact;
  if (ir::is_float(word) || ir::size_of(word) < ir::size_of(type) || words.gap > 0) return std::nullopt;
  if (words.range == Range{}) return constant_fact(type, 0);
  const ValueId source = store.args[1];
  if (kernel_[source].code != Opcode::load || ir::size_of(word) != ir::size_of(type) || !ir::is_float(type) ||
      !problem_.model.choices_at[source].empty() || flow_.targets[kernel_[source].args[0]].size() != 1)
    return std::nullopt;
  return entries_of_table(source, flow_.targets[kernel_[source].args[0]][0], type);
}

Value Analysis::load_any(ValueId id, const Value& address) {
  const ir::Op& op = kernel_[id];
  Value value{read_input(id, address.fact)};
  std::vector<Use> sources{relations_.terms.leaf(Known::of(value.fact))};
  bool apart = address.fact.gap > 0;
  for (const ValueId write : problem_.exposure.earlier_writes[id]) {
    const ir::Op& store = kernel_[write];
    // Atomics can order another work-item's store before this load, wherever the two stand in the kernel.
    if (store.code == Opcode::atomic ||
        (has_atomics_ && fp_models::may_be_handed_over(problem_.model, write)))
      return {unknown(id)};
    const bool of_peers = problem_.peers != nullptr && ir::may_be_shared(kernel_, flow_, write);
    if (!stored_.contains(write) && !of_peers) continue;
    if (std::min(op.bits, store.bits) < ir::size_of(op.type)) return {unknown(id)};
    apart |= divergent_[flow_.home[write].value()] || is_reordered(write) || is_after_flip(store.args[0]);
    if (kernel_.access_type(store) != op.type) {
      const std::optional<AbstractValue> fact = of_peers ? std::nullopt : as_other_type(write, op.type);
      if (!fact) return {unknown(id)};
      value.fact = join(value.fact, *fact);
      sources.push_back(relations_.terms.leaf(Known::of(*fact)));
      continue;
    }
    if (const Value* own = stored_before(id, write); own != nullptr && !own->fact.is_unreached()) {
      value.fact = join(value.fact, own->fact);
      sources.push_back(own->term ? own->use() : relations_.terms.leaf(Known::of(own->fact)));
    }
    if (of_peers) value.fact = join(value.fact, problem_.peers->stored_earlier(write, address.fact.range));
  }
  if (value.fact.is_unreached()) return {any_fact(op.type)};
  value.fact.form = {};
  if (apart)
    value.fact.lose_gap(op.type);
  else if (relates_ && ir::is_float(op.type) && !sealed_.empty())
    value.term = relations_.terms.like(std::move(sources)).term;
  return value;
}

Value Analysis::load(ValueId id) {
  const ir::Op& op = kernel_[id];
  const bool is_input = problem_.exposure.earlier_writes[id].empty();
  forwarded_[id] = nullptr;
  if (is_reordered(id) && !is_input) return {unknown(id)};
  const Value address = value_of(op.args[0], path_);
  const bool is_held = can_hold(id) && !ir::writes_seen_by(kernel_, flow_, id).empty();
  if (const Cell* cell = is_held ? find_cell(cells_, kernel_, id, *address.index) : nullptr;
      cell != nullptr && !is_input) {
    forwarded_[id] = cell->origin;
    Value value = cell->value;
    // What a guard has shown of the operation that it came from holds of it.
    if (const std::optional<ValueId> source = cell->origin->operation)
      if (const auto found = path_.find(outline_.numbers[*source]); found != path_.end())
        narrow_to(found->second, op.type, value.fact);
    return value;
  }
  Value value = is_input ? Value{read_input(id, address.fact)} : load_any(id, address);
  if (relates_ && is_input) relations_.relate(id, {&address, 1}, value);
  complete(op.type, value);
  if (is_held && find_cell(cells_, kernel_, id, *address.index) == nullptr)
    hold({id, address.index, value,
          std::make_shared<const Origin>(Origin{flow_.home[id].value(), value, id})});
  return value;
}

// From here on the peers know what has been stored, and where. Barriers that cannot be counted defeat them.
void Analysis::wait(ValueId id) {
  std::erase_if(cells_, [&](const Cell& cell) {
    const bool is_shared = ir::may_be_shared(kernel_, flow_, cell.access);
    if (is_shared) release(cell, divergent_[flow_.home[id].value()]);
    return is_shared;
  });
  if (problem_.peers == nullptr || kernel_[id].code == Opcode::fence) return;
  if (!sealed_.empty()) throw Exhausted{};
  problem_.peers->wait(id);
  std::erase_if(stored_, [&](const auto& entry) {
    return std::ranges::none_of(
               flow_.targets[kernel_[entry.first].args[0]],
               [&](ObjectId object) { return kernel_.objects[object].space == ir::Space::private_memory; }) &&
           !flow_.targets[kernel_[entry.first].args[0]].empty();
  });
}

void Analysis::store(ValueId id) {
  const ir::Op& op = kernel_[id];
  const Type type = kernel_.access_type(op);
  const LocationId at = flow_.home[id].value();
  const Value address = value_of(op.args[0], path_);
  Value value = value_of(op.args[1], path_);
  if (op.code == Opcode::image_write) value = {written_texel(problem_.model, id, value.fact)};
  value.fact.form = {};

  Value& all = stored_[id];
  const bool is_first = all.fact.is_unreached();
  all.term =
      value.term && (is_first || all.term) && !sealed_.empty()
          ? relations_.terms.like(is_first ? std::vector{value.use()} : std::vector{all.use(), value.use()})
                .term
          : nullptr;
  all.fact = join(all.fact, value.fact);
  if (sealed_.empty() && problem_.peers != nullptr) problem_.peers->store(id, address.fact.range, value.fact);
  record(id, value.fact);

  const bool moves =
      std::ranges::any_of(op.args,
                          [&](ValueId arg) { return arg != op.args[1] && fact_of(arg, path_).gap > 0; }) ||
      address.fact.gap > 0;
  const bool is_any = moves || is_reordered(id) ||
                      (op.code == Opcode::atomic &&
                       (problem_.exposure.taint[id] == fp_models::Taint::value || is_after_flip(id)));
  const Bound left = judge(id, as_result(id, value.fact), is_any || divergent_[at]);
  const bool is_held = can_hold(id);
  std::erase_if(cells_, [&](const Cell& cell) {
    const bool is_overwritten =
        is_held && kernel_.access_type(kernel_[cell.access]) == type && *cell.address == *address.index;
    const bool is_lost = !is_overwritten && may_overlap(problem_.model, cell, id, address.index);
    if (is_lost) release(cell, divergent_[at]);
    return is_overwritten || is_lost;
  });
  if (!is_held || is_any) settle(id, left);
  if (!is_held) return;
  Cell cell{id, address.index, value, std::make_shared<const Origin>(Origin{at, value, op.args[1]})};
  if (!is_any) cell.stores[id] = left;
  hold(std::move(cell));
}

}  // namespace cldrift::bounds
