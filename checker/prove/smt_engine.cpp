// Proves sites by Z3 and cvc5, on the product of two platforms that is sliced to one site.
#include <algorithm>
#include <memory>

#include "checker/prove/assumptions.h"
#include "checker/prove/provers.h"
#include "checker/solvers.h"

namespace cldrift::checker {
namespace {

using encoder::Goal;
using encoder::Product;
using Reply = Solvers::Reply;
using Status = encoder::Answer::Status;

constexpr std::size_t max_dead_choices = 4;
constexpr std::uint64_t max_expanded_items = 64;

class SmtProver {
 public:
  SmtProver(const Problem& problem, const Verdicts& known)
      : problem_(problem), known_(known), solvers_(problem) {}

  Proofs run() {
    std::array<bool, 2>
        is_stuck{};  // once a site has resisted, proving the others would not prove their verdict
    const auto unknown = solvers_.for_each_site(known_, [&](ValueId site) {
      bool& stuck = is_stuck.at(problem_.dependence.is_decision[site] ? 0 : 1);
      if (is_thorough(problem_.settings) || !stuck) stuck = !prove(site);
    });
    proofs_.unknown.insert(proofs_.unknown.end(), unknown.begin(), unknown.end());
    return std::move(proofs_);
  }

 private:
  // One symbolic work-item; or, without symmetry, each one of a launch whose sizes are stated.
  void encode() {
    const ir::Question& question = problem_.question;
    encoder::Problem proof = solvers_.encoding(encoder::Purpose::proof);
    for (const bounds::Bound& bound : known_.bounds())
      proof.lemmas.add(bound.nan || bound.range.low > bound.range.high ? std::nullopt
                                                                       : std::optional(bound.range));
    if (problem_.settings.symmetry) {
      products_.push_back(std::make_unique<Product>(std::move(proof)));
      return;
    }
    if (!question.global_size || !question.local_size) return;
    const ir::Geometry shape{question.dimensions, *question.global_size, *question.local_size};
    std::vector<std::unique_ptr<Product>> all;
    for (std::uint64_t item = 0; item < shape.items() && shape.items() <= max_expanded_items; ++item) {
      const std::uint64_t row = item / shape.global[0];
      proof.restriction.work_item = {shape,
                                     {item % shape.global[0], row % shape.global[1], row / shape.global[1]}};
      all.push_back(std::make_unique<Product>(proof));
    }
    products_ = std::move(all);
  }

  Reply ask_of_all(Goal goal) {
    Reply reply;
    for (const std::unique_ptr<Product>& product : products_) {
      reply = solvers_.ask(*product, goal);
      if (reply.answer.status != Status::unsat) break;
    }
    return reply;
  }

  // Inside a loop, "it never runs" is often inductive where "its result is the same" is not.
  std::optional<Engine> prove_choices_dead(ValueId site) {
    const ValueSet upstream = problem_.dependence.upstream(site, Through::data);
    std::set<ValueId> sources;
    for (const fp_models::Choice& choice : problem_.model.choices)
      for (const ValueId op : choice.ops)
        if (!choice.dormant && upstream[op]) sources.insert(op);
    if (problem_.model.flow.loops.empty() || sources.size() > max_dead_choices) return std::nullopt;
    std::optional<Engine> engine;
    for (const ValueId op : sources) {
      if (problem_.model.kernel[op].code == ir::Opcode::phi) return std::nullopt;
      const Reply reply = ask_of_all({op, Goal::Kind::runs});
      if (reply.answer.status != Status::unsat) return std::nullopt;
      engine = reply.engine;
    }
    return engine;
  }

  bool has_tolerance(ValueId site) const {
    return !problem_.dependence.is_decision[site] &&
           std::ranges::any_of(
               problem_.model.flow.targets[problem_.model.kernel[site].args[0]],
               [&](ir::ObjectId object) { return !problem_.question.tolerances(object).empty(); });
  }

  bool prove(ValueId site) {
    if (products_.empty()) encode();
    const std::optional<Engine> engine = prove_choices_dead(site);
    const Reply reply = engine ? Reply{{Status::unsat}, *engine} : ask_of_all({site});
    if (reply.answer.status == Status::sat)
      proofs_.unknown.push_back({site,
                                 {report::Reason::imprecise,
                                  "no input was found that makes this differ, but what platforms may do is "
                                  "too wide to rule one out"}});
    if (reply.answer.status != Status::unsat) return false;
    proofs_.sites.push_back({site, reply.engine, Premises(problem_, Premises::Rules::of_values).of(site),
                             !engine && has_tolerance(site)});
    return true;
  }

  const Problem& problem_;
  const Verdicts& known_;
  Solvers solvers_;
  std::vector<std::unique_ptr<Product>> products_;
  Proofs proofs_;
};

}  // namespace

Proofs prove_by_solvers(const Problem& problem, const Verdicts& known) {
  return !known.is_void() ? SmtProver(problem, known).run() : Proofs{};
}

}  // namespace cldrift::checker
