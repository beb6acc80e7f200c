// From the verdicts to a kernel's report.
#include <algorithm>

#include <fmt/format.h>

#include "checker/inquiry.h"

namespace cldrift::checker {
namespace {

using ir::Assumption;
using ir::Opcode;
using report::Reason;
using State = Site::State;

std::vector<std::string> assumptions(const Inquiry& inquiry) {
  const ir::Kernel& kernel = inquiry.model.kernel;
  const auto any_op = [&](auto test) { return std::ranges::any_of(kernel.ops, test); };
  const auto count_objects = [&](auto test) { return std::ranges::count_if(kernel.objects, test); };
  const bool floats = any_op([](const ir::Op& op) { return ir::is_float(op.type); });
  const bool arithmetic = any_op([](const ir::Op& op) {
    return ir::is_float_arithmetic(op.code) || (ir::is_float(op.type) && ir::computes(op.combine));
  });
  const std::array<std::pair<Assumption, bool>, 15> used{{
      {Assumption::finite_inputs, arithmetic && !inquiry.subject.question.nonfinite_inputs},
      {Assumption::no_alias, count_objects([](const ir::Object& object) {
                               return object.role == ir::Role::buffer || object.role == ir::Role::image;
                             }) > 1},
      {Assumption::in_bounds, true},
      {Assumption::initialised,
       kernel.contains(Opcode::undefined) || kernel.stores_undefined ||
           count_objects([](const ir::Object& object) { return !object.is_input() && !object.initial; }) > 0},
      {Assumption::race_free, !inquiry.race_free},
      {Assumption::int_ids, inquiry.race_free && !inquiry.subject.question.global_size &&
                                std::ranges::count(inquiry.subject.question.varies, true) > 0},
      {Assumption::sub_group_widths, any_op([](const ir::Op& op) {
         return op.code == Opcode::collective && op.scope == ir::Scope::sub_group;
       })},
      {Assumption::full_profile, arithmetic},
      {Assumption::folded_constants, floats},
      {Assumption::same_source, kernel.tests_device_macros},
      {Assumption::same_launch, any_op([](const ir::Op& op) {
         return ir::synchronises(op.code) ||
                (op.code == Opcode::query && static_cast<ir::Query>(op.mask) != ir::Query::global_id);
       })},
      {Assumption::no_subnormals, (arithmetic && inquiry.model.assumes_no_subnormals) ||
                                      (floats && kernel.contains(Opcode::image_read))},
      {Assumption::exact_images,
       count_objects([](const ir::Object& object) { return object.role == ir::Role::image; }) > 0},
      {Assumption::defined_division, any_op([&](const ir::Op& op) {
         return ir::is_integer_division(op.code) &&
                ((kernel.constant(op.args[1]).value_or(0) + 1) & ir::mask_of(op.type)) <= 1;
       })},
      {Assumption::defined_integers, kernel.has_partial_integer_ops},
  }};
  std::vector<std::string> names;
  for (const auto& [assumption, is_used] : used)
    if (is_used) names.emplace_back(ir::name_of(assumption));
  return names;
}

class Sites {
 public:
  explicit Sites(const Inquiry& inquiry)
      : inquiry_(inquiry),
        model_(inquiry.model),
        in_doubt_(inquiry.verdicts.in_doubt()),
        scheduled_(inquiry.dependence.scheduled()) {}

  void add_to(report::Kernel& kernel) const {
    for (const auto& [op, why_unknown] : inquiry_.verdicts.blockers)
      kernel.undecided.push_back({place_of(op), why_unknown.reason, why_unknown.message});
    for (const std::map<ValueId, Site>* sites : {&inquiry_.verdicts.decisions, &inquiry_.verdicts.stores}) {
      // One witness settles a place; a proof takes all its lanes and copies.
      std::map<SourceKey, std::pair<ValueId, Site>> places;
      const auto weight = [](const Site& site) {
        return site.state == State::witnessed ? 2 : (site.state == State::open ? 1 : 0);
      };
      for (const auto& [op, recorded] : *sites) {
        const Site site = settled(op, recorded);
        auto& held = places.try_emplace(source_key(model_, op), op, site).first->second;
        if (weight(site) > weight(held.second)) held = {op, site};
      }
      for (const auto& [key, entry] : places) count(kernel, entry.first, entry.second);
    }
    std::ranges::stable_partition(
        kernel.undecided, [](const report::Undecided& site) { return site.reason == Reason::unsupported; });
  }

 private:
  report::Place place_of(ValueId op) const { return report::place_of(model_.kernel.span_of(op)); }

  // A store's proof counts only with those of the decisions before it.
  Site settled(ValueId op, Site site) const {
    if (site.state != State::proved) return site;
    if (!inquiry_.verdicts.blockers.empty()) return {.why_unknown = inquiry_.verdicts.blockers[0].second};
    if (inquiry_.dependence.is_decision[op] || site.proof.covers_flips) return site;
    if (in_doubt_[op])
      return {
          .why_unknown = UnknownReason{
              Reason::imprecise,
              "this store follows a decision that is not proved stable, and the jump has no small bound"}};
    if (inquiry_.dependence.taint[op] == Taint::value) return site;
    const ValueSet upstream = inquiry_.dependence.upstream(op, Through::data_and_control);
    for (const auto& [decision, earlier] : inquiry_.verdicts.decisions)
      if (upstream[decision]) site.proof.engine = earlier.proof.engine;
    return site;
  }

  UnknownReason why_unknown_at(ValueId op, const Site& site) const {
    if (!inquiry_.verdicts.blockers.empty()) return inquiry_.verdicts.blockers[0].second;
    if (site.why_unknown) return *site.why_unknown;
    if (scheduled_[op] && inquiry_.reached[op])
      return {Reason::imprecise,
              "no order of the work-items was found that makes this differ, but none is ruled out"};
    return {Reason::budget, inquiry_.reached[op]
                                ? "no input was found that makes this differ, and no proof that none does"
                                : "no launch was found that gets here, and no proof that none does"};
  }

  void count(report::Kernel& kernel, ValueId op, const Site& site) const {
    if (site.state == State::open) {
      const UnknownReason why_unknown = why_unknown_at(op, site);
      const std::string advice =
          why_unknown.reason == Reason::budget || why_unknown.reason == Reason::imprecise
              ? "; " + undecided_hint(inquiry_, op)
              : "";
      kernel.undecided.push_back({place_of(op), why_unknown.reason, why_unknown.message + advice});
      ++kernel.sites.undecided;
      return;
    }
    ++(site.state == State::proved ? kernel.sites.proved : kernel.sites.witnessed);
    ++kernel.sites.by_engine[site.proof.engine];
  }

  const Inquiry& inquiry_;
  const Model& model_;
  ValueSet in_doubt_;
  ValueSet scheduled_;
};

}  // namespace

report::Kernel summarise(const Inquiry& inquiry) {
  const ir::Kernel& source = inquiry.model.kernel;
  report::Kernel kernel{source.name, report::place_of(source.spans[source.span]), inquiry.verdicts.control(),
                        inquiry.verdicts.results()};
  Sites(inquiry).add_to(kernel);
  kernel.findings = findings_of(inquiry);
  kernel.outputs = gaps_of_outputs(inquiry);
  kernel.hints = inquiry.hints;
  if (const auto unlisted = std::ranges::count_if(inquiry.verdicts.records,
                                                  [](const auto& entry) { return entry.second.is_unlisted; }))
    kernel.hints.push_back(
        fmt::format("its witnesses are large, so findings at {} more of its sites are left out", unlisted));
  if (kernel.control == report::Control::stable || kernel.results < report::Results::differ ||
      kernel.sites.proved > 0)
    kernel.assumes = assumptions(inquiry);
  return kernel;
}

}  // namespace cldrift::checker
