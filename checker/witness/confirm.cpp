#include "checker/witness/confirm.h"

#include <algorithm>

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
  Pursuit(Inquiry& inquiry, const Lead& lead, const Parting& parting, Severity severity, bool loses_digits)
      : inquiry_(inquiry),
        bench_(inquiry.bench),
        lead_(lead),
        wanted_(parting),
        severity_(severity),
        loses_digits_(loses_digits) {}

  std::array<Platform, 2> blamed_platforms;  // of the last finding

  // The smallest launch is tried first, and the causes are sought only once one stands.
  std::optional<report::Finding> confirm() {
    const Sample trimmed = lead_.sample.trimmed();
    for (const Sample* sample : {&trimmed, &lead_.sample}) {
      if (sample->shape.items() > max_witness_items || (sample != &trimmed && sample->shape == trimmed.shape))
        continue;
      if (!parts(*sample, bench_.whole_launch(), lead_.rigs)) continue;
      const std::array<Rig, 2> blamed = blame(*sample);
      for (const std::array<const Rig*, 2> rigs : {std::array{&blamed[0], &blamed[1]}, lead_.rigs})
        if (std::optional<report::Finding> finding = replay(*sample, rigs)) return finding;
    }
    return std::nullopt;
  }

  // The ledger learns of the witness, but no finding is made of it.
  bool confirm_unlisted() {
    is_listed_ = false;
    return std::ranges::any_of(std::array{lead_.sample.trimmed(), lead_.sample}, [&](const Sample& sample) {
      return sample.shape.items() <= max_witness_items && replay(sample, lead_.rigs);
    });
  }

  // The other work-items get zeros, if the launch stands that.
  std::optional<report::Finding> confirm_shrunk(std::uint64_t steps) {
    Shrinking how{
        [&](const Sample& sample) { return parts(sample, bench_.focus_of(sample), lead_.rigs).has_value(); },
        {},
        steps};
    if (lead_.origin == Origin::steered && wanted_.kind == Parting::Kind::decision &&
        !lead_.rigs[1]->reorders())
      how.boundary.emplace(
          Target{wanted_.site, *lead_.rigs[1], wanted_.consequence == Ending::barrier_divergence});
    Sample sample = shrink(inquiry_, lead_.sample, how);
    const std::array<Rig, 2> blamed = blame(sample);
    sweeps_ = severity_ != Severity::low && !lead_.rigs[1]->reorders();
    for (const bool blank : {true, false}) {
      sample.blank = blank;
      for (const Sample& each : {sample.trimmed(), sample})
        if (each.shape.items() <= max_witness_items)
          if (std::optional<report::Finding> finding = replay(each, {&blamed[0], &blamed[1]})) return finding;
    }
    return std::nullopt;
  }

 private:
  // The parting at the same site that is at least as grave, preferably in the work-item that showed it first.
  std::optional<Parting> among(std::vector<Parting> partings, const executor::Inputs& inputs) {
    const executor::Item focus =
        executor::item_at(inputs.geometry(), executor::global_id_of(lead_.sample.shape, wanted_.item));
    std::ranges::stable_partition(partings, [&](const Parting& parting) { return parting.item == focus; });
    for (Parting& parting : partings) {
      if (parting.site != wanted_.site || parting.kind != wanted_.kind) continue;
      const bool harmless =
          parting.gaps.empty() && parting.consequence == Ending::cleanly && !wanted_.gaps.empty();
      const Evidence evidence{inquiry_.subject, inquiry_.scales, bench_, parting, lead_.origin, true};
      if (!harmless && (severity_ == Severity::low || severity_of(evidence) >= severity_) &&
          (!loses_digits_ || loses_half_the_digits(evidence)))
        return std::move(parting);
    }
    return std::nullopt;
  }

  std::optional<Parting> parts(const executor::Inputs& inputs, const executor::Limits& limits,
                               std::array<const Rig*, 2> rigs) {
    const Ending ending = bench_.run_first(*rigs[0], inputs, limits).ending;
    if (ending != Ending::cleanly && !executor::is_consequence(ending)) return std::nullopt;
    last_ = bench_.run_second(*rigs[1]);
    return among(std::move(last_.partings), inputs);
  }

  // Returns choices to `ieee`, in ever smaller batches, for as long as the runs still part. Each try costs
  // the length of the kernel, so a long chain of causes that all matter is not tried to its end.
  std::array<Rig, 2> blame(const Sample& sample) {
    const std::uint64_t end = bench_.spent + inquiry_.budget.search_steps;
    std::array<Rig, 2> rigs{*lead_.rigs[0], *lead_.rigs[1]};
    const ValueSet upstream = inquiry_.dependence.upstream(wanted_.site, Through::data_and_control);
    const auto matters = [&](ChoiceId id) {
      return std::ranges::any_of(inquiry_.model.choices[id].ops, [&](ValueId op) { return upstream[op]; });
    };
    for (Rig& rig : rigs) {
      const auto drop = [&](std::span<const ChoiceId> batch) {
        Platform platform = rig.platform;
        for (const ChoiceId id : batch) platform[id] = 0;
        Rig before = std::exchange(rig, bench_.prepare(std::move(platform)));
        const bool still = parts(sample, bench_.focus_of(sample), {&rigs[0], &rigs[1]}).has_value();
        if (!still) rig = std::move(before);
        return still;
      };
      std::vector<ChoiceId> suspects = fp_models::departures(rig.platform);
      const auto bystanders = std::ranges::stable_partition(suspects, matters);
      if (!bystanders.empty() && drop(bystanders)) suspects.erase(bystanders.begin(), bystanders.end());
      for (std::size_t batch = suspects.size(); batch > 1;) {
        batch = (std::min(batch, suspects.size()) + 1) / 2;
        for (std::size_t at = 0; at < suspects.size() && suspects.size() > 1 && bench_.spent < end;) {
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
    return rigs;
  }

  // What is shown is what ran last: the launch as plain bytes, with exact sizes, from its first work-item to
  // its last.
  std::optional<report::Finding> replay(const Sample& sample, std::array<const Rig*, 2> rigs) {
    if (!parts(sample, bench_.whole_launch(), rigs)) return std::nullopt;
    const std::optional<ir::Launch> launch = launch_from(inquiry_.subject, sample, bench_.machines());
    if (!launch) return std::nullopt;
    const executor::LaunchInputs inputs(*launch);
    const std::optional<Parting> parting = parts(inputs, bench_.whole_launch(), rigs);
    if (!parting) return std::nullopt;
    note_witnessed(inquiry_, last_);
    inquiry_.ledger.witness(parting->site, lead_.engine);
    for (const Gap& gap : parting->gaps) inquiry_.ledger.witness(gap.store, lead_.engine);
    if (parting->consequence !=
        Ending::cleanly) {  // a run that never ends properly leaves no results to agree with
      const ValueSet affected = inquiry_.dependence.downstream(std::array{parting->site});
      for (const ValueId store : inquiry_.dependence.stores)
        if (affected[store] || parting->kind == Parting::Kind::ending)
          inquiry_.ledger.witness(store, lead_.engine);
    }
    if (!is_listed_) return report::Finding{};
    report::Finding finding = describe(inquiry_, {*launch, rigs, *parting, lead_.lost});
    finding.severity = severity_;
    finding.engine = lead_.engine;
    if (sweeps_) finding.sweep = sweep(inquiry_, {*launch, rigs, *parting});
    blamed_platforms = {rigs[0]->platform, rigs[1]->platform};
    finding.is_ordinary = rigs[0]->sane && rigs[1]->sane && lead_.sample.style != Style::extreme;
    return finding;
  }

  Inquiry& inquiry_;
  Bench& bench_;
  const Lead& lead_;
  const Parting& wanted_;
  Severity severity_;
  bool loses_digits_;
  bool sweeps_ = false;
  bool is_listed_ = true;
  Differences last_;
};

// Graver first; then one that changes a result, from a sane platform, on plain inputs.
int merit_of(const Parting& parting, const Sighting& sighting, const Lead& lead) {
  const Severity severity = sighting.severity;
  const bool ordinary = lead.rigs[1]->sane && lead.sample.style != Style::extreme;
  return 8 * static_cast<int>(severity) + (parting.gaps.empty() ? 0 : 4) + (ordinary ? 2 : 0) +
         ((lead.origin == Origin::plain && severity != Severity::low) || sighting.loses_digits ? 1 : 0);
}

// Says whether the record has got a better witness.
bool improve(Inquiry& inquiry, Record& record, const Lead& lead, const Parting& parting,
             const Sighting& sighting) {
  Pursuit pursuit(inquiry, lead, parting, sighting.severity, sighting.loses_digits);
  const bool is_better = merit_of(parting, sighting, lead) > record.merit;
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
  record.exhibit = {lead.sample, std::move(pursuit.blamed_platforms),
                    parting,     lead.origin,
                    lead.lost,   sighting.loses_digits};
  return true;
}

}  // namespace

std::vector<Sighting> pursue(Inquiry& inquiry, const Lead& lead) {
  for (const std::size_t side : {0U, 1U})
    if (const Platform& platform = lead.rigs[side]->platform;
        !lead.rigs[side]->reorders() && moved_to_side(inquiry.model, platform, side) != platform)
      return {};
  const auto [partings, widest] = inquiry.bench.run_second(*lead.rigs[1]);
  for (const auto& [object, gap] : widest)
    if (Widest& held = inquiry.widest[object]; gap > held.seen)
      held = {held.witnessed, gap, lead.sample, {lead.rigs[0]->platform, lead.rigs[1]->platform}};
  std::vector<Sighting> sightings;
  for (const Parting& parting : partings) {
    const Evidence evidence{inquiry.subject, inquiry.scales, inquiry.bench,
                            parting,         lead.origin,    lead.rigs[0]->sane && lead.rigs[1]->sane};
    sightings.push_back({parting.site, lead.rigs[1]->reorders() ? Parting::Kind::order : parting.kind,
                         severity_of(evidence),
                         parting.kind == Parting::Kind::drift && loses_half_the_digits(evidence)});
  }
  const std::uint64_t searching = inquiry.budget.search_steps * (1 + inquiry.budget.rounds_for_verdicts);
  bool disturbed = false;
  for (std::size_t i = 0; i < partings.size(); ++i) {
    const Parting& parting = partings[i];
    if (lead.lost && parting.gaps.empty()) continue;
    Record& record = lead.lost ? inquiry.ledger.record(*lead.lost, Parting::Kind::compensation)
                               : inquiry.ledger.record(parting.site, sightings[i].kind);
    const int merit = merit_of(parting, sightings[i], lead);
    const bool first_gap = !parting.gaps.empty() && std::ranges::any_of(parting.gaps, [&](const Gap& gap) {
      return inquiry.ledger.lacks_witness(gap.store);
    });
    if ((merit <= record.merit && !first_gap) || record.failures >= max_failures * (record.finding ? 1 : 4))
      continue;
    // One launch can part at every site of a long kernel, and each witness costs several runs of all of it.
    if (inquiry.spent_on_witnesses > (sightings[i].severity == Severity::low ? 4 : 8) * searching) continue;
    disturbed = true;
    const std::uint64_t before = inquiry.bench.spent;
    if (improve(inquiry, record, lead, parting, sightings[i])) {
      record.site = parting.site;
      record.merit = merit;
    } else {
      ++record.failures;
    }
    inquiry.spent_on_witnesses += inquiry.bench.spent - before;
  }
  if (disturbed) inquiry.bench.run_first(*lead.rigs[0], lead.sample, inquiry.bench.focus_of(lead.sample));
  return sightings;
}

// Warnings get most of the work, since people will read them.
void polish(Inquiry& inquiry) {
  Bench& bench = inquiry.bench;
  const std::uint64_t start = bench.spent;
  for (auto& [key, record] : inquiry.ledger.records) {
    if (!record.exhibit || !record.finding) continue;
    const Exhibit& exhibit = *record.exhibit;
    const bool is_low = record.tally.raise(record.finding->severity, key.second) == Severity::low;
    if (bench.spent > start + inquiry.budget.search_steps / (is_low ? 16 : 1)) continue;
    const std::array rigs{bench.prepare(exhibit.platforms[0]), bench.prepare(exhibit.platforms[1])};
    const Lead lead{
        exhibit.sample, {&rigs[0], &rigs[1]}, exhibit.origin, record.finding->engine, exhibit.lost};
    Pursuit pursuit(inquiry, lead, exhibit.parting, record.finding->severity, exhibit.loses_digits);
    if (std::optional<report::Finding> finding =
            pursuit.confirm_shrunk(inquiry.budget.search_steps / (is_low ? 64 : 4)))
      record.finding = std::move(finding);
  }
}

void witness_widest_gaps(Inquiry& inquiry) {
  Bench& bench = inquiry.bench;
  for (const Widest& widest : inquiry.widest) {
    if (widest.seen <= widest.witnessed || !widest.sample) continue;
    const std::array rigs{bench.prepare(widest.platforms[0]), bench.prepare(widest.platforms[1])};
    for (const Sample& sample : {widest.sample->trimmed(), *widest.sample}) {
      if (widest.seen <= widest.witnessed || sample.shape.items() > max_witness_items) continue;
      bench.run_first(rigs[0], sample, bench.whole_launch());
      const Differences differences = bench.run_second(rigs[1]);
      if (!differences.widest.empty() && launch_from(inquiry.subject, sample, bench.machines()))
        note_witnessed(inquiry, differences);
    }
  }
}

}  // namespace cldrift::checker
