// Runs whole launches, to see whether any is well defined, and whether a host can avoid each race.
#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "checker/diagnose/source_names.h"
#include "checker/search/cross_build.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using executor::Race;
using fp_models::Schedule;
using Pair = std::array<ValueId, 2>;

constexpr unsigned launches_surveyed = 12;
constexpr unsigned launches_tried = 192;
constexpr std::size_t samples_kept = 8;
constexpr std::uint64_t max_items = 1 << 16;

Pair pair_of(const Race& race) {
  return {std::min(race.ops[0], race.ops[1]), std::max(race.ops[0], race.ops[1])};
}

std::string label_of(Schedule schedule) {
  if (schedule.lock_step) return fmt::format("when {} lanes run in lock step", schedule.sub_group_size);
  if (schedule.stale_reads) return "when a read misses the write";
  if (schedule.arrival == fp_models::Arrival::backward) return "when work-items run in reverse order";
  return schedule.sub_group_size == 0 ? "when work-items run one by one"
                                      : fmt::format("in sub-groups of {}", schedule.sub_group_size);
}

class Survey {
 public:
  // Sub-groups have this width throughout; zero is the usual one.
  Survey(SearchState& state, std::uint8_t width)
      : state_(state),
        kernel_(state.problem.model.kernel),
        schedule_{.sub_group_size = width},
        watched_(kernel_.ops.size()),
        tape_(tape()) {}

  void run() {
    const std::uint64_t start = state_.runner.spent;
    const std::uint64_t end = start + state_.problem.budget.launch_steps / 2;
    for (unsigned round = 0; round < launches_tried && state_.runner.spent < end; ++round) {
      const bool suspects =
          std::ranges::any_of(suspects_, [&](const auto& entry) { return entry.second.stands(); });
      const bool surveyed =
          round >= launches_surveyed || state_.runner.spent > start + state_.problem.budget.search_steps / 8;
      if (is_well_defined_ && !suspects && surveyed) break;
      // Plain inputs would hide races, since a store of what is there already is none.
      Sample sample = draw_sample(state_.subject, random_, 12 + 3 * round);
      if (sample.style >= Style::plain) sample.style = Style::positive;
      visit(sample);
    }
    try_other_shapes();
    const bool shown = state_.problem.model.latitude.has(fp_models::Freedom::schedule) && show_races();
    if (schedule_.sub_group_size != 0 || shown) return;
    if (is_well_defined_)
      tell_expectation();
    else
      doubt();
  }

 private:
  struct Suspect {
    Race race;
    std::vector<Sample> samples;  // in which it races
    bool avoided = false;
    bool is_up_to_host = false;

    bool stands() const { return !avoided && !is_up_to_host; }
  };

  executor::Tape tape() const {
    return {state_.problem.model, fp_models::ieee(state_.problem.model), watched_, schedule_};
  }
  executor::Machine& machine() { return state_.runner.machine(0); }

  const executor::Outcome& launch(const Sample& sample) {
    const executor::Outcome& outcome = machine().run(
        tape_, sample, {.steps = state_.problem.budget.launch_steps / 8, .stops_at_race = false});
    state_.runner.spent += 100 + outcome.steps + 10 * machine().memory().inputs_read().size();
    return outcome;
  }

  // A launch says that a race can be avoided only if two work-items that could have raced both got there.
  bool exercises(const Race& race) {
    const bool local = kernel_.objects[race.place.object].space == ir::Space::local;
    std::map<std::uint64_t, std::array<std::set<executor::Item>, 2>> by_group;
    for (const executor::Event& event : machine().outcome().events) {
      auto& [first, second] = by_group[local ? event.item / machine().geometry().items_per_group() : 0];
      if (event.op == race.ops[0]) first.insert(event.item);
      if (event.op == race.ops[1]) second.insert(event.item);
      if (!first.empty() && !second.empty() && (first.size() > 1 || first != second)) return true;
    }
    return false;
  }

  // Where an input moves an address, a host may know of arguments that no search would find.
  bool follows_inputs(ValueId access) const {
    const ir::Op& op = kernel_[access];
    const std::span address =
        op.code == ir::Opcode::image_write ? std::span(op.args).subspan(2) : std::span(op.args).first(1);
    return std::ranges::any_of(address, [&](ValueId part) {
      const ValueSet upstream = state_.problem.dependence.upstream(part, Through::data);
      for (const ir::ObjectId id : kernel_.objects.ids())
        if (kernel_.objects[id].is_input() && !state_.problem.question.restricts(id) &&
            std::ranges::any_of(state_.problem.model.flow.readers[id],
                                [&](ValueId read) { return upstream[read]; }))
          return true;
      return false;
    });
  }

  // A run that goes on to leave its memory may have raced only for that.
  void record_race(const Race& race, Ending ending) {
    const auto broken = [&] {
      return ending == Ending::cleanly ? Assumptions{} : Assumptions{ir::Assumption::in_bounds};
    };
    const auto text = [&] {
      return fmt::format("work-items {} and {} of {} race on {}", race.items[0], race.items[1],
                         machine().geometry().items(),
                         kernel_.objects[race.place.object].element_name(race.place.offset));
    };
    state_.verdicts.witness_race(race.ops, {.broken = broken, .text = text});
  }

  void visit(const Sample& sample) {
    const ir::Question& question = state_.problem.question;
    const bool single = question.global_size ? *question.global_size == ir::Extent{1, 1, 1}
                                             : std::ranges::count(question.varies, true) == 0;
    if ((sample.shape.items() == 1 && !single) || sample.shape.items() > max_items) return;
    const executor::Outcome& outcome = launch(sample);
    const std::vector<Race> races = machine().memory().races;
    if (!races.empty()) record_race(races[0], outcome.ending);
    // A launch in which no work-item gets as far as a store is clean for no good reason.
    is_well_defined_ |=
        outcome.ending == Ending::cleanly && races.empty() && !machine().memory().results().empty();
    failures_.emplace(races.empty() ? outcome.ending : Ending::race,
                      races.empty() ? outcome.ended_at : races[0].ops[1]);
    if (outcome.ending != Ending::cleanly) return;
    for (auto& [pair, suspect] : suspects_)
      suspect.avoided =
          suspect.avoided || (std::ranges::count(races, pair, pair_of) == 0 && exercises(suspect.race));
    const std::size_t known = suspects_.size();
    for (const Race& race : races) {
      const auto [entry, fresh] = suspects_.try_emplace(pair_of(race), Suspect{race});
      Suspect& suspect = entry->second;
      if (fresh) suspect.is_up_to_host = follows_inputs(race.ops[0]) || follows_inputs(race.ops[1]);
      if (suspect.samples.size() < samples_kept) suspect.samples.push_back(sample);
      watched_[race.ops[0]] = watched_[race.ops[1]] = true;
    }
    if (suspects_.size() > known) tape_ = tape();
  }

  // Many hosts launch groups that are one row, or only half as many rows as columns.
  void try_other_shapes() {
    const ir::Question& question = state_.problem.question;
    const auto suspect = std::ranges::find_if(
        suspects_, [&](const auto& entry) { return entry.second.stands() || !is_well_defined_; });
    if (suspect == suspects_.end() || std::ranges::count(question.varies, true) < 2) return;
    for (const Sample& racing : std::vector(suspect->second.samples)) {
      for (unsigned d = 0; d < 3; ++d) {
        Sample sample = racing;
        ir::Geometry& shape = sample.shape;
        if (!question.local_size) {
          for (unsigned e = 0; e < 3; ++e)
            shape.local[e] = e == d ? 1 : std::gcd(shape.global[e], std::uint64_t{8});
          visit(sample);
        }
        for (; !question.global_size && shape.global[d] % (2 * shape.local[d]) == 0; visit(sample))
          shape.global[d] /= 2;
      }
    }
  }

  // What the author is likeliest to have seen comes first: a GPU's lock step, or the order of the source.
  std::vector<std::array<Schedule, 2>> schedules_for(const Race& race) const {
    Schedule stale = schedule_;
    stale.stale_reads = true;
    Schedule backward = schedule_;
    backward.arrival = fp_models::Arrival::backward;
    const Schedule wide{.sub_group_size = std::max<std::uint8_t>(schedule_.sub_group_size, 32),
                        .lock_step = true};
    const Schedule narrow{
        .sub_group_size = schedule_.sub_group_size != 0 ? schedule_.sub_group_size : std::uint8_t{8},
        .lock_step = true};
    std::vector<std::array<Schedule, 2>> pairs{
        {schedule_, backward}, {schedule_, stale}, {schedule_, narrow}};
    if (kernel_.required_sub_group_size)
      pairs.back()[1].sub_group_size = static_cast<std::uint8_t>(*kernel_.required_sub_group_size);
    else if (kernel_.objects[race.place.object].space == ir::Space::local)
      pairs.insert(pairs.begin(), {{wide, narrow}, {wide, schedule_}});
    return pairs;
  }

  // With the raced object itself, if that is a result.
  std::vector<ir::ObjectId> results_written_by(const ValueSet& ops) const {
    std::vector<ir::ObjectId> results;
    for (const ir::ObjectId id : kernel_.objects.ids())
      if (std::ranges::any_of(state_.problem.model.flow.writers[id],
                              [&](ValueId write) { return ops[write]; }))
        results.push_back(id);
    return results;
  }

  std::optional<Shown> show_race(const Suspect& suspect) {
    const ValueSet affected = state_.problem.dependence.downstream(suspect.race.ops);
    const std::vector<ir::ObjectId> results = results_written_by(affected);
    for (const Sample& sample : suspect.samples) {
      for (const auto& [first, second] : schedules_for(suspect.race)) {
        const Contrast contrast{
            {{{&state_.problem.model, sample.shape, first, label_of(first)},
              {&state_.problem.model, sample.shape, second, label_of(second)}}},
            true,
            [&](const Gap& gap) { return std::ranges::count(results, gap.place.object) != 0; }};
        std::optional<Shown> shown = show(state_, contrast, sample);
        if (!shown) continue;
        for (std::size_t run = 0; run < 2; ++run)
          shown->finding.witness.runs[run].choices.push_back("schedule: " + contrast.sides.at(run).label);
        return shown;
      }
    }
    return std::nullopt;
  }

  // The races that no launch avoids. Those that share an access are one.
  std::vector<std::vector<const Suspect*>> distinct_races() const {
    std::vector<std::vector<const Suspect*>> races;
    for (const auto& [pair, suspect] : suspects_) {
      if (!suspect.stands()) continue;
      const auto is_apart = [&, &own = pair](const std::vector<const Suspect*>& race) {
        return std::ranges::none_of(race, [&](const Suspect* other) {
          return std::ranges::find_first_of(own, other->race.ops, [&](ValueId a, ValueId b) {
                   return source_key(state_.problem.model, a) == source_key(state_.problem.model, b);
                 }) != own.end();
        });
      };
      const auto linked = std::ranges::stable_partition(races, is_apart);
      std::vector<const Suspect*> joined;
      for (const std::vector<const Suspect*>& race : linked)
        joined.insert(joined.end(), race.begin(), race.end());
      joined.push_back(&suspect);
      races.erase(linked.begin(), linked.end());
      races.push_back(std::move(joined));
    }
    return races;
  }

  // Each is a finding, if a result shows it.
  bool show_races() {
    bool any = false;
    for (const std::vector<const Suspect*>& suspects : distinct_races()) {
      std::optional<Shown> shown = show_race(*suspects[0]);
      if (!shown) continue;
      const Race& race = suspects[0]->race;
      report::Finding& finding = shown->finding;
      finding.severity = Severity::high;
      finding.message = fmt::format("work-items race on '{}', and the result shows it",
                                    kernel_.objects[race.place.object].name);
      anchor(finding, kernel_, race.ops[1], std::move(shown->note));
      std::vector<ValueId> racing;
      // One access in a helper can race on several objects, and each counts.
      std::set<std::pair<SourceKey, ir::ObjectId>> listed{
          {source_key(state_.problem.model, race.ops[1]), race.place.object}};
      std::set<ir::ObjectId> named{race.place.object};
      for (const Suspect* suspect : suspects) {
        const ir::ObjectId object = suspect->race.place.object;
        for (const ValueId op : suspect->race.ops) {
          add_cause(finding, kernel_, racing.emplace_back(op), fp_models::Freedom::schedule,
                    "made before or after another work-item's access");
          if (!listed.emplace(source_key(state_.problem.model, op), object).second) continue;
          report::Finding other{{.check = finding.check, .severity = finding.severity}};
          anchor(other, kernel_, op, "");
          finding.repeats.push_back(other);
          if (named.insert(object).second)
            finding.notes.push_back(
                {other.place, fmt::format("they also race on '{}' here", kernel_.objects[object].name)});
        }
      }
      state_.record(race.ops[1], Divergence::Kind::order) = {std::move(finding), race.ops[1], max_merit};
      doubt_decisions_after(racing);
      any = true;
    }
    return any;
  }

  void doubt_decisions_after(const std::vector<ValueId>& racing) {
    const ValueSet affected = state_.problem.dependence.downstream(racing);
    for (const ValueId id : kernel_.placed())
      if (affected[id] && is_discrete(kernel_[id]) && !state_.verdicts.is_void())
        state_.verdicts.add({id,
                             {report::Reason::vacuous,
                              "this follows a race, and proofs assume that there is none; repair the race"}});
  }

  // A race that one integer argument decides shows what the kernel expects of its host.
  void tell_expectation() {
    for (const auto& [pair, suspect] : suspects_) {
      if (!suspect.avoided || suspect.samples.empty()) continue;
      for (const ir::ObjectId id : kernel_.objects.ids()) {
        const ir::Object& object = kernel_.objects[id];
        if (object.role != ir::Role::value || object.layout.fields.size() != 1 ||
            state_.problem.question.restricts(id) || ir::is_float(object.layout.fields[0].scalar.type))
          continue;
        const auto avoids = [&](Sample sample) {
          const ir::Scalar scalar = object.layout.fields[0].scalar;
          if (scalar.value(sample.value({id}, scalar)) >= static_cast<Real>(sample.shape.global[0]))
            return false;
          sample.pinned[{id}] = sample.shape.global[0];
          return launch(sample).ending == Ending::cleanly && machine().memory().races.empty() &&
                 exercises(suspect.race);
        };
        if (!std::ranges::all_of(suspect.samples, avoids)) continue;
        state_.hints.push_back(
            fmt::format("assumes that '{}' is at least the global size; with less, line {} races",
                        object.name, kernel_.span_of(suspect.race.ops[1]).line));
        return;
      }
    }
  }

  // A proof assumes no race and no bad access. That says nothing of a kernel that has one in every launch.
  void doubt() {
    Verdicts& verdicts = state_.verdicts;
    if (verdicts.control() != report::Control::stable && verdicts.results() >= report::Results::differ)
      return;
    const auto doubt_if = [&](Ending ending, const char* message) {
      if (!verdicts.is_void() && failures_.contains(ending))
        verdicts.add({failures_[ending], {report::Reason::vacuous, message}});
    };
    doubt_if(Ending::race,
             "work-items race here in every launch tried; state the sizes and ranges that avoid it");
    // These may only mean that the search did not find the sizes that a host would pass.
    if (failures_.contains(Ending::steps_spent) || failures_.contains(Ending::out_of_bounds) ||
        failures_.contains(Ending::cleanly))
      return;
    doubt_if(Ending::barrier_divergence,
             "part of a group skips this barrier in every launch tried; state the local size that it needs");
    doubt_if(
        Ending::uninitialised,
        "this uses an uninitialised or unspecified value in every launch tried; set the value, or state the "
        "sizes that do");
    doubt_if(Ending::misaligned,
             "this address is misaligned in every launch tried; use vload or vstore, or state the offsets");
    doubt_if(Ending::overrun,
             "this overruns an array in every launch tried; state the sizes and ranges that avoid it");
  }

  SearchState& state_;
  const ir::Kernel& kernel_;
  Schedule schedule_;
  ValueSet watched_;  // the accesses of the suspects
  executor::Tape tape_;
  Random random_{2};

  bool is_well_defined_ = false;
  std::map<Ending, ValueId> failures_;
  std::map<Pair, Suspect> suspects_;
};

}  // namespace

void search_races(SearchState& state) {
  Survey(state, 0).run();
  // A barrier for sub-groups orders less where they are narrow.
  if (!state.problem.model.kernel.required_sub_group_size &&
      std::ranges::any_of(state.problem.model.kernel.ops, [](const ir::Op& op) {
        return op.code == ir::Opcode::barrier && op.scope == ir::Scope::sub_group;
      }))
    Survey(state, fp_models::narrowest_sub_group).run();
}

}  // namespace cldrift::checker
