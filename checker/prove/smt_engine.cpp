// The solve engine: the product, sliced to one site, goes to Z3 and cvc5. It has the last word on what is
// still open.
#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "checker/witness/confirm.h"
#include "encoder/product.h"
#include "symmetry/races.h"

namespace cldrift::checker {
namespace {

using encoder::Goal;
using encoder::Product;
using encoder::Purpose;
using report::Reason;
using Status = encoder::Answer::Status;

constexpr unsigned cubes_per_site = 24;
constexpr std::size_t max_dead_choices = 4;
constexpr std::uint64_t max_expanded_items = 64;

class Solve {
 public:
  explicit Solve(Inquiry& inquiry)
      : inquiry_(inquiry),
        verdicts_(inquiry.verdicts),
        thorough_(inquiry.settings.solvers_only || inquiry.settings.effort == Effort::deep),
        queries_left_(inquiry.settings.solvers_only ? ~0U : inquiry.budget.solver_queries),
        effort_(inquiry.settings.solvers_only ? 8 * std::max(inquiry.budget.solver_effort, 1.0)
                                              : inquiry.budget.solver_effort) {}

  // Unless asked to be thorough, it spends its queries only where a verdict hangs on them.
  void run() {
    const ValueSet scheduled = inquiry_.dependence.scheduled();
    for (const ValueId site : verdicts_.open_decisions())
      if (!scheduled[site] && (thorough_ || verdicts_.control() == report::Control::undecided)) settle(site);
    stuck_ = false;
    queries_left_ =
        std::max(queries_left_, inquiry_.budget.solver_queries / 2);  // the second verdict gets a share too
    for (const ValueId site : verdicts_.open_stores())
      if (!scheduled[site] && (thorough_ || verdicts_.results() == report::Results::undecided)) settle(site);
  }

 private:
  struct Reply {
    encoder::Answer answer;
    Engine engine = Engine::z3;
  };

  void settle(ValueId site) {
    if (queries_left_ == 0 || !verdicts_.is_open(site)) return;
    if (!inquiry_.model.flow.reducible) {
      verdicts_.leave_open(
          site, {Reason::unsupported, "a jump into the middle of a loop is not modelled for the solvers"});
      return;
    }
    try {
      if (!inquiry_.settings.solvers_only && !inquiry_.reached[site]) try_reaching(site);
      if (verdicts_.is_open(site) && verdicts_.blockers.empty() && (thorough_ || !stuck_)) {
        try_proving(site);
        stuck_ |= verdicts_.is_open(site);
      }
      if (inquiry_.settings.solvers_only) try_cubes(site);
      // Where the search has been and failed, a solver on a small budget does no better.
      if (verdicts_.is_open(site) && (thorough_ || !inquiry_.reached[site]))
        try_witness(site, {.ordinary = true});
      if (verdicts_.is_open(site) && thorough_) try_witness(site, {});
    } catch (const encoder::TooLarge&) {
      verdicts_.leave_open(
          site, {Reason::budget,
                 "no input was found that makes this differ, and the kernel is too large for the solvers"});
      queries_left_ = 0;
    }
    if (!trouble_.empty() && verdicts_.is_open(site)) verdicts_.leave_open(site, {Reason::budget, trouble_});
  }

  encoder::Problem problem(Purpose purpose, encoder::Restriction restriction) const {
    return {inquiry_.model,
            inquiry_.subject.question,
            inquiry_.dependence,
            purpose,
            std::move(restriction),
            purpose == Purpose::proof && inquiry_.settings.effort != Effort::deep ? 1U : 2U};
  }

  // The solvers take turns, each with a little first, since neither wins everywhere.
  Reply ask(Product& product, Goal goal, double effort) {
    const encoder::Query query = product.query(goal);
    if (query.is_false) return {{Status::unsat}, inquiry_.settings.solvers[0]};
    if (queries_left_ == 0 || static_cast<double>(query.size) > terms_per_effort * effort_) return {};

    const std::vector<Engine>& solvers = inquiry_.settings.solvers;
    for (const double share : {0.125, 1.0}) {
      for (const Engine engine : solvers) {
        if (queries_left_ == 0 || (share < 1 && (solvers.size() == 1 || effort < 4))) continue;
        --queries_left_;
        encoder::Answer answer = encoder::ask(solver_of(engine), query, share * effort);
        if (answer.status != Status::unknown) return {std::move(answer), engine};
        if (!answer.trouble.empty()) trouble_ = answer.trouble;
      }
    }
    return {};
  }

  Sample sample_from(const encoder::Assignment& assignment, Sample sample) const {
    sample.shape = assignment.geometry;
    sample.focus = assignment.global_id;
    for (const auto& [object, offset, size, bits] : assignment.inputs) {
      const ir::Layout& layout = inquiry_.model.kernel.objects[object].layout;
      for (unsigned at = 0; at < size; ++at) {
        const ir::Field* field = layout.field_at(offset + at);
        if (field == nullptr || field->offset != (offset + at) % layout.size ||
            ir::size_of(field->scalar.type) > size - at)
          continue;
        // The solver may know less of a range than the question says. Then its value cannot stand.
        const Bits part = bits >> (8 * at) & ir::mask_of(field->scalar.type);
        const Place place{object, offset + at};
        const bool open = inquiry_.subject.question.nonfinite_inputs && !inquiry_.subject.has_range_at(place);
        if (open || inquiry_.subject.range_at(place, field->scalar).contains(field->scalar.value(part)))
          sample.pinned[place] = bits >> (8 * at);
      }
    }
    return sample;
  }

  void replay(const Product& product, const Reply& reply, Sample base) {
    const encoder::Assignment assignment = product.read(reply.answer);
    const Sample sample = sample_from(assignment, std::move(base));
    PairRunner& runner = inquiry_.runner;
    const CompiledPlatform compiled = runner.prepare(assignment.platform);
    runner.run_first(runner.ieee(), sample, runner.focus_of(sample));
    pursue(inquiry_, {sample, {&runner.ieee(), &compiled}, Origin::steered, reply.engine});
  }

  void try_witness(ValueId site, encoder::Restriction restriction) {
    Product product(problem(Purpose::witness, std::move(restriction)));
    const Reply reply = ask(product, {site}, effort_);
    if (reply.answer.status == Status::sat) replay(product, reply, draw_sample(inquiry_.subject, random_, 1));
  }

  // Solving for all inputs at once is often out of reach, most of all in double. One float on one platform is
  // not.
  void try_cubes(ValueId site) {
    std::vector<Platform> platforms = typical_platforms(inquiry_.model);
    std::erase_if(platforms, [&](const Platform& platform) { return !is_sane(inquiry_.model, platform); });
    for (unsigned round = 0; round < cubes_per_site && verdicts_.is_open(site) && !platforms.empty();
         ++round) {
      const Sample sample = draw_sample(inquiry_.subject, random_, 1 + 2 * round);
      std::vector<Place> floats;
      inquiry_.runner.run_first(inquiry_.runner.ieee(), sample, inquiry_.runner.focus_of(sample));
      for (const executor::Datum& datum : inquiry_.runner.machine(0).memory().inputs_read()) {
        const ir::Range range = inquiry_.subject.range_at(datum.place, datum.scalar);
        if (ir::is_float(datum.scalar.type) && range.low < range.high) floats.push_back(datum.place);
      }
      if (floats.empty()) return;
      const Place open = floats[floats.size() - 1 - round % floats.size()];
      const auto pinned = [&](ir::ObjectId object, std::uint64_t offset, ir::Scalar scalar) {
        const bool solved = Place{object, offset} == open || (!ir::is_float(scalar.type) && round % 2 == 1);
        return solved ? std::nullopt : std::optional(sample.value({object, offset}, scalar));
      };
      Product product(problem(Purpose::witness, {std::pair(sample.shape, sample.focus), pinned,
                                                 platforms[round / floats.size() % platforms.size()], true}));
      if (const Reply reply = ask(product, {site}, effort_ / 2); reply.answer.status == Status::sat)
        replay(product, reply, sample);
    }
  }

  // Random integers do not pass `key * 2654435761u == 0x5bd1e995u`. A solver finds the key, and the search
  // goes on from it.
  void try_reaching(ValueId site) {
    for (const bool ordinary : {true, false}) {
      Product product(problem(Purpose::reach, {.ordinary = ordinary}));
      const Reply reply = ask(product, {site, Goal::Kind::runs}, effort_);
      if (reply.answer.status == Status::unsat) continue;
      if (reply.answer.status == Status::sat)
        search_from(inquiry_,
                    sample_from(product.read(reply.answer), draw_sample(inquiry_.subject, random_, 1)));
      return;
    }
  }

  // Inside a loop, "it never runs" is often inductive where "its result is the same" is not.
  std::optional<Engine> prove_choices_dead(ValueId site) {
    const ValueSet upstream = inquiry_.dependence.upstream(site, Through::data);
    std::set<ValueId> sources;
    for (const fp_models::Choice& choice : inquiry_.model.choices)
      for (const ValueId op : choice.ops)
        if (!choice.dormant && upstream[op]) sources.insert(op);
    if (inquiry_.model.flow.loops.empty() || sources.size() > max_dead_choices) return std::nullopt;
    std::optional<Engine> engine;
    for (const ValueId op : sources) {
      if (inquiry_.model.kernel[op].code == ir::Opcode::phi) return std::nullopt;
      const Reply reply = ask_of_all({op, Goal::Kind::runs});
      if (reply.answer.status != Status::unsat) return std::nullopt;
      engine = reply.engine;
    }
    return engine;
  }

  bool has_tolerance(ValueId site) const {
    return !inquiry_.dependence.is_decision[site] &&
           std::ranges::any_of(
               inquiry_.model.flow.targets[inquiry_.model.kernel[site].args[0]],
               [&](ir::ObjectId object) { return !inquiry_.subject.question.tolerances(object).empty(); });
  }

  // One symbolic work-item; or, without symmetry, each one of a launch whose sizes are stated.
  void encode_proofs() {
    const ir::Question& question = inquiry_.subject.question;
    encoder::Problem proof = problem(Purpose::proof, {});
    for (const bounds::Bound& bound : inquiry_.bounds)
      proof.lemmas.add(bound.nan || bound.range.low > bound.range.high ? std::nullopt
                                                                       : std::optional(bound.range));
    if (inquiry_.settings.symmetry) {
      proofs_.push_back(std::make_unique<Product>(std::move(proof)));
      return;
    }
    if (!question.global_size || !question.local_size) return;
    const ir::Geometry shape{question.dimensions, *question.global_size, *question.local_size};
    std::vector<std::unique_ptr<Product>> all;
    for (executor::Item item = 0; item < shape.items() && shape.items() <= max_expanded_items; ++item) {
      proof.restriction.work_item = {shape, executor::global_id_of(shape, item)};
      all.push_back(std::make_unique<Product>(proof));
    }
    proofs_ = std::move(all);
  }

  Reply ask_of_all(Goal goal) {
    Reply reply;
    for (const std::unique_ptr<Product>& proof : proofs_) {
      reply = ask(*proof, goal, effort_);
      if (reply.answer.status != Status::unsat) break;
    }
    return reply;
  }

  void try_proving(ValueId site) {
    if (proofs_.empty()) encode_proofs();
    const std::optional<Engine> engine = prove_choices_dead(site);
    const Reply reply = engine ? Reply{{Status::unsat}, *engine} : ask_of_all({site});
    if (reply.answer.status == Status::unsat)
      verdicts_.prove(site, {reply.engine, !engine && has_tolerance(site)});
    if (reply.answer.status == Status::sat)
      verdicts_.leave_open(site,
                           {Reason::imprecise,
                            "no input was found that makes this differ, but what platforms may do is too "
                            "wide to rule one out"});
  }

  Inquiry& inquiry_;
  Verdicts& verdicts_;
  bool thorough_;
  unsigned queries_left_;
  double effort_;
  Random random_{4};
  std::vector<std::unique_ptr<Product>> proofs_;
  std::string trouble_;
  bool stuck_ = false;  // one site has resisted a proof, so proving the others would not prove their verdict
};

}  // namespace

void solve(Inquiry& inquiry) { Solve(inquiry).run(); }

std::string proof_queries(const Model& model, const ir::Question& question) {
  const Dependence dependence(model, Dormant::ignored);
  std::vector<ValueId> sites = dependence.decisions;
  std::ranges::copy_if(dependence.stores, std::back_inserter(sites),
                       [&](ValueId store) { return dependence.taint[store] == Taint::value; });
  std::string text = fmt::format(
      "; kernel {}: a query for each exposed site. \"unsat\" proves it, given that earlier decisions "
      "agreed.\n",
      model.kernel.name);
  if (!model.flow.reducible) return text + "; It jumps into the middle of a loop, which is not modelled.\n";
  try {
    Product product({model, question, dependence});
    for (const ValueId site : sites) {
      const ir::Span& span = model.kernel.span_of(site);
      text += fmt::format("\n; the {} at {}:{}\n(set-logic QF_BVFP)\n{}(check-sat)\n(reset)\n",
                          dependence.is_decision[site] ? "decision" : "store", span.line, span.column,
                          product.query({site}).text);
    }
    for (const encoder::RaceQuery& query : symmetry::race_queries(model, question, dependence))
      text += fmt::format("\n; a race of two work-items\n(set-logic QF_BVFP)\n{}(check-sat)\n(reset)\n",
                          query.whole.text);
  } catch (const encoder::TooLarge&) {
    text += "; It is too large for the solvers.\n";
  }
  return text;
}

}  // namespace cldrift::checker
