#include "symmetry/integer_solver.h"

#include <numeric>
#include <set>
#include <utility>

namespace cldrift::symmetry {
namespace {

using Kind = Connective::Kind;
using Monomial = Sum::Monomial;

constexpr unsigned max_cases = 600;
constexpr std::size_t max_literals = 400;
constexpr std::size_t max_degree = 5;

// The last of the highest degree.
const Sum::Term& leading_term(const Sum& sum) {
  return *std::ranges::max_element(sum.terms().rbegin(), sum.terms().rend(), {},
                                   [](const Sum::Term& term) { return term.first.size(); });
}

std::size_t degree_of(const Sum& sum) { return sum.terms().empty() ? 0 : leading_term(sum).first.size(); }

// Each factor is zero, or at least 1 in size. What is left of both beyond that has a product of known sign.
Formula sign_law(const Sum& a, const Sum& b) {
  const Formula vanishes = same(a * b, 0);
  std::vector<Formula> cases{all_of({same(b, 0), vanishes})};
  for (const Sum& left : {a, -a})
    for (const Sum& right : {b, -b})
      cases.push_back(all_of({below(0, left), below(0, right), at_most(0, (left - 1) * (right - 1))}));
  cases.push_back(all_of({same(a, 0), vanishes}));
  return any_of(cases);
}

// Judges formulas at a solution of the linear part.
class Judge {
 public:
  // A lenient one accepts a literal that names only new atoms, since that can seldom help.
  Judge(const Point& point, bool is_lenient) : point_(point), is_lenient_(is_lenient) {}

  bool accepts(const Formula& formula) {
    if (formula->is_literal()) return accepts_literal(*formula);
    if (const auto known = seen_.find(formula); known != seen_.end()) return known->second;
    const auto accepted = [&](const Formula& part) { return accepts(part); };
    return seen_[formula] = formula->kind == Kind::all ? std::ranges::all_of(formula->parts, accepted)
                                                       : std::ranges::any_of(formula->parts, accepted);
  }

  std::optional<long double> value(const Monomial& monomial) const {
    if (const auto found = point_.find(monomial); found != point_.end()) return found->second;
    long double product = 1;
    for (const Atom atom : monomial) {
      const auto found = point_.find({atom});
      if (found == point_.end()) return std::nullopt;
      product *= found->second;
    }
    return product;
  }

 private:
  bool accepts_literal(const Connective& literal) const {
    long double total = 0;
    for (const auto& [monomial, factor] : literal.sum.terms()) {
      const std::optional<long double> known = value(monomial);
      if (!known)
        return is_lenient_ && std::ranges::none_of(literal.sum.unknowns(),
                                                   [&](Atom atom) { return point_.contains({atom}); });
      total += *known * static_cast<long double>(factor);
    }
    return literal.kind == Kind::zero ? total == 0 : total >= 0;
  }

  const Point& point_;
  bool is_lenient_;
  std::map<Formula, bool> seen_;
};

}  // namespace

std::map<Monomial, Sum> strides_in(const Sum& index, const Theory& theory) {
  std::map<Monomial, Sum> strides;
  for (const auto& [monomial, factor] : index.terms()) {
    Monomial shared;
    Monomial varying;
    for (const Atom atom : monomial) (theory.is_shared(atom) ? shared : varying).push_back(atom);
    strides[varying] = strides[varying] + Sum::term(shared, factor);
  }
  return strides;
}

std::int64_t content_of(const Sum& sum) {
  std::int64_t common = 0;
  for (const auto& [monomial, factor] : sum.terms()) common = std::gcd(common, factor);
  return common;
}

Sum quotient(Sum dividend, const Sum& divisor) {
  const auto& [lead, lead_factor] = leading_term(divisor);
  if (std::ranges::none_of(dividend.terms(),
                           [&](const Sum::Term& term) { return std::ranges::includes(term.first, lead); }))
    return 0;
  Sum result;
  for (std::size_t steps = 4 * dividend.terms().size(); steps > 0 && !dividend.terms().empty(); --steps) {
    const auto [monomial, factor] = leading_term(dividend);
    if (!std::ranges::includes(monomial, lead) || factor % lead_factor != 0) {
      dividend = dividend - Sum::term(monomial, factor);
      continue;
    }
    Monomial rest;
    std::ranges::set_difference(monomial, lead, std::back_inserter(rest));
    const Sum part = Sum::term(rest, factor / lead_factor);
    result = result + part;
    dividend = dividend - part * divisor;
  }
  return result;
}

// All that is assumed on the way to one case.
struct IntegerSolver::Case {
  // A product `stride * count` within a literal.
  using Factors = std::pair<Sum, Sum>;

  Theory* theory;
  std::vector<Formula> literals;
  std::vector<Formula> sources;  // those of them that no law has made by multiplying
  std::vector<Formula> disjunctions;
  std::vector<Atom> atoms;
  std::vector<Factors> products;
  std::map<Factors, Sum> remainders;  // the rest of that literal

  std::set<Factors> used;  // each law is applied once
  std::set<std::pair<Sum, Formula>> scaled;
  bool is_false = false;

  void assume(const Formula& formula, bool is_law) {
    if (formula->kind == Kind::any) {
      is_false |= formula->parts.empty();
      disjunctions.push_back(formula);
    }
    if (formula->kind == Kind::all)
      for (const Formula& part : formula->parts) assume(part, is_law);
    if (!formula->is_literal() || std::ranges::any_of(literals, [&](const Formula& known) {
          return known->kind == formula->kind && known->sum == formula->sum;
        }))
      return;
    literals.push_back(formula);
    if (!is_law) add_source(formula);
    for (const Atom atom : formula->sum.unknowns()) {
      if (std::ranges::count(atoms, atom) != 0) continue;
      atoms.push_back(atom);
      assume(theory->definition(atom), false);
    }
  }

  // The smallest stride comes first, since its count holds the larger ones.
  void add_source(const Formula& literal) {
    sources.push_back(literal);
    const std::size_t known = products.size();
    for (const auto& [varying, coefficient] : strides_in(literal->sum, *theory)) {
      if (varying.empty() || coefficient.constant()) continue;
      const Sum stride =
          quotient(coefficient, content_of(coefficient) * (leading_term(coefficient).second < 0 ? -1 : 1));
      const Sum count = quotient(literal->sum, stride);
      std::int64_t unit = 0;
      for (const auto& [part, factor] : strides_in(count, *theory))
        if (!part.empty()) unit = std::gcd(unit, content_of(factor));
      if (unit == 0) continue;
      const Factors factors{stride, quotient(count, unit * (leading_term(count).second < 0 ? -1 : 1))};
      if (remainders.emplace(factors, literal->sum - stride * count).second) products.push_back(factors);
    }
    std::stable_sort(
        products.begin() + static_cast<std::ptrdiff_t>(known), products.end(),
        [](const Factors& a, const Factors& b) { return degree_of(a.first) < degree_of(b.first); });
  }

  // The varying atoms beside a product that no literal holds against its stride.
  std::size_t loose_ends(const Factors& factors) const {
    std::vector<Atom> loose = remainders.at(factors).unknowns();
    std::erase_if(loose, [&](Atom atom) { return theory->is_shared(atom); });
    const std::vector<Atom> stride = factors.first.unknowns();
    for (const Formula& limit : sources) {
      const std::vector<Atom> named = limit->sum.unknowns();
      if (limit->kind == Kind::not_negative && std::ranges::includes(named, stride))
        std::erase_if(loose, [&](Atom atom) { return std::ranges::binary_search(named, atom); });
    }
    return loose.size();
  }

  // An atom that equals a sum may be replaced by it within a product.
  Formula broken_substitution(Judge& judge) {
    std::vector<Formula> laws;
    for (const Formula& equation : sources) {
      if (equation->kind != Kind::zero || equation->sum.terms().size() > 3 || degree_of(equation->sum) > 1)
        continue;
      std::set<Sum> cofactors;
      for (const Formula& literal : sources)
        for (const auto& [monomial, factor] : literal->sum.terms())
          for (const Atom atom : monomial.size() > 1 ? monomial : Monomial())
            if (equation->sum.coefficient({atom}) != 0 && theory->is_shared(atom))
              cofactors.insert(quotient(Sum::term(monomial, 1), Sum::of(atom)));
      for (const Sum& cofactor : cofactors)
        if (const Formula law = same(cofactor * equation->sum, 0);
            !judge.accepts(law) && scaled.emplace(cofactor, equation).second)
          laws.push_back(law);
    }
    return laws.empty() ? nullptr : all_of(laws);
  }

  // A literal shows its strides only once the atoms that are products are spelled out, as in `n = k * size`.
  Formula broken_hidden_law(Judge& judge) {
    std::map<Atom, Sum> spelled;
    for (const Formula& equation : sources)
      for (const auto& [monomial, factor] : equation->sum.terms())
        if (const Sum rest = Sum::term(monomial, 1) - equation->sum * factor;
            equation->kind == Kind::zero && monomial.size() == 1 && std::abs(factor) == 1 &&
            degree_of(rest) > 1 && rest.terms().size() <= 3)
          spelled.emplace(monomial[0], rest);
    const auto is_spelled = [&](Atom atom) { return spelled.contains(atom); };
    const auto spell = [&](Atom atom) { return is_spelled(atom) ? spelled.at(atom) : Sum::of(atom); };
    for (const Formula& literal : sources) {
      const Sum whole = std::ranges::any_of(literal->sum.unknowns(), is_spelled)
                            ? literal->sum.with<Sum>(spell)
                            : literal->sum;
      if (degree_of(whole) > max_degree) continue;
      for (const Atom atom : whole.unknowns())
        if (const Sum count = theory->is_shared(atom) ? quotient(whole, Sum::of(atom)) : Sum();
            count.terms().size() > 1)
          if (Formula law = broken_sign_law({Sum::of(atom), count}, judge)) return law;
    }
    return nullptr;
  }

  Formula broken_sign_law(const Factors& factors, Judge& judge) {
    if (used.contains(factors)) return nullptr;
    Formula law = sign_law(factors.first, factors.second);
    if (judge.accepts(law)) return nullptr;
    used.insert(factors);
    return law;
  }

  // What limits a count also limits its product with the stride.
  Formula broken_scaling_law(const Factors& factors, Judge& judge) {
    const auto& [stride, count] = factors;
    const std::vector<Atom> counted = count.unknowns();
    std::array<std::vector<Formula>, 2> signs{{{at_most(0, stride)}, {below(stride, 0)}}};
    std::vector<Formula> taken;
    for (const Formula& limit : sources) {
      std::vector<Atom> varying = limit->sum.unknowns();
      std::erase_if(varying, [&](Atom atom) { return theory->is_shared(atom); });
      const bool is_about_count = limit->kind == Kind::zero
                                      ? std::ranges::find_first_of(varying, counted) != varying.end()
                                      : !varying.empty() && std::ranges::includes(counted, varying);
      if (!is_about_count) continue;
      const Sum product = stride * limit->sum;
      if (degree_of(product) > max_degree || scaled.contains({stride, limit}) ||
          !quotient(limit->sum, stride).constant())
        continue;
      taken.push_back(limit);
      signs[0].push_back(limit->kind == Kind::zero ? same(product, 0) : at_most(0, product));
      signs[1].push_back(limit->kind == Kind::zero ? same(product, 0) : at_most(product, 0));
    }
    Formula law = any_of({all_of(signs[0]), all_of(signs[1])});
    if (judge.accepts(law)) return nullptr;
    for (const Formula& limit : taken) scaled.emplace(stride, limit);
    return law;
  }

  Formula broken_disjunction(Judge& judge) {
    const auto found = std::ranges::find_if_not(
        disjunctions, [&](const Formula& formula) { return judge.accepts(formula); });
    if (found == disjunctions.end()) return nullptr;
    Formula broken = *found;
    disjunctions.erase(found);
    return broken;
  }

  std::uint64_t relations_tried = 0;

  Formula broken_relation(Judge& judge) {
    for (std::size_t later = 0; later < atoms.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        Formula relation = theory->relation(atoms[earlier], atoms[later]);
        relations_tried += relation ? 1 : 0;
        if (relation && !judge.accepts(relation) &&
            used.emplace(Sum::of(atoms[earlier]), -Sum::of(atoms[later])).second)
          return relation;
      }
    }
    return nullptr;
  }

  // Two products with a factor in common are in the order of their other factors.
  Formula broken_order_law(Judge& judge) {
    std::map<Atom, std::set<Sum>> cofactors;
    for (const Formula& literal : sources)
      for (const auto& [monomial, factor] : literal->sum.terms())
        for (const Atom atom : monomial.size() > 1 ? monomial : Monomial())
          cofactors.try_emplace(atom, std::set{Sum()})
              .first->second.insert(quotient(Sum::term(monomial, 1), Sum::of(atom)));
    for (const auto& [atom, others] : cofactors)
      for (auto one = others.begin(); one != others.end(); ++one)
        for (auto other = others.begin(); other != one; ++other)
          if (other->terms().empty() || theory->is_shared(atom))
            if (Formula law = broken_sign_law({Sum::of(atom), *one - *other}, judge)) return law;
    return nullptr;
  }
};

bool IntegerSolver::refutes(Case own, unsigned& cases_left) {
  if (own.is_false) return true;
  if (cases_left == 0 || work_left_ == 0 || own.literals.size() > max_literals) return false;
  --cases_left;
  const LinearSolver::Answer answer = linear_.solve(own.literals);
  work_left_ -= std::min(work_left_, answer.work);
  if (!answer.point) return answer.is_refuted;
  Judge judge(*answer.point, true);
  Judge strict(*answer.point, false);
  const auto splits = [&](const Formula& broken, bool is_law) {
    work_left_ -= std::min(work_left_, std::exchange(own.relations_tried, 0) / 4);
    return std::ranges::all_of(broken->kind == Kind::any ? broken->parts : std::vector{broken},
                               [&](const Formula& part) {
                                 Case next = own;
                                 next.assume(part, is_law);
                                 // That a count is zero is a new equation, with strides of its own.
                                 if (is_law && broken->kind == Kind::any && !part->parts.empty() &&
                                     part->parts[0]->kind == Kind::zero)
                                   next.add_source(part->parts[0]);
                                 return refutes(std::move(next), cases_left);
                               });
  };
  if (const Formula broken = own.broken_substitution(judge)) return splits(broken, true);
  std::vector<std::pair<std::size_t, Case::Factors>> products;
  products.reserve(own.products.size());
  for (const Case::Factors& factors : own.products) products.emplace_back(own.loose_ends(factors), factors);
  std::ranges::stable_sort(products, {}, [](const auto& entry) { return entry.first; });
  for (const auto& [loose, factors] : products)
    for (const auto law : {&Case::broken_sign_law, &Case::broken_scaling_law})
      if (const Formula broken = (own.*law)(factors, judge)) return splits(broken, true);
  for (const auto premise : {&Case::broken_disjunction, &Case::broken_relation})
    if (const Formula broken = (own.*premise)(judge)) return splits(broken, false);
  if (const Formula broken = own.broken_hidden_law(judge)) return splits(broken, true);
  for (const auto premise : {&Case::broken_disjunction, &Case::broken_relation})
    if (const Formula broken = (own.*premise)(strict)) return splits(broken, false);
  const Formula broken = own.broken_order_law(judge);
  return broken && splits(broken, true);
}

bool IntegerSolver::refutes(const std::vector<Formula>& parts, Theory& theory) {
  Case first{&theory};
  for (const Formula& part : parts) first.assume(part, false);
  unsigned cases_left = max_cases;
  return refutes(std::move(first), cases_left);
}

}  // namespace cldrift::symmetry
