#include "symmetry/conditional_prover.h"

namespace cldrift::symmetry {
namespace {

Conditions joined(Conditions first, const Conditions& second) {
  for (const std::string& condition : second)
    if (std::ranges::count(first, condition) == 0) first.push_back(condition);
  return first;
}

}  // namespace

// Conditions are read back from their text, so that stating them gives this very proof.
bool ConditionalProver::refutes(const Claim& claim, const Conditions& conditions) {
  if (solver_.is_spent()) return false;
  bool is_refuted = false;
  try {
    const ir::Question supposed = question_.stating(conditions);
    symbols_.supposed = &supposed;
    is_refuted = solver_.refutes({claim.fault, claim.occasion, symbols_.facts()}, symbols_);
  } catch (const ir::InputError&) {  // they contradict what is stated
    is_refuted = false;
  } catch (const ir::CoefficientOverflow&) {
    is_refuted = false;
  }
  symbols_.supposed = &question_;
  return is_refuted;
}

Conditions ConditionalProver::fewest(const Claim& claim, Conditions conditions) {
  for (std::size_t i = conditions.size(); i-- > 0 && conditions.size() > 1;) {
    Conditions fewer = conditions;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (refutes(claim, fewer)) conditions = std::move(fewer);
  }
  return conditions;
}

std::optional<Conditions> ConditionalProver::conditions_for(
    const Claim& claim, const std::function<std::vector<Conditions>()>& offers) {
  for (const Conditions& conditions : earlier_)
    if (refutes(claim, conditions)) return fewest(claim, conditions);
  std::set<Conditions> tried;
  for (const Conditions& offer : solver_.is_spent() ? std::vector<Conditions>() : offers()) {
    const Conditions all = joined(in_force_, offer);
    if (all.empty() || !tried.insert(all).second || !refutes(claim, all)) continue;
    const Conditions needed = fewest(claim, all);
    if (refutes({always(true), claim.occasion}, joined(in_force_, needed))) continue;
    in_force_ = joined(in_force_, needed);
    return earlier_.emplace_back(needed);
  }
  return std::nullopt;
}

}  // namespace cldrift::symmetry
