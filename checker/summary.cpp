// From the ledger to a kernel's report.
#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "checker/inquiry.h"
#include "checker/wording.h"

namespace cldrift::checker {
namespace {

using ir::Assumption;
using ir::Opcode;
using report::Reason;
using State = Site::State;

auto order_of(const report::Place& place) { return std::tie(place.file, place.line, place.column); }

std::vector<std::string> assumptions(const Inquiry& inquiry) {
  const ir::Kernel& kernel = inquiry.model.kernel;
  const auto any_op = [&](auto test) { return std::ranges::any_of(kernel.ops, test); };
  const auto count_objects = [&](auto test) { return std::ranges::count_if(kernel.objects, test); };
  const bool floats = any_op([](const ir::Op& op) { return ir::is_float(op.type); });
  const bool arithmetic = any_op([](const ir::Op& op) { return ir::is_float_arithmetic(op.code); });
  const std::array<std::pair<Assumption, bool>, 14> used{{
      {Assumption::finite_inputs, arithmetic && !inquiry.subject.question.nonfinite_inputs},
      {Assumption::no_alias, count_objects([](const ir::Object& object) {
                               return object.role == ir::Role::buffer || object.role == ir::Role::image;
                             }) > 1},
      {Assumption::in_bounds, true},
      {Assumption::initialised,
       kernel.contains(Opcode::undefined) ||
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
      {Assumption::no_subnormals, std::ranges::any_of(inquiry.model.choices, &fp_models::Choice::dormant) ||
                                      (floats && kernel.contains(Opcode::image_read))},
      {Assumption::exact_images,
       count_objects([](const ir::Object& object) { return object.role == ir::Role::image; }) > 0},
      {Assumption::defined_division, any_op([&](const ir::Op& op) {
         return op.code >= Opcode::udiv && op.code <= Opcode::srem && !kernel.constant(op.args[1]);
       })},
  }};
  std::vector<std::string> names;
  for (const auto& [assumption, is_used] : used)
    if (is_used) names.emplace_back(ir::name_of(assumption));
  return names;
}

// One order is one finding, wherever it shows. The gravest stays, and takes over the causes of the others.
void merge_orders(std::vector<report::Finding>& gravest_first) {
  std::vector<report::Finding> kept;
  for (report::Finding& finding : gravest_first) {
    const auto same = std::ranges::find_if(kept, [&](const report::Finding& other) {
      return finding.check == report::Check::order_dependence && other.check == finding.check &&
             std::ranges::find_first_of(finding.causes, other.causes, same_cause) != finding.causes.end();
    });
    if (same == kept.end()) {
      kept.push_back(std::move(finding));
      continue;
    }
    for (const report::Cause& cause : finding.causes)
      if (finding.severity == same->severity &&
          std::ranges::none_of(same->causes,
                               [&](const report::Cause& other) { return same_cause(cause, other); }))
        same->causes.push_back(cause);
  }
  gravest_first = std::move(kept);
}

std::vector<report::Finding> findings(const Model& model, const Ledger& ledger) {
  // The drift that a lost compensation causes is no finding of its own.
  std::set<SourceKey> explained;
  for (const auto& [key, record] : ledger.records)
    if (record.finding && key.second == Parting::Kind::compensation)
      explained.insert(source_key(model, record.site));
  std::vector<report::Finding> all;
  for (const auto& [key, record] : ledger.records) {
    if (!record.finding || (key.second == Parting::Kind::drift && explained.contains(key.first))) continue;
    report::Finding& finding = all.emplace_back(*record.finding);
    const bool chosen = key.second == Parting::Kind::drift &&
                        std::ranges::any_of(finding.causes, [](const report::Cause& cause) {
                          return cause.freedom == name_of(fp_models::Freedom::native) ||
                                 cause.freedom == name_of(fp_models::Freedom::sampling);
                        });
    finding.severity = chosen ? Severity::low : record.tally.raise(finding.severity, key.second);
    finding.on_random = record.tally.on_random;
    finding.on_plain = record.tally.on_plain;
  }
  // A NaN that is born in one place and stored in several is one finding.
  const auto identity = [](const report::Finding& finding) {
    return std::tuple_cat(order_of(finding.place), std::tie(finding.check));
  };
  std::ranges::stable_sort(all, std::greater(), &report::Finding::severity);
  merge_orders(all);
  std::ranges::stable_sort(all, {}, identity);
  all.erase(std::ranges::unique(all, {}, identity).begin(), all.end());
  // So far the id is the finding's words without white space or line numbers. Equal ones are told apart by
  // their order.
  std::map<std::string, std::uint64_t> seen;
  for (report::Finding& finding : all)
    finding.id = fmt::format(
        "{:08x}", XXH3_64bits_withSeed(finding.id.data(), finding.id.size(), seen[finding.id]++) >> 32);
  return all;
}

class Sites {
 public:
  explicit Sites(const Inquiry& inquiry)
      : inquiry_(inquiry),
        model_(inquiry.model),
        in_doubt_(inquiry.ledger.in_doubt()),
        scheduled_(inquiry.dependence.scheduled()) {}

  void add_to(report::Kernel& kernel) const {
    for (const auto& [op, obstacle] : inquiry_.ledger.doubts)
      kernel.undecided.push_back({place_of(op), obstacle.reason, obstacle.message});
    for (const std::map<ValueId, Site>* sites : {&inquiry_.ledger.decisions, &inquiry_.ledger.stores}) {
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
    if (!inquiry_.ledger.doubts.empty()) return {.obstacle = inquiry_.ledger.doubts[0].second};
    if (inquiry_.dependence.is_decision[op] || site.proof.covers_flips) return site;
    if (in_doubt_[op])
      return {
          .obstacle = Obstacle{
              Reason::imprecise,
              "this store follows a decision that is not proved stable, and the jump has no small bound"}};
    if (inquiry_.dependence.taint[op] == Taint::value) return site;
    const ValueSet upstream = inquiry_.dependence.upstream(op, Through::data_and_control);
    for (const auto& [decision, earlier] : inquiry_.ledger.decisions)
      if (upstream[decision]) site.proof.engine = earlier.proof.engine;
    return site;
  }

  Obstacle obstacle_at(ValueId op, const Site& site) const {
    if (!inquiry_.ledger.doubts.empty()) return inquiry_.ledger.doubts[0].second;
    if (site.obstacle) return *site.obstacle;
    if (scheduled_[op] && inquiry_.reached[op])
      return {Reason::imprecise,
              "no order of the work-items was found that makes this differ, but none is ruled out"};
    return {Reason::budget, inquiry_.reached[op]
                                ? "no input was found that makes this differ, and no proof that none does"
                                : "no launch was found that gets here, and no proof that none does"};
  }

  void count(report::Kernel& kernel, ValueId op, const Site& site) const {
    if (site.state == State::open) {
      const Obstacle obstacle = obstacle_at(op, site);
      const std::string advice = obstacle.reason == Reason::budget || obstacle.reason == Reason::imprecise
                                     ? "; " + remedy(inquiry_, op)
                                     : "";
      kernel.undecided.push_back({place_of(op), obstacle.reason, obstacle.message + advice});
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
  report::Kernel kernel{source.name, report::place_of(source.spans[source.span]), inquiry.ledger.control(),
                        inquiry.ledger.results()};
  Sites(inquiry).add_to(kernel);
  kernel.findings = findings(inquiry.model, inquiry.ledger);
  kernel.outputs = gaps_of_outputs(inquiry);
  kernel.hints = inquiry.hints;
  if (kernel.control == report::Control::stable || kernel.results < report::Results::differ ||
      kernel.sites.proved > 0)
    kernel.assumes = assumptions(inquiry);
  return kernel;
}

}  // namespace cldrift::checker
