// From the records of the search to a kernel's findings: their final severity, one for each cause, with
// ids.
#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "checker/diagnose/ranking.h"
#include "checker/diagnose/source_names.h"

namespace cldrift::checker {
namespace {

using report::Check;
using report::Finding;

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

std::vector<Finding> one_for_each_cause(std::vector<Finding> gravest_first) {
  std::vector<Finding> kept;
  for (Finding& finding : gravest_first) {
    const auto same =
        std::ranges::find_if(kept, [&](const Finding& other) { return explains(other, finding); });
    if (same == kept.end()) {
      kept.push_back(std::move(finding));
      continue;
    }
    same->repeats.push_back(finding);
    same->repeats.insert(same->repeats.end(), finding.repeats.begin(), finding.repeats.end());
    if (is_jump(finding)) {
      same->notes.push_back({finding.place, "the same cause also shows here"});
    } else if (finding.severity == same->severity) {
      for (const report::Cause& cause : finding.causes)
        if (!has_cause(*same, cause)) same->causes.push_back(cause);
    }
  }
  return kept;
}

}  // namespace

std::vector<Finding> findings_of(const Problem& problem, const Records& records) {
  // The drift that a lost compensation causes is no finding of its own.
  std::set<SourceKey> explained;
  for (const auto& [key, record] : records)
    if (record.finding && key.second == Divergence::Kind::compensation)
      explained.insert(source_key(problem.model, record.site));
  std::vector<Finding> all;
  for (const auto& [key, record] : records) {
    if (!record.finding || (key.second == Divergence::Kind::drift && explained.contains(key.first))) continue;
    Finding& finding = all.emplace_back(*record.finding);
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
      finding.traits.usual_gap = static_cast<double>(usual(record.tally.gaps));
  }
  rank_among_others(problem, all);
  // A NaN that is born in one place and stored in several is one finding.
  const auto identity = [](const Finding& finding) {
    return std::tie(finding.place.file, finding.place.line, finding.place.column, finding.check);
  };
  std::ranges::stable_sort(all, std::greater(), &Finding::severity);
  std::ranges::stable_sort(all, {}, identity);
  all.erase(std::ranges::unique(all, {}, identity).begin(), all.end());
  std::ranges::stable_sort(all, std::greater(), &Finding::severity);
  all = one_for_each_cause(std::move(all));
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
