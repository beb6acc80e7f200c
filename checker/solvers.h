// Z3 and cvc5 in turns, within the queries that one step of a check may spend.
#pragma once

#include "checker/verdicts.h"
#include "encoder/product.h"

namespace cldrift::checker {

// The size of the largest query that is worth asking at a solver effort of one.
inline constexpr double terms_per_effort = 4000;

inline encoder::Solver solver_of(Engine engine) {
  return engine == Engine::z3 ? encoder::Solver::z3 : encoder::Solver::cvc5;
}
// Otherwise queries are spent only where a verdict hangs on them.
inline bool is_thorough(const Settings& settings) {
  return settings.engines == Engines::smt || settings.effort == Effort::deep;
}

class Solvers {
 public:
  explicit Solvers(const Problem& problem);

  // Visits the open sites that are worth a query, the decisions first, while queries are left. Gives the
  // reasons that it has for leaving some open.
  std::vector<std::pair<ValueId, UnknownReason>> for_each_site(const Verdicts& verdicts,
                                                               const std::function<void(ValueId)>& visit);

  encoder::Problem encoding(encoder::Purpose purpose, encoder::Restriction restriction = {}) const;

  struct Reply {
    encoder::Answer answer;
    Engine engine = Engine::z3;
  };
  // With this share of a query's effort.
  Reply ask(encoder::Product& product, encoder::Goal goal, double part = 1);

 private:
  const Problem& problem_;
  unsigned queries_left_;
  double effort_;
  std::string trouble_;
};

}  // namespace cldrift::checker
