// Has Z3 and cvc5 look for launches that get to a site, or that part there. Each is then run like any other.
#include <algorithm>

#include "checker/search/pursue.h"
#include "checker/solvers.h"

namespace cldrift::checker {
namespace {

using encoder::Goal;
using encoder::Product;
using encoder::Purpose;
using Reply = Solvers::Reply;
using Status = encoder::Answer::Status;

constexpr unsigned cubes_per_site = 24;

class SmtSearch {
 public:
  explicit SmtSearch(SearchState& state) : state_(state), solvers_(state.problem) {}

  void reach() {
    if (is_hopeless()) return;
    solvers_.for_each_site(state_.verdicts, [&](ValueId site) {
      if (!state_.reached[site]) try_reaching(site);
    });
  }

  // Where the search has been and failed, a solver on a small budget does no better.
  void find_witnesses() {
    if (is_hopeless()) return;
    Verdicts& verdicts = state_.verdicts;
    const bool thorough = is_thorough(state_.problem.settings);
    verdicts.record({.unknown = solvers_.for_each_site(verdicts, [&](ValueId site) {
      if (state_.problem.settings.engines == Engines::smt) try_cubes(site);
      if (verdicts.is_open(site) && (thorough || !state_.reached[site]))
        try_witness(site, {.ordinary = true});
      if (verdicts.is_open(site) && thorough) try_witness(site, {});
    })});
  }

 private:
  // What a solver finds has to run too, and it knows nothing of what has stopped every launch so far.
  bool is_hopeless() const { return !state_.has_run && !is_thorough(state_.problem.settings); }

  Sample sample_from(const encoder::Assignment& assignment, Sample sample) const {
    sample.shape = assignment.geometry;
    sample.focus = assignment.position;
    for (const auto& [object, offset, size, bits] : assignment.inputs) {
      const ir::Layout& layout = state_.problem.model.kernel.objects[object].layout;
      for (unsigned at = 0; at < size; ++at) {
        const ir::Field* field = layout.field_at(offset + at);
        if (field == nullptr || field->offset != (offset + at) % layout.size ||
            ir::size_of(field->scalar.type) > size - at)
          continue;
        // The solver may know less of a range than the question says. Then its value cannot stand.
        const Bits part = bits >> (8 * at) & ir::mask_of(field->scalar.type);
        const Place place{object, offset + at};
        const bool open = state_.problem.question.nonfinite_inputs && !state_.subject.has_range_at(place);
        if (open || state_.subject.range_at(place, field->scalar).contains(field->scalar.value(part)))
          sample.pinned[place] = bits >> (8 * at);
      }
    }
    return sample;
  }

  void replay(const Product& product, const Reply& reply, Sample base) {
    const encoder::Assignment assignment = product.read(reply.answer);
    const Sample sample = sample_from(assignment, std::move(base));
    PairRunner& runner = state_.runner;
    const CompiledPlatform compiled = runner.prepare(assignment.platform);
    runner.run_first(runner.ieee(), sample, runner.focus_of(sample));
    pursue(state_, {sample, {&runner.ieee(), &compiled}, Origin::steered, reply.engine});
  }

  void try_witness(ValueId site, encoder::Restriction restriction) {
    Product product(solvers_.encoding(Purpose::witness, std::move(restriction)));
    const Reply reply = solvers_.ask(product, {site});
    if (reply.answer.status == Status::sat) replay(product, reply, draw_sample(state_.subject, random_, 1));
  }

  // Solving for all inputs at once is often out of reach, most of all in double. One float on one platform is
  // not.
  void try_cubes(ValueId site) {
    std::vector<Platform> platforms = typical_platforms(state_.problem.model);
    std::erase_if(platforms,
                  [&](const Platform& platform) { return !is_sane(state_.problem.model, platform); });
    for (unsigned round = 0; round < cubes_per_site && state_.verdicts.is_open(site) && !platforms.empty();
         ++round) {
      const Sample sample = draw_sample(state_.subject, random_, 1 + 2 * round);
      std::vector<Place> floats;
      state_.runner.run_first(state_.runner.ieee(), sample, state_.runner.focus_of(sample));
      for (const executor::Datum& datum : state_.runner.machine(0).memory().inputs_read()) {
        const ir::Range range = state_.subject.range_at(datum.place, datum.scalar);
        if (ir::is_float(datum.scalar.type) && range.low < range.high) floats.push_back(datum.place);
      }
      if (floats.empty()) return;
      const Place open = floats[floats.size() - 1 - round % floats.size()];
      const auto pinned = [&](ir::ObjectId object, std::uint64_t offset, ir::Scalar scalar) {
        const bool solved = Place{object, offset} == open || (!ir::is_float(scalar.type) && round % 2 == 1);
        return solved ? std::nullopt : std::optional(sample.value({object, offset}, scalar));
      };
      Product product(
          solvers_.encoding(Purpose::witness, {std::pair(sample.shape, sample.focus), pinned,
                                               platforms[round / floats.size() % platforms.size()], true}));
      if (const Reply reply = solvers_.ask(product, {site}, 0.5); reply.answer.status == Status::sat)
        replay(product, reply, sample);
    }
  }

  // Random integers do not pass `key * 2654435761u == 0x5bd1e995u`. A solver finds the key, and the search
  // goes on from it.
  void try_reaching(ValueId site) {
    for (const bool ordinary : {true, false}) {
      Product product(solvers_.encoding(Purpose::reach, {.ordinary = ordinary}));
      const Reply reply = solvers_.ask(product, {site, Goal::Kind::runs});
      if (reply.answer.status == Status::unsat) continue;
      if (reply.answer.status == Status::sat)
        search_from(state_, sample_from(product.read(reply.answer), draw_sample(state_.subject, random_, 1)));
      return;
    }
  }

  SearchState& state_;
  Solvers solvers_;
  Random random_{4};
};

}  // namespace

void reach_by_solvers(SearchState& state) { SmtSearch(state).reach(); }
void search_by_solvers(SearchState& state) { SmtSearch(state).find_witnesses(); }

}  // namespace cldrift::checker
