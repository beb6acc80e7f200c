// The search engine: plain and random launches under lifelike platforms, then steering to each boundary.
#include <algorithm>

#include "checker/diagnose/ranking.h"
#include "checker/search/pursue.h"
#include "checker/search/seeds.h"
#include "checker/witness/boundary_search.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using Kind = Divergence::Kind;

constexpr std::size_t random_platforms = 3;
constexpr std::size_t starts_per_decision = 4;
constexpr std::uint64_t most_patience = 8;
constexpr unsigned tries_after_witness = 4;  // in case another input makes more of the flip

constexpr std::uint64_t max_reordered_items = 1024;
constexpr std::uint64_t max_items_for_gaps = 1 << 16;
constexpr std::uint64_t max_steps_of_round = 10'000'000;

enum class Varied : std::uint8_t { arithmetic, schedule };

class Search {
 public:
  Search(SearchState& state, Varied varied, std::uint64_t seed = 1)
      : state_(state), runner_(state.runner), varied_(varied), random_{seed}, explorer_(state, random_) {
    const bool arithmetic = varied == Varied::arithmetic;
    for (Platform& platform :
         arithmetic ? typical_platforms(state.problem.model) : other_schedules(state.problem.model))
      platforms_.push_back(runner_.prepare(std::move(platform)));
    typical_ = platforms_.size();
    for (std::size_t i = 0; i < random_platforms && arithmetic; ++i)
      platforms_.push_back(runner_.prepare(random_platform(state.problem.model, random_)));
    take_stock();
  }

  // Sampling and steering take turns, since each gives the other new places to start from.
  void run(std::uint64_t steps) {
    const std::uint64_t end = runner_.spent + steps;
    while (runner_.spent < end && !is_finished()) {
      const std::uint64_t start = runner_.spent;
      const std::uint64_t turn = std::min(end, start + steps / 8);
      do {
        visit(next_sample());
        note_gains();
      } while (runner_.spent < turn &&
               (explorer_.rounds() % 32 != 0 || explorer_.rounds() < state_.problem.budget.fewest_samples));
      aim_at_open_sites();
      // Every decision gets one try, and then more for as long as the sampling took.
      const std::uint64_t even = std::min(end, 2 * runner_.spent - start);
      for (bool steered = steer_all(std::min(end, runner_.spent + steps / 4));
           steered && runner_.spent < even;)
        steered = steer_all(even);
    }
  }

  // Few kernels have a site that is still open by then, and fewer a verdict, so those can have much more.
  void run_while_open(const Budget& budget) {
    const Verdicts& verdicts = state_.verdicts;
    const ValueSet scheduled = state_.problem.dependence.scheduled();
    const auto is_mine = [&](ValueId site) { return varied_ == Varied::arithmetic || scheduled[site]; };
    run(budget.search_steps);
    // Even where one launch takes the whole budget, each typical platform gets its turn.
    while (2 * turn_ < typical_ && runner_.spent < start_ + most_patience * budget.search_steps &&
           !is_settled_ && state_.has_run) {
      visit(next_sample());
      note_gains();
    }
    for (unsigned round = 0; round < budget.rounds_for_verdicts; ++round) {
      const bool decisions = std::ranges::any_of(verdicts.open_decisions(), is_mine);
      const bool stores = std::ranges::any_of(verdicts.open_stores(), is_mine);
      const bool verdict = (decisions && verdicts.control() == report::Control::undecided) ||
                           ((decisions || stores || varied_ == Varied::arithmetic) &&
                            verdicts.results() == report::Results::undecided);
      if (is_stale() || (!(verdict && !state_.problem.settings.is_trial) &&
                         !((decisions || stores) && round < budget.rounds_for_sites)))
        return;
      run(std::min(budget.search_steps, max_steps_of_round));
    }
  }

  // Each input meets only a few of the platforms, so a likelier one may do what an unlikely one did.
  void retry_on_sane_platforms() {
    std::vector<Reproducer> witnesses;
    for (const auto& [key, record] : state_.records)
      if (record.reproducer && record.rule == unlikely_platform_rule &&
          !record.reproducer->divergence.gaps.empty())
        witnesses.push_back(*record.reproducer);
    const std::uint64_t end = runner_.spent + state_.problem.budget.search_steps / 8;
    for (const Reproducer& witness : witnesses) {
      if (runner_.spent > end) return;
      runner_.run_first(runner_.ieee(), witness.sample, runner_.focus_of(witness.sample));
      for (const CompiledPlatform& other : std::span(platforms_).first(typical_))
        if (other.sane)
          pursue(state_, {witness.sample, {&runner_.ieee(), &other}, witness.origin, Engine::search});
    }
  }

  // More plain inputs, while a severity hangs on a few hits.
  void settle_severities(const Budget& budget) {
    const auto is_close = [](const auto& entry) {
      const auto& [key, record] = entry;
      return record.finding && record.tally.is_close(record.finding->severity, key.second);
    };
    is_exploring_ = false;
    const std::uint64_t end = runner_.spent + budget.search_steps;
    const unsigned last = explorer_.rounds() + 16 * budget.fewest_samples;
    while (runner_.spent < end && explorer_.rounds() < last && std::ranges::any_of(state_.records, is_close))
      if (const Sample sample = next_sample(); is_plain(sample.style)) visit(sample);
  }

  void start_from(const Sample& sample) {
    explorer_.confine_to(sample);
    visit(sample);
  }

 private:
  Record& record_of(ValueId site, Kind kind) {
    return state_.record(site, varied_ == Varied::schedule ? Kind::order : kind);
  }

  bool wants_steering(ValueId decision) {
    if (!starts_.contains(decision) || state_.verdicts.is_proved(decision)) return false;
    const Record& record = record_of(decision, Kind::decision);
    if (record.is_unlisted) return false;
    const std::optional<report::Finding>& finding = record.finding;
    return !finding || results_open_ ||
           (finding->severity == Severity::low && retries_[source_key(state_.problem.model, decision)] <
                                                      (finding->is_ordinary ? 1 : 8) * tries_after_witness);
  }

  // The search goes on for as long again as its last gain took. It waits longer for more sites, and longest
  // for a verdict, above all on a tolerance that the user has asked about.
  bool is_stale() const {
    return runner_.spent - last_gain_ >
           std::max(last_gain_ - start_, patience_ * state_.problem.budget.search_steps / 2);
  }

  void take_stock() {
    const Verdicts& verdicts = state_.verdicts;
    std::set<SourceKey> open;
    for (const std::vector<ValueId>& sites : {verdicts.open_decisions(), verdicts.open_stores()})
      for (const ValueId site : sites) open.insert(source_key(state_.problem.model, site));
    const bool lacks_results = verdicts.results() == report::Results::undecided;
    const bool waits = lacks_results || verdicts.control() == report::Control::undecided;
    is_settled_ = open.empty() && !lacks_results;
    patience_ = state_.problem.settings.is_trial
                    ? 1
                    : std::clamp<std::uint64_t>(waits ? most_patience : open.size(), 1, most_patience);
    if (lacks_results && !state_.problem.settings.is_trial && state_.problem.question.has_tolerance())
      patience_ *= 4;
  }

  void note_gains() {
    const unsigned gains = state_.gains + state_.verdicts.times_witnessed;
    if (std::exchange(gains_, gains) == gains) return;
    last_gain_ = runner_.spent;
    take_stock();
  }

  bool is_finished() {
    if (explorer_.rounds() < state_.problem.budget.fewest_samples) return false;
    return is_stale() ||
           (is_settled_ && std::ranges::none_of(state_.problem.dependence.decisions,
                                                [&](ValueId decision) { return wants_steering(decision); }));
  }

  Sample next_sample() {
    // An order shows only among several work-items, which reaching something new does not need.
    Sample sample = varied_ == Varied::schedule && !random_.one_in(4) ? explorer_.fresh() : explorer_.next();
    sample.whole = sample.shape.items() <= max_reordered_items &&
                   std::ranges::any_of(platforms_, [](const CompiledPlatform& compiled) {
                     return compiled.tape.schedule.arrival != fp_models::Arrival::forward;
                   });
    return sample;
  }

  void note_coverage(const Sample& sample, const executor::Outcome& outcome) {
    if (explorer_.learn(sample, outcome)) last_gain_ = runner_.spent;
    for (const ValueId decision : state_.problem.dependence.decisions) {
      if (outcome.reached[state_.problem.model.flow.home[decision].value()] == 0 ||
          sample.style == Style::extreme)
        continue;
      keep(starts_[decision], sample);
    }
  }

  void keep(std::vector<Sample>& starts, const Sample& sample) {
    if (starts.size() < starts_per_decision)
      starts.push_back(sample);
    else if (random_.one_in(4))
      starts[random_.below(starts.size())] = sample;
  }

  // Steering does best from where the two platforms already give a decision different operands.
  void note_near_misses(const Sample& sample) {
    const std::vector<executor::Event>& first = runner_.machine(0).outcome().events;
    const std::vector<executor::Event>& second = runner_.machine(1).outcome().events;
    std::set<ValueId> missed;
    for (std::size_t i = 0; i < std::min(first.size(), second.size()) && first[i].op == second[i].op; ++i)
      if ((first[i].left != second[i].left || first[i].right != second[i].right) &&
          state_.verdicts.is_open(first[i].op) && missed.insert(first[i].op).second)
        keep(near_misses_[first[i].op], sample);
  }

  // The records of the sites that the first run reached.
  std::set<Record*> records_reached(const executor::Outcome& outcome) {
    std::set<Record*> records;
    for (const std::vector<ValueId>* sites :
         {&state_.problem.dependence.decisions, &state_.problem.dependence.stores}) {
      for (const ValueId site : *sites) {
        if (outcome.reached[state_.problem.model.flow.home[site].value()] == 0) continue;
        state_.reached[site] = true;
        auto& [own, nonfinite] = records_[site];
        const bool decides = state_.problem.dependence.is_decision[site];
        if (own == nullptr) own = &record_of(site, decides ? Kind::decision : Kind::drift);
        if (nonfinite == nullptr) nonfinite = decides ? own : &record_of(site, Kind::nonfinite);
        records.insert({own, nonfinite});
      }
    }
    return records;
  }

  bool reaches_open_site(const executor::Outcome& outcome) const {
    return std::ranges::any_of(open_locations_, [&](ir::LocationId at) { return outcome.reached[at] != 0; });
  }

  // Once the tallies have their samples, a launch that passes no open site needs no second run.
  void aim_at_open_sites() {
    const Verdicts& verdicts = state_.verdicts;
    results_open_ = verdicts.results() == report::Results::undecided;
    open_locations_.clear();
    for (const std::vector<ValueId>& sites : {verdicts.open_decisions(), verdicts.open_stores()})
      for (const ValueId site : sites) open_locations_.insert(state_.problem.model.flow.home[site].value());
    is_exploring_ = !results_open_ && !open_locations_.empty() &&
                    explorer_.rounds() >= 2 * state_.problem.budget.fewest_samples;
  }

  void visit(const Sample& sample) {
    const executor::Outcome& outcome = runner_.run_first(runner_.ieee(), sample, runner_.focus_of(sample));
    state_.has_left_buffers |= outcome.ending == Ending::out_of_bounds;
    if (!outcome.may_be_witness()) return;
    state_.has_run = true;
    const bool is_clean = outcome.ending == Ending::cleanly;
    if (is_clean) note_coverage(sample, outcome);
    if (sample.style < Style::hundreds) state_.scales.learn(runner_.machine(0));
    const std::set<Record*> reached = records_reached(outcome);
    if (reached.empty() || (is_exploring_ && !reaches_open_site(outcome))) return;
    const Origin origin = is_plain(sample.style) ? Origin::plain : Origin::random;
    // The worst that any sane platform did at each site.
    std::map<Record*, Sighting> seen;
    for (const CompiledPlatform* compiled : platforms_to_try()) {
      for (const Sighting& sighting :
           pursue(state_, {sample, {&runner_.ieee(), compiled}, origin, Engine::search})) {
        if (!compiled->sane) continue;
        Sighting& worst =
            seen.try_emplace(&state_.record(sighting.site, sighting.kind), sighting).first->second;
        worst.severity = std::max(worst.severity, sighting.severity);
        worst.loses_digits |= sighting.loses_digits;
      }
      if (sample.style != Style::extreme && is_clean) note_near_misses(sample);
    }
    if (state_.problem.question.asks_for_gaps() && varied_ == Varied::arithmetic) widen(sample, origin);
    if (sample.style == Style::extreme) return;
    for (Record* record : reached) {
      report::Frequency& frequency =
          origin == Origin::plain ? record->tally.on_plain : record->tally.on_random;
      ++frequency.tries;
      const auto worst = seen.find(record);
      if (worst == seen.end()) continue;
      ++frequency.hits;
      if (sample.style == Style::hundreds || sample.style == Style::spread) continue;  // few hosts pass such
      if (worst->second.severity != Severity::low)
        ++(origin == Origin::plain ? record->tally.plain_warnings : record->tally.random_warnings);
      if (origin == Origin::random && worst->second.loses_digits) ++record->tally.random_losses;
    }
  }

  // Two platforms that differ both differ from `ieee` or one does, but they can be twice as far apart.
  void widen(const Sample& sample, Origin origin) {
    const CompiledPlatform& first = random_.pick(platforms_);
    runner_.run_first(first, sample, runner_.focus_of(sample));
    pursue(state_, {sample, {&first, &random_.pick(platforms_)}, origin, Engine::search});
  }

  // Two typical platforms in turn and a random one, which is replaced as often as that is cheap.
  std::vector<const CompiledPlatform*> platforms_to_try() {
    ++turn_;
    const std::size_t slot = typical_ + turn_ % random_platforms;
    if (runner_.spent > next_draw_ && slot < platforms_.size()) {
      const std::uint64_t before = runner_.spent;
      platforms_[slot] = runner_.prepare(random_platform(state_.problem.model, random_));
      next_draw_ = runner_.spent + 4 * (runner_.spent - before);
    }
    std::vector<const CompiledPlatform*> pair;
    // Plain and random inputs take turns too, so without a shift each kind might always get the same two.
    for (std::size_t i = 0; i < std::min<std::size_t>(typical_, 2); ++i)
      pair.push_back(&platforms_[(2 * (turn_ - 1) + (turn_ - 1) / typical_ + i) % typical_]);
    if (slot < platforms_.size()) pair.push_back(&platforms_[slot]);
    return pair;
  }

  // Says whether there was anything to steer.
  bool steer_all(std::uint64_t end) {
    const std::uint64_t start = runner_.spent;
    const std::vector<ValueId>& decisions = state_.problem.dependence.decisions;
    for (std::size_t count = 0; count < decisions.size() && runner_.spent < end; ++count) {
      const ValueId decision = decisions[next_decision_++ % decisions.size()];
      if (!wants_steering(decision)) continue;
      const Record& record = record_of(decision, Kind::decision);
      if (record.finding) ++retries_[source_key(state_.problem.model, decision)];
      const int merit = record.merit;
      const CompiledPlatform& other = platforms_[random_.below(std::max<std::size_t>(typical_, 1))];
      steer(state_.problem, state_.runner, {decision, other},
            random_.pick(
                (near_misses_.contains(decision) && !random_.one_in(4) ? near_misses_ : starts_)[decision]),
            random_, [&](const Sample& sample) {
              if (const executor::Outcome& outcome = runner_.machine(0).outcome();
                  outcome.ending == Ending::cleanly)
                note_coverage(sample, outcome);
              pursue(state_, {sample, {&runner_.ieee(), &other}, Origin::steered, Engine::search});
              for (unsigned pass = 0; pass < 2; ++pass)
                for (const CompiledPlatform* compiled : platforms_to_try())
                  pursue(state_, {sample, {&runner_.ieee(), compiled}, Origin::steered, Engine::search});
              return record.merit == merit;
            });
      note_gains();
    }
    return runner_.spent > start;
  }

  SearchState& state_;
  PairRunner& runner_;
  Varied varied_;
  Random random_;
  Explorer explorer_;
  std::vector<CompiledPlatform> platforms_;  // the typical ones, and then the random ones
  std::size_t typical_ = 0;
  std::size_t turn_ = 0;
  std::uint64_t next_draw_ = 0;

  std::uint64_t start_ = runner_.spent;
  std::uint64_t last_gain_ = start_;  // of a witness, a severity or code that had not run
  unsigned gains_ = 0;
  std::uint64_t patience_ = 1;
  bool is_settled_ = false;
  std::set<ir::LocationId> open_locations_;
  bool is_exploring_ = false;
  bool results_open_ = false;  // so a flip that has changed no result yet is worth more tries

  std::map<ValueId, std::vector<Sample>> starts_;
  std::map<ValueId, std::vector<Sample>> near_misses_;
  std::map<ValueId, std::pair<Record*, Record*>> records_;
  std::map<SourceKey, unsigned> retries_;

  std::size_t next_decision_ = 0;
};

}  // namespace

void search_arithmetic(SearchState& state) {
  // With all sites proved, a tolerance still leaves a largest gap to look for, if its launch could be
  // replayed.
  const ir::Geometry stated{.global = state.problem.question.global_size.value_or(ir::Extent{1, 1, 1})};
  const report::Results results = state.verdicts.results();
  if (state.verdicts.open_decisions().empty() &&
      (results == report::Results::identical ||
       (results == report::Results::within_tolerance && stated.items() > max_items_for_gaps)))
    return;
  Search search(state, Varied::arithmetic);
  search.run_while_open(state.problem.budget);
  search.retry_on_sane_platforms();
  search.settle_severities(state.problem.budget);
}

void glance(SearchState& state) {
  const Verdicts& verdicts = state.verdicts;
  if (!state.problem.question.restricts_any() || verdicts.bounds().empty() ||
      !state.problem.settings.symmetry)
    return;
  if (!verdicts.open_decisions().empty() ||
      (state.problem.question.has_tolerance() && !verdicts.open_stores().empty()))
    Search(state, Varied::arithmetic, 3).run(state.problem.budget.search_steps / 32);
}

void search_schedules(SearchState& state) {
  if (!other_schedules(state.problem.model).empty() &&
      (!state.verdicts.open_decisions().empty() || state.verdicts.results() != report::Results::identical))
    Search(state, Varied::schedule).run_while_open(state.problem.budget);
}

void complete_findings(SearchState& state) {
  if (state.records.empty()) return;
  state.leaves_open_sites = true;
  Search search(state, Varied::arithmetic);
  search.run(state.problem.budget.search_steps);
  search.settle_severities(state.problem.budget);
  search_compensation(state);
  search_barriers(state);
  state.leaves_open_sites = false;
}

void search_from(SearchState& state, const Sample& start) {
  Search search(state, Varied::arithmetic);
  search.start_from(start);
  search.run(state.problem.budget.search_steps / 8);
}

}  // namespace cldrift::checker
