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
    is_refuted = solver_.refutes({claim.fault, claim.apart, claim.paths, symbols_.facts()}, symbols_);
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
    if (refutes(claim, conditions)) return conditions;
  // A limit by a product is less often the one that the author had in mind.
  const auto novelty = [&](const Conditions& conditions) {
    std::ptrdiff_t weight = 0;
    for (const std::string& condition : conditions)
      if (std::ranges::count(in_force_, condition) == 0) weight += 1 + 2 * std::ranges::count(condition, '*');
    return weight;
  };
  std::optional<Conditions> best;
  std::set<Conditions> tried;
  for (const Conditions& offer : solver_.is_spent() ? std::vector<Conditions>() : offers()) {
    const Conditions all = joined(in_force_, offer);
    if (all.empty() || !tried.insert(all).second || !refutes(claim, all)) continue;
    const Conditions needed = fewest(claim, all);
    if ((!best || novelty(needed) < novelty(*best)) &&
        !refutes({always(true), always(true), claim.paths}, joined(in_force_, needed)))
      best = needed;
    if (best && novelty(*best) <= 2) break;
  }
  if (!best) return std::nullopt;
  in_force_ = joined(in_force_, *best);
  return earlier_.emplace_back(*best);
}

void ConditionalProver::drop_redundant(const std::vector<Proof*>& proofs) {
  const Conditions all = in_force_;
  for (const std::string& condition : all) {
    if (in_force_.size() == 1) return;
    Conditions others = in_force_;
    std::erase(others, condition);
    std::vector<Proof*> users = proofs;
    std::erase_if(users,
                  [&](const Proof* proof) { return std::ranges::count(proof->conditions, condition) == 0; });
    if (!std::ranges::all_of(users, [&](const Proof* proof) { return refutes(proof->claim, others); }))
      continue;
    for (Proof* proof : users) proof->conditions = fewest(proof->claim, others);
    in_force_ = others;
  }
}

}  // namespace cldrift::symmetry
