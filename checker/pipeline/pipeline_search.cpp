#include "checker/pipeline/pipeline_search.h"

#include <cstring>

#include <fmt/core.h>

#include "checker/concrete/launch_runner.h"
#include "checker/diagnose/source_names.h"
#include "checker/witness/concretise.h"
#include "checker/witness/minimise_choices.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using executor::Event;
using Launches = std::vector<ir::Launch>;
using Platforms = std::vector<Platform>;  // of the stages before the last

constexpr unsigned max_halvings = 64;
constexpr unsigned rounds_of_small_launches = 30;
constexpr unsigned tries_after_witness = 24;

// A sample, but for the arguments that earlier stages have just written.
class Fed : public Sample {
 public:
  Fed(const Sample& sample, const std::vector<Link>& links, std::deque<SearchState>& searches)
      : Sample(sample), links_(links), searches_(searches) {}

  ir::Extent extent(ir::ObjectId image) const override {
    const auto link = std::ranges::find(links_, image, &Link::input);
    return link != links_.end() ? memory_of(*link).extent(link->output) : Sample::extent(image);
  }
  Bits value(Place place, ir::Scalar scalar) const override {
    const auto link = std::ranges::find(links_, place.object, &Link::input);
    return link != links_.end() ? memory_of(*link).peek({link->output, place.offset}, scalar.type).bits
                                : Sample::value(place, scalar);
  }

 private:
  executor::Memory& memory_of(const Link& link) const {
    return searches_[link.stage].runner.machine(0).memory();
  }

  const std::vector<Link>& links_;
  std::deque<SearchState>& searches_;
};

// Calls `visit` with each float of a launch's inputs.
template <class Visit>
void for_each_float(const Model& model, ir::Launch& launch, Visit visit) {
  for (const ir::ObjectId id : launch.arguments.ids()) {
    const ir::Object& object = model.kernel.objects[id];
    ir::Argument& argument = launch.arguments[id];
    if (!object.is_input() || model.flow.readers[id].empty()) continue;
    argument.bytes.resize(argument.size);
    for (std::uint64_t start = 0; start + object.layout.size <= argument.size; start += object.layout.size) {
      for (const ir::Field& field : object.layout.fields) {
        if (!ir::is_float(field.scalar.type)) continue;
        const Bits bits = visit(Place{id, start + field.offset}, field.scalar);
        std::memcpy(&argument.bytes[start + field.offset], &bits, ir::size_of(field.scalar.type));
      }
    }
  }
}

class PipelineSearch {
 public:
  PipelineSearch(const std::vector<PipelineStage>& stages, std::deque<SearchState>& searches)
      : stages_(stages), searches_(searches), last_(searches.back()) {
    for (std::size_t i = 0; i + 1 < stages.size(); ++i) {
      base_.push_back(searches[i].runner.ieee().platform);
      const std::vector<Platform> typical = typical_platforms(stages[i].model);
      others_.resize(std::max(others_.size(), typical.size()),
                     others_.empty() ? Platforms(base_.begin(), base_.end() - 1) : others_[0]);
      for (std::size_t k = 0; k < others_.size(); ++k)
        others_[k].push_back(typical.empty() ? base_[i] : typical[k % typical.size()]);
    }
  }

  void run() {
    for (unsigned round = 0;
         !others_.empty() && spent_ < 8 * last_.problem.budget.search_steps && wants_more(); ++round) {
      std::deque<Fed> samples;
      const std::optional<Launches> launches = draw(round % rounds_of_small_launches, samples);
      if (!launches) continue;
      try_platforms(*launches, is_plain(samples[0].style) ? Origin::plain : Origin::random);
      const Launches redrawn = with_other_floats(*launches, samples);
      for (const ValueId decision : last_.problem.dependence.decisions)
        if (last_.verdicts.is_open(decision) || retries_.contains(decision))
          steer(decision, *launches, redrawn);
    }
  }

 private:
  bool wants_more() const {
    return !retries_.empty() || !last_.verdicts.open_decisions().empty() ||
           !last_.verdicts.open_stores().empty();
  }

  // The stages draw alike, so that they get the same sizes where they can. Half the time the earlier ones are
  // wider, since a stencil reads more than it writes.
  std::optional<Launches> draw(unsigned round, std::deque<Fed>& samples) {
    const std::uint64_t key = random_.bits();
    Launches launches;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      Random random{key};
      SearchState& state = searches_[i];
      Fed& sample =
          samples.emplace_back(draw_sample(state.subject, random, round), stages_[i].links, searches_);
      sample.seed += 8 * i;
      if (const ir::Question& question = state.problem.question;
          key % 2 == 0 && question.varies[0] && !question.global_size)
        sample.width = sample.shape.global[0] *= stages_.size() - i;
      spent_ +=
          1000 + 2 * state.runner.run_first(state.runner.ieee(), sample, state.runner.whole_launch()).steps;
      if (state.runner.machine(0).outcome().ending != Ending::cleanly) return std::nullopt;
      state.runner.run_second(state.runner.ieee());
      std::optional<ir::Launch> launch = launch_from(state.subject, sample, state.runner.machines());
      if (!launch) return std::nullopt;
      launches.push_back(std::move(*launch));
    }
    // One buffer has one size, through however many stages it passes.
    for (std::size_t pass = 0; pass < stages_.size(); ++pass) {
      for (std::size_t i = 0; i < stages_.size(); ++i) {
        for (const Link& link : stages_[i].links) {
          std::uint64_t& size = launches[link.stage].arguments[link.output].size;
          size = launches[i].arguments[link.input].size =
              std::max(size, launches[i].arguments[link.input].size);
        }
      }
    }
    return launches;
  }

  Launches with_other_floats(Launches launches, const std::deque<Fed>& samples) {
    const auto style = static_cast<Style>(random_.between(0, static_cast<int>(Style::plain)));
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      Sample other = static_cast<const Sample&>(samples[i]);
      other.seed = random_.bits();
      other.style = style;
      for_each_float(stages_[i].model, launches[i],
                     [&](Place place, ir::Scalar scalar) { return other.value(place, scalar); });
    }
    return launches;
  }

  Launches between(const Launches& from, const Launches& to, Real share) const {
    Launches launches = from;
    for (std::size_t i = 0; i < stages_.size(); ++i)
      for_each_float(stages_[i].model, launches[i], [&](Place place, ir::Scalar scalar) {
        const auto at = [&](const Launches& end) {
          return scalar.value(end[i].arguments[place.object].read(place.offset, scalar.type));
        };
        return scalar.bits(std::lerp(at(from), at(to), share));
      });
    return launches;
  }

  // Leaves the launches with what each stage was fed, and the last run on one of the last stage's machines.
  bool run_pipeline(std::size_t side, Launches launches, const Platforms& platforms) {
    fed_[side] = std::move(launches);
    std::vector<Contents> left;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      ir::Launch& launch = fed_[side][i];
      for (const Link& link : stages_[i].links)
        launch.arguments[link.input].bytes = left[link.stage].at(link.output);
      if (i + 1 == stages_.size()) break;
      LaunchRunner runner(stages_[i].model, launch);
      spent_ += runner.run(platforms[i], last_.runner.whole_launch()).steps +
                16 * stages_[i].model.kernel.ops.size() + 500;
      if (runner.ending() != Ending::cleanly) return false;
      left.push_back(runner.contents());
    }
    const executor::Outcome& outcome = last_.runner.machine(side).run(
        last_.runner.ieee().tape, inputs_[side].emplace(fed_[side].back()), last_.runner.whole_launch());
    spent_ += outcome.steps;
    return outcome.ending == Ending::cleanly || executor::is_consequence(outcome.ending);
  }

  std::vector<Divergence> divergences(const Launches& launches, const Platforms& platforms) {
    if (!run_pipeline(1, launches, platforms)) return {};
    return last_.runner.differences().divergences;
  }

  // What a stage is fed is whatever the chain makes it.
  bool is_admitted(Launches launches) const {
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      for (const Link& link : stages_[i].links) launches[i].arguments[link.input].size = 0;
      if (!searches_[i].subject.question.admits(launches[i])) return false;
    }
    return true;
  }

  void try_platforms(const Launches& launches, Origin origin) {
    if (!is_admitted(launches) || !run_pipeline(0, launches, base_)) return;
    if (origin == Origin::random) last_.scales.learn(last_.runner.machine(0));
    for (const Platforms& platforms : others_) {
      bool sane = true;
      for (std::size_t i = 0; i < platforms.size(); ++i) sane &= is_sane(stages_[i].model, platforms[i]);
      for (const Divergence& divergence : divergences(launches, platforms)) {
        const Severity severity =
            severity_of({last_.subject, last_.scales, last_.runner, divergence, origin, sane});
        const int merit = 8 * static_cast<int>(severity) + (divergence.gaps.empty() ? 0 : 4) + (sane ? 2 : 0);
        Record& record = last_.record(divergence.site, divergence.kind);
        if (merit <= record.merit) continue;
        add_finding(record, launches, platforms, divergence);
        std::tie(record.merit, record.finding->severity, record.finding->is_ordinary) =
            std::tuple(merit, severity, sane);
        retries_.erase(divergence.site);
        if (divergence.kind == Divergence::Kind::decision && severity == Severity::low)
          retries_[divergence.site] = tries_after_witness;
        run_pipeline(0, launches, base_);
        break;
      }
    }
  }

  // The outcome of a decision the first time that each work-item takes it.
  std::map<executor::Item, Bits> outcomes(ValueId decision, const Launches& launches) {
    std::map<executor::Item, Bits> found;
    if (!run_pipeline(0, launches, base_)) return found;
    for (const Event& event : last_.runner.machine(0).outcome().events)
      if (event.op == decision) found.emplace(event.item, event.value);
    return found;
  }

  // Halves the way between two inputs that lie on either side of a decision.
  void steer(ValueId decision, const Launches& from, const Launches& to) {
    if (retries_.contains(decision) && --retries_[decision] == 0) retries_.erase(decision);
    const std::map<executor::Item, Bits> near = outcomes(decision, from);
    const std::map<executor::Item, Bits> far = outcomes(decision, to);
    const auto turned = std::ranges::find_if(near, [&](const auto& entry) {
      return far.contains(entry.first) && far.at(entry.first) != entry.second;
    });
    if (turned == near.end()) return;
    std::array<Real, 2> ends{0, 1};
    std::array<Launches, 2> sides{from, to};
    const auto same_bytes = [](const ir::Launch& a, const ir::Launch& b) {
      return std::ranges::equal(a.arguments, b.arguments, {}, &ir::Argument::bytes, &ir::Argument::bytes);
    };
    for (unsigned step = 0; step < max_halvings; ++step) {
      const Real middle = (ends[0] + ends[1]) / 2;
      Launches launches = between(from, to, middle);
      if (std::ranges::equal(launches, sides[0], same_bytes) ||
          std::ranges::equal(launches, sides[1], same_bytes))
        break;
      const std::map<executor::Item, Bits> found = outcomes(decision, launches);
      const std::size_t side =
          found.contains(turned->first) && found.at(turned->first) == turned->second ? 0 : 1;
      ends[side] = middle;
      sides[side] = std::move(launches);
    }
    for (const Launches& launches : sides) try_platforms(launches, Origin::steered);
  }

  void add_finding(Record& record, const Launches& launches, Platforms platforms, const Divergence& wanted) {
    const auto parts = [&]() -> std::optional<Divergence> {
      for (Divergence& divergence : divergences(launches, platforms))
        if (divergence.site == wanted.site && divergence.kind == wanted.kind &&
            divergence.item == wanted.item && divergence.gaps.empty() == wanted.gaps.empty())
          return std::move(divergence);
      return std::nullopt;
    };
    for (std::size_t i = 0; i < platforms.size(); ++i)
      platforms[i] = nearest_to(base_[i], platforms[i], [&](const Platform& fewer) {
        platforms[i] = fewer;
        return parts().has_value();
      });
    const Divergence divergence = parts().value();
    // The stages may break a condition of the proofs, so no contradiction can be told.
    last_.verdicts.overrule(divergence.site, Engine::search);
    for (const Gap& gap : divergence.gaps) last_.verdicts.overrule(gap.store, Engine::search);
    for (const auto& [gauge, gap] : last_.runner.differences().widest)
      last_.verdicts.overrule_gap(gauge, gap);
    record.site = divergence.site;
    record.tally = {};  // it counted tries of this kernel alone
    report::Finding& finding = record.finding.emplace(
        describe(last_.problem, last_.runner, last_.scales,
                 {fed_[0].back(), {&last_.runner.ieee(), &last_.runner.ieee()}, divergence}));
    finding.causes.clear();
    for (std::size_t i = 0; i < platforms.size(); ++i) add_stage(finding, i, platforms[i]);
    mark_links(finding.witness.args, stages_.back());
  }

  void mark_links(std::vector<report::Argument>& args, const PipelineStage& stage) const {
    for (const Link& link : stage.links)
      args.at(ir::index_of(link.input)).from = {static_cast<unsigned>(link.stage),
                                                stages_[link.stage].model.kernel.objects[link.output].name};
  }

  void add_stage(report::Finding& finding, std::size_t index, const Platform& platform) {
    const Model& model = stages_[index].model;
    const ir::Launch& launch = fed_[0][index];
    PairRunner& runner = searches_[index].runner;
    const executor::LaunchInputs inputs(launch);
    runner.run_first(runner.ieee(), inputs, runner.whole_launch());
    const std::string named =
        name_inputs(model, launch, runner.machine(0).memory(), ValueSet(model.kernel.ops.size(), true));
    report::Stage& stage = finding.witness.stages.emplace_back(stages_[index].label);
    mark_links(stage.args = arguments_of(model.kernel, launch), stages_[index]);
    stage.range = range_of(launch.geometry);
    finding.notes.push_back({report::place_of(model.kernel.spans[model.kernel.span]),
                             fmt::format("{}'{}' runs before it", named, model.kernel.name)});
    for (const ChoiceId id : platform.ids()) {
      if (platform[id] == base_[index][id]) continue;
      const fp_models::Choice& choice = model.choices[id];
      const std::size_t run = platform[id] != 0 ? 1 : 0;
      const fp_models::Alternative& alternative =
          choice.alternatives[run == 1 ? platform[id] : base_[index][id]];
      finding.witness.runs[run].choices.push_back(
          fmt::format("in {}, {}", model.kernel.name,
                      add_cause(finding, model.kernel, alternative.blamed.value_or(choice.ops.at(0)),
                                choice.freedom, alternative.effect)));
    }
  }

  const std::vector<PipelineStage>& stages_;
  std::deque<SearchState>& searches_;
  SearchState& last_;
  Platforms base_;
  std::vector<Platforms> others_;
  std::array<Launches, 2> fed_;
  std::array<std::optional<executor::LaunchInputs>, 2> inputs_;
  std::map<ValueId, unsigned> retries_;  // of the flips that another input may make more of
  Random random_{17};
  std::uint64_t spent_ = 0;
};

}  // namespace

void search_pipeline(const std::vector<PipelineStage>& stages, std::deque<SearchState>& searches) {
  PipelineSearch(stages, searches).run();
}

}  // namespace cldrift::checker
