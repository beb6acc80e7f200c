// The product sliced to one goal, and a solver's model read back.
#include <algorithm>

#include <fmt/format.h>

#include "encoder/product.h"

namespace cldrift::encoder {
namespace {

constexpr std::size_t max_compared_reads = 32;
constexpr Bits max_witness_offset = 1 << 20;

// Roughly the size of an operation's circuit, which solvers build before they count any resources.
std::size_t cost_of(std::string_view form) {
  if (form.starts_with("(fp.div") || form.starts_with("(fp.sqrt") || form.starts_with("(fp.fma")) return 120;
  if (form.starts_with("(fp.mul") || form.find("div") != std::string_view::npos ||
      form.find("rem") != std::string_view::npos)
    return 60;
  return form.starts_with("(fp.add") || form.starts_with("(fp.sub") || form.starts_with("(bvmul") ? 25 : 1;
}

}  // namespace

std::vector<Term> Product::launch_terms() const {
  std::vector<Term> terms;
  for (const ir::Query what : {ir::Query::global_id, ir::Query::global_size, ir::Query::local_size})
    terms.insert(terms.end(), launch_[static_cast<std::size_t>(what)].begin(),
                 launch_[static_cast<std::size_t>(what)].end());
  return terms;
}

// Two reads of one place give the same bits. Leaving that out only makes a proof harder and a witness less
// likely.
std::vector<Term> Product::consistency(const std::vector<Read>& reads) {
  std::vector<Term> facts;
  for (std::size_t i = 0; i < reads.size(); ++i) {
    if (problem_.purpose != Purpose::proof)
      facts.push_back(operations_.compare({Type::i64}, ir::less, reads[i].offset,
                                          terms_.constant(Type::i64, max_witness_offset)));
    for (std::size_t j = 0; j < i && reads.size() <= max_compared_reads; ++j)
      if (reads[i].object == reads[j].object && terms_.type(reads[i].bits) == terms_.type(reads[j].bits))
        facts.push_back(terms_.implies(terms_.same(reads[i].offset, reads[j].offset),
                                       terms_.same(reads[i].bits, reads[j].bits)));
  }
  return facts;
}

std::vector<Term> Product::stated_relations(const std::vector<Read>& reads) {
  std::vector<Term> facts;
  for (const Read& left : reads) {
    for (const Read& right : std::span(reads).first(std::min(reads.size(), max_compared_reads))) {
      const auto related = [&](ir::Scalar scalar, std::uint8_t relations) {
        if (ir::size_of(terms_.type(left.bits)) != ir::size_of(scalar.type) ||
            terms_.type(right.bits) != terms_.type(left.bits))
          return terms_.truth(true);
        return operations_.compare(scalar, relations, operations_.bitcast(left.bits, scalar.type),
                                   operations_.bitcast(right.bits, scalar.type));
      };
      if (left.object == right.object && left.bits != right.bits &&
          problem_.question.shape(left.object) == ir::Shape::increasing)
        facts.push_back(terms_.implies(
            operations_.compare({Type::i64, true}, ir::less, left.offset, right.offset),
            related(kernel_.objects[left.object].layout.fields[0].scalar, ir::less | ir::equal)));
      const auto reads_at = [&](const Read& read, ir::Place place) {
        return read.object == place.object && terms_.value(read.offset) == place.offset;
      };
      for (const auto& [places, scalars, relations] : problem_.question.constraints)
        if (reads_at(left, places[0]) && reads_at(right, places[1]) && scalars[0].type == scalars[1].type &&
            scalars[0].is_signed == scalars[1].is_signed)
          facts.push_back(related(scalars[0], relations));
    }
  }
  return facts;
}

// The two values of a store agree, or are within a tolerance of every result that it may write.
Term Product::acceptable(ValueId store, Pair values) {
  Term everywhere = terms_.truth(true);
  const bool is_torn = ir::may_be_torn(kernel_, problem_.model.flow, store);
  bool is_tolerant = !is_torn;
  for (const ir::ObjectId object : problem_.model.flow.targets[kernel_[store].args[0]]) {
    Term accepted = terms_.truth(false);
    for (const ir::Tolerance& tolerance : problem_.question.tolerances(object))
      if (ir::is_float(terms_.type(values[0])))
        accepted = terms_.either(accepted, operations_.accepts(tolerance, values[0], values[1]));
    everywhere = terms_.both(everywhere, accepted);
    is_tolerant &= !problem_.question.tolerances(object).empty();
  }
  const bool is_measured = !problem_.model.flow.targets[kernel_[store].args[0]].empty() && !is_torn;
  Term agreed = operations_.agree(values[0], values[1]);
  if (problem_.model.leeway[store].shows_bits && !is_tolerant) {
    const fp_models::Envelope envelope = problem_.model.envelope(store);
    Term varies = terms_.truth(!envelope.moves_only_zeros() || envelope.either_zero);
    if (ir::is_float(terms_.type(values[0])))
      varies = terms_.either(terms_.both(terms_.truth(envelope.open != fp_models::never),
                                         operations_.classify(ir::nan_class, values[0])),
                             terms_.both(terms_.truth(envelope.either_zero), operations_.is_zero(values[0])));
    agreed = terms_.both(terms_.same(values[0], values[1]), terms_.negate(varies));
  }
  return terms_.either(agreed, terms_.both(terms_.truth(is_measured), everywhere));
}

Query Product::written_out(const std::vector<Term>& asserted, const std::vector<Term>& cone,
                           Bits open) const {
  Query query;
  query.uses_half = std::ranges::any_of(cone, [&](Term term) { return terms_.type(term) == Type::f16; });
  for (const Term term : cone) query.size += cost_of(terms_[term].text);
  std::string assertions;
  for (const Term term : asserted) assertions += fmt::format("(assert {})\n", terms_.name(term));
  query.text = terms_.define(cone, open) + assertions;
  if (problem_.purpose == Purpose::proof && query.text.find("(fp.fma") != std::string::npos)
    query.without_fma = terms_.define(cone, open, Fma::spelled_out) + assertions;
  return query;
}

Query Product::query(Goal goal) {
  Term violated = terms_.truth(false);
  std::vector<Term> asserted;
  for (const Instance& instance : instances_[goal.op]) {
    Term violation = instance.guard;
    if (goal.kind == Goal::Kind::differs) {
      const auto [first, second] = instance.values;
      const Term equal = ir::writes_memory(kernel_[goal.op].code) ? acceptable(goal.op, instance.values)
                                                                  : terms_.same(first, second);
      violation = terms_.both(violation, terms_.either(terms_.negate(equal), instance.also_differs));
    }
    if (instance.assumed)
      asserted.push_back(terms_.negate(violation));
    else
      violated = terms_.either(violated, violation);
  }
  asserted.push_back(violated);

  std::vector<Term> cone = terms_.cone(asserted);
  const auto mentioned = [&](Term term) { return std::ranges::binary_search(cone, term); };
  std::vector<Read> reads;
  std::ranges::copy_if(reads_, std::back_inserter(reads),
                       [&](const Read& read) { return mentioned(read.bits); });
  std::ranges::copy(consistency(reads), std::back_inserter(asserted));
  std::ranges::copy(stated_relations(reads), std::back_inserter(asserted));
  std::erase(asserted, terms_.truth(true));

  std::vector<Term> roots = asserted;
  if (problem_.purpose != Purpose::proof) std::ranges::copy(launch_terms(), std::back_inserter(roots));
  cone = terms_.cone(roots);
  Query query = written_out(asserted, cone);
  query.is_false = terms_.value(violated) == 0U;
  if (problem_.purpose != Purpose::proof) {
    std::vector<Term> wanted = launch_terms();
    for (const Read& read : reads_) wanted.insert(wanted.end(), {read.offset, read.bits});
    for (const auto& [choice, selector] : selectors_) wanted.push_back(selector);
    for (const Term term : wanted)
      if (mentioned(term) && !terms_.value(term)) query.asked.push_back(terms_.name(term));
  }
  return query;
}

Assignment Product::read(const Answer& answer) const {
  const auto value_of = [&](Term term) -> std::optional<Bits> {
    const auto found = answer.values.find(terms_.name(term));
    return found != answer.values.end() ? found->second : terms_.value(term);
  };
  Assignment assignment{.geometry = {problem_.question.dimensions},
                        .platform = fp_models::ieee(problem_.model)};
  const std::vector<Term> launch = launch_terms();
  for (unsigned d = 0; d < 3; ++d) {
    if (const auto& item = problem_.restriction.work_item)
      assignment.geometry.offset[d] = item->first.offset[d];
    assignment.position[d] = value_of(launch[d]).value_or(0) - assignment.geometry.offset[d];
    assignment.geometry.global[d] = value_of(launch[3 + d]).value_or(1);
    assignment.geometry.local[d] = value_of(launch[6 + d]).value_or(1);
  }
  for (const Read& read : reads_) {
    const std::optional<Bits> offset = value_of(read.offset);
    const std::optional<Bits> bits = value_of(read.bits);
    if (offset && bits)
      assignment.inputs.push_back({read.object, *offset, ir::size_of(terms_.type(read.bits)), *bits});
  }
  for (const auto& [choice, selector] : selectors_)
    if (const Bits picked = value_of(selector).value_or(0); offered_.contains({choice, picked}))
      assignment.platform[choice] = static_cast<std::uint8_t>(picked);
  return assignment;
}

}  // namespace cldrift::encoder
