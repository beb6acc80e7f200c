#include "checker/witness/confirm.h"

#include <algorithm>
#include <cmath>

#include "checker/witness/concretise.h"
#include "checker/witness/minimise_inputs.h"

namespace cldrift::checker {
namespace {

using executor::Ending;

constexpr unsigned max_failures = 12;
constexpr std::uint64_t bytes_for_low_findings = 8 << 20;

std::uint64_t bytes_of(const report::Witness& witness) {
  std::uint64_t bytes = 0;
  for (const report::Argument& argument : witness.args) bytes += argument.bytes.size();
  for (const report::Run& run : witness.runs)
    for (const auto& [name, output] : run.outputs) bytes += output.size();
  return bytes;
}

// A long kernel with strided buffers would fill gigabytes with witnesses. Each step in severity doubles the
// room, so that lesser findings never take that of graver ones.
bool has_room(const Inquiry& inquiry, const Sighting& sighting) {
  const int rank = sighting.severity == Severity::low ? (sighting.loses_digits ? 1 : 0)
                                                      : 1 + static_cast<int>(sighting.severity);
  return inquiry.witness_bytes < bytes_for_low_findings << rank;
}

void note_witnessed(Inquiry& inquiry, const Differences& differences) {
  for (const auto& [object, gap] : differences.widest)
    inquiry.widest[object].witnessed = std::max(inquiry.widest[object].witnessed, gap);
}

class Pursuit {
 public:
  Pursuit(Inquiry& inquiry, const Candidate& candidate, const Divergence& divergence, Severity severity,
          bool loses_digits)
      : inquiry_(inquiry),
        runner_(inquiry.runner),
        candidate_(candidate),
        wanted_(divergence),
        severity_(severity),
        loses_digits_(loses_digits) {}

  std::array<Platform, 2> blamed_platforms;  // of the last finding

  // The smallest launch is tried first, and the causes are sought only once one stands.
  std::optional<report::Finding> confirm() {
    const Sample trimmed = candidate_.sample.trimmed();
    for (const Sample* sample : {&trimmed, &candidate_.sample}) {
      if (sample->shape.items() > max_witness_items || (sample != &trimmed && sample->shape == trimmed.shape))
        continue;
      if (!parts(*sample, runner_.whole_launch(), candidate_.pair)) continue;
      const std::array<CompiledPlatform, 2> blamed = blame(*sample);
      for (const std::array<const CompiledPlatform*, 2> pair :
           {std::array{&blamed[0], &blamed[1]}, candidate_.pair})
        if (std::optional<report::Finding> finding = replay(*sample, pair)) return finding;
    }
    return std::nullopt;
  }

  // The verdicts learn of the witness, but no finding is made of it.
  bool confirm_unlisted() {
    is_listed_ = false;
    return std::ranges::any_of(
        std::array{candidate_.sample.trimmed(), candidate_.sample}, [&](const Sample& sample) {
          return sample.shape.items() <= max_witness_items && replay(sample, candidate_.pair);
        });
  }

  // The other work-items get zeros, if the launch stands that.
  std::optional<report::Finding> confirm_shrunk(std::uint64_t steps) {
    Shrinking how{[&](const Sample& sample) {
                    return parts(sample, runner_.focus_of(sample), candidate_.pair).has_value();
                  },
                  {},
                  steps};
    if (candidate_.origin == Origin::steered && wanted_.kind == Divergence::Kind::decision &&
        !candidate_.pair[1]->reorders())
      how.boundary.emplace(
          Boundary{wanted_.site, *candidate_.pair[1], wanted_.consequence == Ending::barrier_divergence});
    Sample sample = shrink(inquiry_, candidate_.sample, how);
    const std::array<CompiledPlatform, 2> blamed = blame(sample);
    sweeps_ = severity_ != Severity::low && !candidate_.pair[1]->reorders();
    for (const bool blank : {true, false}) {
      sample.blank = blank;
      for (const Sample& each : {sample.trimmed(), sample})
        if (each.shape.items() <= max_witness_items)
          if (std::optional<report::Finding> finding = replay(each, {&blamed[0], &blamed[1]})) return finding;
    }
    return std::nullopt;
  }

 private:
  // The divergence at the same site that is at least as grave, preferably in the work-item that showed it
  // first.
  std::optional<Divergence> among(std::vector<Divergence> divergences, const executor::Inputs& inputs) {
    const executor::Item focus =
        executor::item_at(inputs.geometry(), executor::global_id_of(candidate_.sample.shape, wanted_.item));
    std::ranges::stable_partition(divergences,
                                  [&](const Divergence& divergence) { return divergence.item == focus; });
    for (Divergence& divergence : divergences) {
      if (divergence.site != wanted_.site || divergence.kind != wanted_.kind) continue;
      const bool harmless =
          divergence.gaps.empty() && divergence.consequence == Ending::cleanly && !wanted_.gaps.empty();
      const Evidence evidence{inquiry_.subject, inquiry_.scales,   runner_,
                              divergence,       candidate_.origin, true};
      if (!harmless && (severity_ == Severity::low || severity_of(evidence) >= severity_) &&
          (!loses_digits_ || loses_half_the_digits(evidence)))
        return std::move(divergence);
    }
    return std::nullopt;
  }

  std::optional<Divergence> parts(const executor::Inputs& inputs, const executor::Limits& limits,
                                  std::array<const CompiledPlatform*, 2> pair) {
    const Ending ending = runner_.run_first(*pair[0], inputs, limits).ending;
    if (ending != Ending::cleanly && !executor::is_consequence(ending)) return std::nullopt;
    last_ = runner_.run_second(*pair[1]);
    return among(std::move(last_.divergences), inputs);
  }

  // Returns choices to `ieee`, in ever smaller batches, for as long as the runs still part. Each try costs
  // the length of the kernel, so a long chain of causes that all matter is not tried to its end.
  std::array<CompiledPlatform, 2> blame(const Sample& sample) {
    const std::uint64_t end = runner_.spent + inquiry_.budget.search_steps;
    std::array<CompiledPlatform, 2> pair{*candidate_.pair[0], *candidate_.pair[1]};
    const ValueSet upstream = inquiry_.dependence.upstream(wanted_.site, Through::data_and_control);
    const auto matters = [&](ChoiceId id) {
      return std::ranges::any_of(inquiry_.model.choices[id].ops, [&](ValueId op) { return upstream[op]; });
    };
    for (CompiledPlatform& compiled : pair) {
      const auto drop = [&](std::span<const ChoiceId> batch) {
        Platform platform = compiled.platform;
        for (const ChoiceId id : batch) platform[id] = 0;
        CompiledPlatform before = std::exchange(compiled, runner_.prepare(std::move(platform)));
        const bool still = parts(sample, runner_.focus_of(sample), {&pair[0], &pair[1]}).has_value();
        if (!still) compiled = std::move(before);
        return still;
      };
      std::vector<ChoiceId> suspects = fp_models::departures(compiled.platform);
      const auto bystanders = std::ranges::stable_partition(suspects, matters);
      if (!bystanders.empty() && drop(bystanders)) suspects.erase(bystanders.begin(), bystanders.end());
      for (std::size_t batch = suspects.size(); batch > 1;) {
        batch = (std::min(batch, suspects.size()) + 1) / 2;
        for (std::size_t at = 0; at < suspects.size() && suspects.size() > 1 && runner_.spent < end;) {
          const std::span<const ChoiceId> part =
              std::span(suspects).subspan(at, std::min(batch, suspects.size() - at));
          const auto first = suspects.begin() + static_cast<std::ptrdiff_t>(at);
          if (drop(part))
            suspects.erase(first, first + std::ssize(part));
          else
            at += batch;
        }
      }
    }
    return pair;
  }

  // What is shown is what ran last: the launch as plain bytes, with exact sizes, from its first work-item to
  // its last.
  std::optional<report::Finding> replay(const Sample& sample, std::array<const CompiledPlatform*, 2> pair) {
    if (!parts(sample, runner_.whole_launch(), pair)) return std::nullopt;
    const std::optional<ir::Launch> launch = launch_from(inquiry_.subject, sample, runner_.machines());
    if (!launch) return std::nullopt;
    const executor::LaunchInputs inputs(*launch);
    const std::optional<Divergence> divergence = parts(inputs, runner_.whole_launch(), pair);
    if (!divergence) return std::nullopt;
    note_witnessed(inquiry_, last_);
    inquiry_.verdicts.witness(divergence->site, candidate_.engine);
    for (const Gap& gap : divergence->gaps) inquiry_.verdicts.witness(gap.store, candidate_.engine);
    if (divergence->consequence !=
        Ending::cleanly) {  // a run that never ends properly leaves no results to agree with
      const ValueSet affected = inquiry_.dependence.downstream(std::array{divergence->site});
      for (const ValueId store : inquiry_.dependence.stores)
        if (affected[store] || divergence->kind == Divergence::Kind::ending)
          inquiry_.verdicts.witness(store, candidate_.engine);
    }
    if (!is_listed_) return report::Finding{};
    report::Finding finding = describe(inquiry_, {*launch, pair, *divergence, candidate_.lost});
    finding.severity = severity_;
    finding.engine = candidate_.engine;
    if (sweeps_) finding.sweep = sweep(inquiry_, {*launch, pair, *divergence});
    blamed_platforms = {pair[0]->platform, pair[1]->platform};
    finding.is_ordinary = pair[0]->sane && pair[1]->sane && candidate_.sample.style != Style::extreme;
    return finding;
  }

  Inquiry& inquiry_;
  PairRunner& runner_;
  const Candidate& candidate_;
  const Divergence& wanted_;
  Severity severity_;
  bool loses_digits_;
  bool sweeps_ = false;
  bool is_listed_ = true;
  Differences last_;
};

// Graver first; then one that changes a result, from a sane platform, on plain inputs.
int merit_of(const Divergence& divergence, const Sighting& sighting, const Candidate& candidate) {
  const Severity severity = sighting.severity;
  const bool ordinary = candidate.pair[1]->sane && candidate.sample.style != Style::extreme;
  return 8 * static_cast<int>(severity) + (divergence.gaps.empty() ? 0 : 4) + (ordinary ? 2 : 0) +
         ((candidate.origin == Origin::plain && severity != Severity::low) || sighting.loses_digits ? 1 : 0);
}

void count_gap(Tally& tally, const Divergence& divergence, const Candidate& candidate) {
  if (!candidate.pair[1]->sane || candidate.sample.style == Style::extreme ||
      candidate.origin == Origin::steered)
    return;
  Real widest = 0;
  for (const Gap& gap : divergence.gaps)
    if (!gap.is_nonfinite_flip()) widest = std::max(widest, std::fabs(gap.value(0) - gap.value(1)));
  if (std::isnormal(static_cast<double>(widest))) ++tally.gaps[std::ilogb(widest)];
}

// Says whether the record has got a better witness.
bool improve(Inquiry& inquiry, Record& record, const Candidate& candidate, const Divergence& divergence,
             const Sighting& sighting) {
  Pursuit pursuit(inquiry, candidate, divergence, sighting.severity, sighting.loses_digits);
  const bool is_better = merit_of(divergence, sighting, candidate) > record.merit;
  if (!record.finding && !has_room(inquiry, sighting)) {
    if (!pursuit.confirm_unlisted()) return false;
    record.is_unlisted = true;
    return is_better;
  }
  std::optional<report::Finding> finding = pursuit.confirm();
  if (!finding || !is_better) return false;
  if (!record.finding) inquiry.witness_bytes += bytes_of(finding->witness);
  record.finding = std::move(finding);
  record.is_unlisted = false;
  record.reproducer = {candidate.sample, std::move(pursuit.blamed_platforms),
                       divergence,       candidate.origin,
                       candidate.lost,   sighting.loses_digits};
  return true;
}

}  // namespace

std::vector<Sighting> pursue(Inquiry& inquiry, const Candidate& candidate) {
  for (const std::size_t side : {0U, 1U})
    if (const Platform& platform = candidate.pair[side]->platform;
        !candidate.pair[side]->reorders() && moved_to_side(inquiry.model, platform, side) != platform)
      return {};
  const auto [divergences, widest] = inquiry.runner.run_second(*candidate.pair[1]);
  for (const auto& [object, gap] : widest)
    if (Widest& held = inquiry.widest[object]; gap > held.seen)
      held = {
          held.witnessed, gap, candidate.sample, {candidate.pair[0]->platform, candidate.pair[1]->platform}};
  std::vector<Sighting> sightings;
  for (const Divergence& divergence : divergences) {
    const Evidence evidence{inquiry.subject,  inquiry.scales,
                            inquiry.runner,   divergence,
                            candidate.origin, candidate.pair[0]->sane && candidate.pair[1]->sane};
    sightings.push_back({divergence.site,
                         candidate.pair[1]->reorders() ? Divergence::Kind::order : divergence.kind,
                         severity_of(evidence),
                         divergence.kind == Divergence::Kind::drift && loses_half_the_digits(evidence)});
  }
  const std::uint64_t searching = inquiry.budget.search_steps * (1 + inquiry.budget.rounds_for_verdicts);
  bool disturbed = false;
  for (std::size_t i = 0; i < divergences.size(); ++i) {
    const Divergence& divergence = divergences[i];
    if (candidate.lost && divergence.gaps.empty()) continue;
    Record& record = candidate.lost ? inquiry.verdicts.record(*candidate.lost, Divergence::Kind::compensation)
                                    : inquiry.verdicts.record(divergence.site, sightings[i].kind);
    count_gap(record.tally, divergence, candidate);
    const int merit = merit_of(divergence, sightings[i], candidate);
    const bool first_gap =
        !divergence.gaps.empty() && std::ranges::any_of(divergence.gaps, [&](const Gap& gap) {
          return inquiry.verdicts.lacks_witness(gap.store);
        });
    if ((merit <= record.merit && !first_gap) || record.failures >= max_failures * (record.finding ? 1 : 4))
      continue;
    // One launch can part at every site of a long kernel, and each witness costs several runs of all of it.
    if (inquiry.spent_on_witnesses > (sightings[i].severity == Severity::low ? 4 : 8) * searching) continue;
    disturbed = true;
    const std::uint64_t before = inquiry.runner.spent;
    if (improve(inquiry, record, candidate, divergence, sightings[i])) {
      record.site = divergence.site;
      record.merit = merit;
    } else {
      ++record.failures;
    }
    inquiry.spent_on_witnesses += inquiry.runner.spent - before;
  }
  if (disturbed)
    inquiry.runner.run_first(*candidate.pair[0], candidate.sample, inquiry.runner.focus_of(candidate.sample));
  return sightings;
}

// Warnings get most of the work, since people will read them.
void polish(Inquiry& inquiry) {
  PairRunner& runner = inquiry.runner;
  const std::uint64_t start = runner.spent;
  for (auto& [key, record] : inquiry.verdicts.records) {
    if (!record.reproducer || !record.finding) continue;
    const Reproducer& reproducer = *record.reproducer;
    const bool is_low = record.tally.raise(record.finding->severity, key.second) == Severity::low;
    if (runner.spent > start + inquiry.budget.search_steps / (is_low ? 16 : 1)) continue;
    const std::array pair{runner.prepare(reproducer.platforms[0]), runner.prepare(reproducer.platforms[1])};
    const Candidate candidate{
        reproducer.sample, {&pair[0], &pair[1]}, reproducer.origin, record.finding->engine, reproducer.lost};
    Pursuit pursuit(inquiry, candidate, reproducer.divergence, record.finding->severity,
                    reproducer.loses_digits);
    if (std::optional<report::Finding> finding =
            pursuit.confirm_shrunk(inquiry.budget.search_steps / (is_low ? 64 : 4)))
      record.finding = std::move(finding);
  }
}

void witness_widest_gaps(Inquiry& inquiry) {
  PairRunner& runner = inquiry.runner;
  for (const Widest& widest : inquiry.widest) {
    if (widest.seen <= widest.witnessed || !widest.sample) continue;
    const std::array pair{runner.prepare(widest.platforms[0]), runner.prepare(widest.platforms[1])};
    for (const Sample& sample : {widest.sample->trimmed(), *widest.sample}) {
      if (widest.seen <= widest.witnessed || sample.shape.items() > max_witness_items) continue;
      runner.run_first(pair[0], sample, runner.whole_launch());
      const Differences differences = runner.run_second(pair[1]);
      if (!differences.widest.empty() && launch_from(inquiry.subject, sample, runner.machines()))
        note_witnessed(inquiry, differences);
    }
  }
}

}  // namespace cldrift::checker
