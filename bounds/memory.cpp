// Inputs, loads and stores.
//
// Each write keeps one fact for all that it has stored, and a load joins those that it may see. That covers
// other work-items too: without a race their stores come by way of a barrier, and the analysis passes a
// barrier only after every path that leads to it.
#include <cstring>

#include "bounds/analysis.h"
#include "bounds/texels.h"
#include "ir/texel.h"

namespace cldrift::bounds {
namespace {

using ir::ObjectId;
using ir::Opcode;

constexpr std::uint64_t max_table_bytes = 1 << 14;

AbstractValue input_fact(ir::Scalar scalar, std::optional<Range> range, bool nonfinite) {
  AbstractValue fact = any_fact(scalar.type);
  if (range && is_point(*range) && range->low != 0)
    return constant_fact(scalar.type, scalar.bits(range->low));
  if (range || (ir::is_float(scalar.type) && !nonfinite)) {
    fact.range = range.value_or(Range{scalar.lowest(), scalar.highest()});
    fact.nan = false;
  }
  return fact;
}

// An input that an earlier kernel wrote need not be the same on both platforms.
AbstractValue fed(AbstractValue fact, const fp_models::Model& model, ObjectId object, Type type) {
  const auto carried = model.carried_gaps.find(object);
  if (carried == model.carried_gaps.end()) return fact;
  const bool is_element = model.kernel.objects[object].layout.fields[0].scalar.type == type;
  fact.lose_gap(type);
  if (is_element) fact.gap = std::min(fact.gap, carried->second);
  fact.tighten(type);
  return fact;
}

}  // namespace

std::optional<Range> stated_range(const Problem& problem, ValueId load, ObjectId object) {
  const ir::Kernel& kernel = problem.model.kernel;
  const std::vector<const ir::Field*> fields = ir::fields_read_by(kernel, problem.model.flow, load, object);
  const auto fits = [&](const ir::Field* field) { return field->scalar.type == kernel[load].type; };
  if (fields.empty() || !std::ranges::all_of(fields, fits) ||
      !ir::reads_whole_fields(kernel, problem.model.flow, load, object))
    return std::nullopt;
  if (const std::optional<ir::Bits> address = kernel.constant(kernel[load].args[0]);
      address && kernel[load].code == Opcode::load)
    return problem.question.range_at({object, *address - ir::address_of(object)});
  Range all = nothing;
  for (const ir::Field* field : fields) {
    const std::optional<Range> range = problem.question.range(object, *field);
    if (!range || field->scalar.is_signed != fields[0]->scalar.is_signed) return std::nullopt;
    all = hull(all, *range);
  }
  return all;
}

AbstractValue Analysis::unknown(ValueId id) const {
  AbstractValue fact = any_fact(kernel_[id].type);
  fact.lose_gap(kernel_[id].type);  // `execute` takes this back where no choice can reach
  return fact;
}

AbstractValue Analysis::query(ValueId id) {
  using ir::Query;
  const ir::Op& op = kernel_[id];
  const std::optional<ir::Bits> dimension = op.args.empty() ? std::nullopt : kernel_.constant(op.args[0]);
  if (!dimension || *dimension > 2) return unknown(id);
  const ir::Question& question = problem_.question;
  const auto fixed = [&](const std::optional<ir::Extent>& size, Range otherwise) {
    const auto value = static_cast<Real>(size.value_or(ir::Extent{})[*dimension]);
    return size ? Range{value, value} : otherwise;
  };
  const Range any{1, 0x1p63L - 1};
  const Range global =
      fixed(question.global_size, question.varies[*dimension] ? any : fixed(question.local_size, {1, 1}));
  const Range local = fixed(question.local_size, {1, global.high});
  const Real groups = std::floor(global.high / local.low);
  AbstractValue fact = any_fact(op.type);
  switch (static_cast<Query>(op.mask)) {
    case Query::global_id: fact.range = {0, question.global_size ? global.high - 1 : any.high}; break;
    case Query::local_id: fact.range = {0, local.high - 1}; break;
    case Query::group_id: fact.range = {0, groups - 1}; break;
    case Query::global_size: fact.range = global; break;
    case Query::local_size: fact.range = local; break;
    case Query::num_groups: fact.range = {1, groups}; break;
    default: break;
  }
  if (problem_.peers == nullptr) return fact;
  const auto what = static_cast<Query>(op.mask);
  const std::optional<ir::Extent>& id_of =
      what == Query::local_id ? problem_.peers->local_id : problem_.peers->global_id;
  if (id_of && (what == Query::global_id || what == Query::local_id))
    return constant_fact(op.type, (*id_of)[*dimension]);
  if (id_of && what == Query::group_id && question.local_size)
    return constant_fact(op.type, (*id_of)[*dimension] / (*question.local_size)[*dimension]);
  return fact;
}

// What a read finds before any store. Memory that was never set is not read, so it adds nothing.
AbstractValue Analysis::initial(ValueId id, ObjectId at) const {
  const ir::Op& op = kernel_[id];
  const ir::Object& object = kernel_.objects[at];
  const std::uint64_t size = ir::size_of(op.type);
  if (object.folds_otherwise && is_reordered(id)) return unknown(id);
  if (object.initial) {
    if (object.space != ir::Space::constant || object.size > max_table_bytes) return any_fact(op.type);
    AbstractValue all;
    for (std::uint64_t start = 0; start + size <= object.size; start += std::min(size, op.bits)) {
      ir::Bits bits = 0;
      std::memcpy(&bits, &(*object.initial)[start], size);
      if (flow_.offsets[op.args[0]].meets(1, {static_cast<std::int64_t>(start)}, 1))
        all = join(all, constant_fact(op.type, bits));
    }
    return all;
  }
  if (!object.is_input()) return {};
  const std::vector<const ir::Field*> fields = ir::fields_read_by(kernel_, flow_, id, at);
  const auto fits = [&](const ir::Field* field) { return field->scalar.type == op.type; };
  if (fields.empty() || !std::ranges::all_of(fields, fits) || !ir::reads_whole_fields(kernel_, flow_, id, at))
    return any_fact(op.type);
  const auto part = box_.find(numbers_[id]);
  AbstractValue fact =
      input_fact(fields[0]->scalar, part != box_.end() ? part->second : stated_range(problem_, id, at),
                 problem_.question.nonfinite_inputs);
  fact.tighten(op.type);
  return fact;
}

AbstractValue Analysis::load(ValueId id) {
  const ir::Op& op = kernel_[id];
  if (is_reordered(id) && !problem_.exposure.earlier_writes[id].empty()) return unknown(id);
  AbstractValue fact;
  for (const ObjectId object : flow_.targets[op.args[0]])
    fact = join(fact, fed(initial(id, object), problem_.model, object, op.type));
  bool apart = is_after_flip(op.args[0]) || fact_of(op.args[0], path_).gap > 0;
  for (const ValueId write : problem_.exposure.earlier_writes[id]) {
    const ir::Op& store = kernel_[write];
    // Atomics can order another work-item's store before this load, wherever the two stand in the kernel.
    if (store.code == Opcode::atomic || (has_atomics_ && ir::may_be_shared(kernel_, flow_, id)))
      return unknown(id);
    const auto own = stored_.find(write);
    const bool of_peers = problem_.peers != nullptr && ir::may_be_shared(kernel_, flow_, write);
    if (own == stored_.end() && !of_peers) continue;
    const bool whole =
        kernel_.access_type(store) == op.type && std::min(op.bits, store.bits) >= ir::size_of(op.type);
    if (!whole) return unknown(id);
    if (own != stored_.end()) fact = join(fact, own->second);
    if (of_peers) fact = join(fact, problem_.peers->stored_earlier(write, fact_of(op.args[0], path_).range));
    apart |= divergent_[flow_.home[write].value()] || is_reordered(write) || is_after_flip(store.args[0]);
  }
  if (fact.is_unreached()) fact = any_fact(op.type);
  fact.form = {};
  if (apart) fact.lose_gap(op.type);
  return fact;
}

AbstractValue Analysis::read_image(ValueId id) {
  const ir::Op& op = kernel_[id];
  const std::optional<ir::Bits> sampler = kernel_.constant(op.args[1]);
  const ObjectId image = ir::object_at(kernel_[op.args[0]].bits);
  const bool nearest = sampler && !ir::Sampler{*sampler}.linear();
  const bool overflows = std::ranges::any_of(op.args, [&](ValueId arg) {
    return ir::is_float(kernel_[arg].type) && !ir::fits_int(fact_of(arg, path_).range);
  });
  const bool sampled = std::ranges::any_of(problem_.model.choices_at[id], [&](fp_models::ChoiceId choice) {
    const fp_models::Freedom freedom = problem_.model.choices[choice].freedom;
    return freedom == fp_models::Freedom::sampling ||
           (freedom == fp_models::Freedom::conversion && overflows);
  });
  // Coordinates that stay inside one texel pick it on every platform. Layers are rounded, so half-way counts
  // too.
  const bool moves = sampled || std::ranges::any_of(op.args, [&](ValueId arg) {
                       const AbstractValue fact = fact_of(arg, path_);
                       const bool inside = nearest && !ir::Sampler{*sampler}.normalised() && !fact.nan &&
                                           std::floor(fact.range.low) == std::floor(fact.range.high) &&
                                           std::rint(fact.range.low) == std::rint(fact.range.high);
                       return fact.gap > 0 && !inside;
                     });
  if (moves && sealed_.empty()) bounds[id].agreement = Agreement::open;
  const bool blends = !nearest && (sampled || ir::is_float(kernel_[op.args[2]].type));
  if (blends || !problem_.exposure.earlier_writes[id].empty()) return unknown(id);
  AbstractValue fact =
      read_texel(problem_.model, id, fed(initial(id, image), problem_.model, image, op.type));
  if (!sampler || ir::Sampler{*sampler}.addressing() == ir::Addressing::border)
    for (const ir::Bits border : fp_models::border_values(op))
      fact = join(fact, constant_fact(op.type, border));
  if (is_after_flip(id)) fact.lose_gap(op.type);
  return fact;
}

// Whether two equal values can be stored as other bits, in a result that shows them.
bool Analysis::shows_other_bits(ValueId store, const AbstractValue& fact) const {
  if (!problem_.model.leeway[store].shows_bits) return false;
  if (!ir::is_float(kernel_.access_type(kernel_[store])))
    return problem_.exposure.taint[store] != fp_models::Taint::none;
  const Envelope envelope = problem_.model.envelope(store);
  return fact.zero_sign || (envelope.either_zero && fact.range.contains(0)) ||
         (envelope.open != fp_models::never && fact.nan);
}

Agreement Analysis::judge(ObjectId object, Type type, const AbstractValue& fact) const {
  if (fact.gap == 0) return Agreement::same;
  const auto accepts = [&](const ir::Tolerance& tolerance) {
    if (tolerance.kind == ir::Tolerance::Kind::abs ||
        (tolerance.kind == ir::Tolerance::Kind::ulp && !ir::is_float(type)))
      return fact.gap <= tolerance.amount;
    if (!ir::is_float(type) || std::isinf(fact.gap)) return false;
    if (tolerance.kind == ir::Tolerance::Kind::rel) return fact.relative <= tolerance.amount;
    // Floats are spaced by at least the ulp at the smaller one, and by a 2^-precision part of it.
    const Real by_share =
        fact.relative < 1 ? up(fact.relative / (1 - fact.relative) / ir::ulp_at(type, 1)) : infinity;
    return std::floor(std::min(by_share, up(fact.gap / ir::ulp_at(type, smallest(fact.range))))) <=
           tolerance.amount;
  };
  return std::ranges::any_of(problem_.question.tolerances(object), accepts) ? Agreement::within_tolerance
                                                                            : Agreement::open;
}

// From here on the peers know what has been stored, and where. Barriers that cannot be counted defeat them.
void Analysis::wait(ValueId id) {
  if (problem_.peers == nullptr) return;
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
  AbstractValue fact = fact_of(op.args[1], path_);
  if (op.code == Opcode::image_write) fact = written_texel(problem_.model, id, fact);
  fact.form = {};
  stored_[id] = join(stored_[id], fact);
  if (!sealed_.empty()) return;
  if (problem_.peers != nullptr) problem_.peers->store(id, fact_of(op.args[0], path_).range, fact);
  const bool moves = std::ranges::any_of(op.args, [&](ValueId arg) {
    return arg != op.args[1] && (is_after_flip(arg) || fact_of(arg, path_).gap > 0);
  });
  record(id, fact);
  Bound& bound = bounds[id];
  for (const ObjectId object : flow_.targets[op.args[0]]) {
    if (!kernel_.objects[object].is_result()) continue;
    // An integer's gap is the width of its range, as its field reads it.
    const std::vector<ir::Field>& fields = kernel_.objects[object].layout.fields;
    const bool uniform = !fields.empty() && std::ranges::all_of(fields, [&](const ir::Field& field) {
      return field.scalar.type == type && field.scalar.is_signed == fields[0].scalar.is_signed;
    });
    AbstractValue left = fact;
    if (!ir::is_float(type) && fact.gap > 0 && uniform)
      left.gap = std::floor(width(values_as(fields[0].scalar, fact.range)));
    if (moves || divergent_[flow_.home[id].value()] || is_reordered(id) ||
        (op.code == Opcode::atomic &&
         (problem_.exposure.taint[id] == fp_models::Taint::value || is_after_flip(id))))
      left.gap = left.relative = infinity;
    if ((left.gap > 0 || shows_other_bits(id, fact)) && ir::may_be_torn(kernel_, flow_, id))
      left.gap = left.relative = infinity;
    bound.gap = std::max(bound.gap, left.gap);
    bound.relative = std::max(bound.relative, ir::is_float(type) || left.gap == 0 ? left.relative : infinity);
    bound.agreement = std::max(bound.agreement, judge(object, type, left));
    // A tolerance is one on the floats that were stored.
    if (shows_other_bits(id, fact))
      bound.agreement = std::max(bound.agreement, problem_.question.tolerances(object).empty()
                                                      ? Agreement::open
                                                      : Agreement::within_tolerance);
  }
}

}  // namespace cldrift::bounds
