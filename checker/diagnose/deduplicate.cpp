// From the records of the search to a kernel's findings: their final severity, one for each cause, with
// ids.
#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "checker/diagnose/ranking.h"
#include "checker/diagnose/source_names.h"
#include "ir/print.h"

namespace cldrift::checker {
namespace {

using report::Check;
using report::Finding;

constexpr int max_lines_apart = 2;
constexpr int max_lanes_apart = 3;

bool has_cause(const Finding& finding, const report::Cause& cause) {
  return std::ranges::any_of(finding.causes,
                             [&](const report::Cause& own) { return same_cause(own, cause); });
}

bool is_jump(const Finding& finding) {
  return is_flip(finding.check) || finding.check == Check::nonfinite_flip;
}

// One order is one finding, wherever it shows. So are the flips that pinning the causes of one would remove.
// But an overrun or a hang never hides behind a finding that has none.
bool explains(const Finding& graver, const Finding& other) {
  if (!other.traits.ending.empty() && graver.traits.ending.empty()) return false;
  const auto is_shared = [&](const report::Cause& cause) { return has_cause(graver, cause); };
  if (graver.check == Check::order_dependence && other.check == graver.check)
    return std::ranges::any_of(other.causes, is_shared);
  return is_jump(graver) && is_jump(other) && other.severity != Severity::low &&
         (graver.check == Check::nonfinite_flip) == (other.check == Check::nonfinite_flip) &&
         std::ranges::any_of(other.causes, is_shared);
}

// What an operation and its operands are, but not which constants or inputs they take.
std::string outline_of(const Model& model, ValueId id, int depth = 2) {
  const ir::Op& op = model.kernel[id];
  std::string outline = fmt::format("{} {}(", name_of(op.code), op.name);
  const bool goes_on = depth > 0 && op.code != ir::Opcode::phi && !ir::reads_memory(op.code);
  for (const ValueId arg : goes_on ? std::span(op.args) : std::span<const ValueId>())
    if (model.kernel[arg].type != ir::Type::ptr) outline += outline_of(model, arg, depth - 1);
  return outline + ')';
}

struct Sited {
  Finding finding;
  ValueId site;
  std::vector<ValueId> causes;
};

std::vector<ValueId> causes_of(const Model& model, const Record& record) {
  std::vector<ValueId> ops;
  for (const Platform& platform :
       record.reproducer ? std::span(record.reproducer->platforms) : std::span<const Platform>())
    for (const ChoiceId id : fp_models::departures(platform))
      if (model.choices[id].freedom != fp_models::Freedom::schedule)
        std::ranges::copy(model.choices[id].ops, std::back_inserter(ops));
  return ops;
}

// Two jumps are one fault if the inexact value that causes one also reaches the other.
bool share_a_value(const Problem& problem, const Sited& graver, const Sited& other) {
  const auto reaches = [&](const Sited& from, const Sited& to) {
    const ValueSet upstream = problem.dependence.upstream(to.site, Through::data);
    return std::ranges::any_of(from.causes, [&](ValueId cause) { return upstream[cause]; });
  };
  return is_jump(graver.finding) && is_jump(other.finding) && other.finding.severity != Severity::low &&
         (other.finding.traits.ending.empty() || !graver.finding.traits.ending.empty()) &&
         (reaches(graver, other) || reaches(other, graver));
}

bool share_an_input(const Problem& problem, ValueId a, ValueId b) {
  const std::array upstream{problem.dependence.upstream(a, Through::data),
                            problem.dependence.upstream(b, Through::data)};
  const ir::Kernel& kernel = problem.model.kernel;
  return std::ranges::any_of(kernel.placed(), [&](ValueId id) {
    return upstream[0][id] && upstream[1][id] && ir::is_float(kernel[id].type);
  });
}

// As `x / scale` and `y / scale` are.
bool have_twin_causes(const ir::Kernel& kernel, const Sited& a, const Sited& b) {
  const auto are_alike = [&](ValueId first, ValueId second) {
    const ir::Op& one = kernel[first];
    const ir::Op& other = kernel[second];
    if (one.code != other.code || one.name != other.name || one.args.size() != other.args.size())
      return false;
    for (std::size_t i = 0; i < one.args.size(); ++i)
      if (one.args[i] == other.args[i] && !kernel.constant(one.args[i])) return true;
    return false;
  };
  return std::ranges::find_first_of(a.causes, b.causes, are_alike) != a.causes.end();
}

// One fault that is written out for each lane, axis or output; or the steps of one compensated sum.
bool are_twins(const Problem& problem, const Sited& a, const Sited& b) {
  const Check check = a.finding.check;
  if ((check != b.finding.check && !(is_flip(check) && is_flip(b.finding.check))) ||
      b.finding.severity == Severity::low || a.finding.place.file != b.finding.place.file ||
      a.finding.traits.ending != b.finding.traits.ending)
    return false;
  const auto lines_apart =
      std::abs(static_cast<int>(a.finding.place.line) - static_cast<int>(b.finding.place.line));
  const ir::Kernel& kernel = problem.model.kernel;
  const bool is_alike = outline_of(problem.model, a.site) == outline_of(problem.model, b.site);
  if (check == Check::order_dependence)
    return a.finding.severity == b.finding.severity &&
           (lines_apart == 0 || (is_alike && lines_apart <= max_lanes_apart));
  if (lines_apart == 0) return true;
  if (check == Check::lost_compensation)
    return kernel.span_of(a.site).function == kernel.span_of(b.site).function;
  if (check == Check::result_drift)
    return (is_alike &&
            (lines_apart <= max_lines_apart || problem.model.flow.targets[kernel[a.site].args[0]] ==
                                                   problem.model.flow.targets[kernel[b.site].args[0]])) ||
           (!problem.question.has_tolerance() && share_an_input(problem, a.site, b.site));
  return (is_alike && (lines_apart <= max_lines_apart || share_an_input(problem, a.site, b.site))) ||
         have_twin_causes(kernel, a, b);
}

// A NOLINT at the cause of one twin must not silence the other.
void note_own_places(Finding& finding) {
  if (finding.own_places) return;
  std::vector<report::Place>& places = finding.own_places.emplace();
  for (const report::Cause& cause : finding.causes) places.push_back(cause.place);
  for (const report::Note& note : finding.notes)
    if (!is_at(finding.place, note.place) && std::ranges::none_of(finding.repeats, [&](const auto& other) {
          return is_at(other.place, note.place);
        }))
      places.push_back(note.place);
}

// A repeat shares causes with the finding that explains it, but may be reached through other calls.
report::Route route_to(const Finding& repeat, const Finding& explaining) {
  report::Route route;
  for (const report::Note& note : repeat.notes) route.places.push_back(note.place);
  for (const report::Cause& cause : repeat.causes) {
    route.places.push_back(cause.place);
    std::ranges::copy(cause.calls, std::back_inserter(route.places));
  }
  for (const report::Cause& cause : explaining.causes) route.places.push_back(cause.place);
  return route;
}

// A trial looks for its own fault by its place, so there twins stay apart.
std::vector<Finding> one_for_each_fault(const Problem& problem, std::vector<Sited> gravest_first) {
  std::vector<Sited> kept;
  std::vector<std::pair<const Sited*, std::size_t>> twins;  // each with the one that is kept for it
  for (Sited& next : gravest_first) {
    const Finding& finding = next.finding;
    auto found =
        std::ranges::find_if(kept, [&](const Sited& other) { return explains(other.finding, finding); });
    const bool is_explained = found != kept.end();
    if (!is_explained && !problem.settings.is_trial)
      found = std::ranges::find_if(kept, [&](const Sited& other) { return are_twins(problem, other, next); });
    // The third axis may be too far from the first, but not from the second.
    for (const auto& [twin, index] : twins)
      if (found == kept.end() && are_twins(problem, *twin, next))
        found = kept.begin() + static_cast<std::ptrdiff_t>(index);
    const bool is_twin = found != kept.end();
    if (is_twin && !is_explained) twins.emplace_back(&next, found - kept.begin());
    if (!is_twin && !problem.settings.is_trial)
      found =
          std::ranges::find_if(kept, [&](const Sited& other) { return share_a_value(problem, other, next); });
    if (found == kept.end()) {
      kept.push_back(std::move(next));
      continue;
    }
    Finding& same = found->finding;
    if (is_explained) {
      next.finding.routes = {route_to(finding, same)};
    } else {
      note_own_places(same);
      note_own_places(next.finding);
    }
    same.repeats.push_back(finding);
    same.repeats.insert(same.repeats.end(), finding.repeats.begin(), finding.repeats.end());
    if (!is_explained && finding.check == Check::order_dependence && finding.message != same.message)
      same.notes.push_back({finding.place, "here too, " + finding.message});
    else if (!is_twin)
      same.notes.push_back({finding.place, "one inexact value reaches both places; here " + finding.message});
    else if (!is_explained || is_jump(finding))
      same.notes.push_back(
          {finding.place, is_explained ? "the same cause also shows here" : "the same fault is here too"});
    if (is_jump(finding) || finding.severity != same.severity) continue;
    for (const report::Cause& cause : finding.causes)
      if (!has_cause(same, cause)) same.causes.push_back(cause);
  }
  std::vector<Finding> findings;
  findings.reserve(kept.size());
  for (Sited& each : kept) findings.push_back(std::move(each.finding));
  return findings;
}

}  // namespace

std::vector<Finding> findings_of(const Problem& problem, const Records& records) {
  // The drift that a lost compensation causes is no finding of its own.
  std::set<SourceKey> explained;
  for (const auto& [key, record] : records)
    if (record.finding && key.second == Divergence::Kind::compensation &&
        record.finding->severity != Severity::low)
      explained.insert(source_key(problem.model, record.site));
  std::vector<Finding> all;
  std::vector<Sited> sited;
  for (const auto& [key, record] : records) {
    if (!record.finding || (key.second == Divergence::Kind::drift && explained.contains(key.first))) continue;
    Finding& finding = all.emplace_back(*record.finding);
    sited.push_back({.site = record.reproducer ? record.reproducer->lost.value_or(record.site) : record.site,
                     .causes = causes_of(problem.model, record)});
    if (const Severity raised = record.tally.raise(finding.severity, key.second); raised != finding.severity)
      rank(finding, {.severity = raised});
    if (const std::optional<Rank> last = final_rank_of(problem, record, finding)) rank(finding, *last);
    for (const report::Run& run : finding.witness.runs)
      if (run.ends != name_of(executor::Ending::cleanly)) finding.traits.ending = run.ends;
    finding.on_random = record.tally.on_random;
    finding.on_plain = record.tally.on_plain;
    for (const auto& [exponent, count] : record.tally.gaps)
      finding.traits.gaps_seen += static_cast<unsigned>(count);
    if (finding.traits.gaps_seen > 0)
      finding.traits.usual_gap = static_cast<double>(usual(record.tally.gaps, 2));
  }
  rank_among_others(problem, all);
  // A NaN that is born in one place and stored in several is one finding.
  const auto identity = [](const Finding& finding) {
    return std::tie(finding.place.file, finding.place.line, finding.place.column, finding.check);
  };
  const auto severity = [](const Sited& each) { return each.finding.severity; };
  const auto place = [&](const Sited& each) { return identity(each.finding); };
  for (std::size_t i = 0; i < all.size(); ++i) sited[i].finding = std::move(all[i]);
  std::ranges::stable_sort(sited, std::greater(), severity);
  std::ranges::stable_sort(sited, {}, place);
  sited.erase(std::ranges::unique(sited, {}, place).begin(), sited.end());
  std::ranges::stable_sort(sited, std::greater(), severity);
  all = one_for_each_fault(problem, std::move(sited));
  std::ranges::stable_sort(all, {}, identity);
  // So far the id is the finding's words without white space or line numbers. Equal ones are told apart by
  // their order.
  std::map<std::string, std::uint64_t> seen;
  const auto hash = [&](std::string& id) {
    id = fmt::format("{:08x}", XXH3_64bits_withSeed(id.data(), id.size(), seen[id]++) >> 32);
  };
  for (Finding& finding : all) hash(finding.id);
  for (Finding& finding : all)
    for (report::Occurrence& repeat : finding.repeats) hash(repeat.id);
  return all;
}

}  // namespace cldrift::checker
