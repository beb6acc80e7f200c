// Sums of products of unknown whole numbers, such as `4 * width + 1`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <vector>

namespace cldrift::ir {

struct CoefficientOverflow : std::overflow_error {
  CoefficientOverflow() : std::overflow_error("a coefficient does not fit 64 bits") {}
};

// Its operators throw CoefficientOverflow.
template <class Unknown>
class Polynomial {
 public:
  using Monomial = std::vector<Unknown>;  // sorted; empty for the constant term

  Polynomial(std::int64_t constant = 0) { add({}, constant); }  // NOLINT(google-explicit-constructor)
  static Polynomial of(Unknown unknown) { return term({std::move(unknown)}, 1); }
  static Polynomial term(const Monomial& monomial, std::int64_t coefficient) {
    Polynomial made;
    made.add(monomial, coefficient);
    return made;
  }

  // No coefficient is zero.
  const std::map<Monomial, std::int64_t>& terms() const { return terms_; }
  std::int64_t coefficient(const Monomial& monomial) const {
    const auto found = terms_.find(monomial);
    return found != terms_.end() ? found->second : 0;
  }
  std::optional<std::int64_t> constant() const {
    return terms_.size() == terms_.count({}) ? std::optional(coefficient({})) : std::nullopt;
  }
  std::vector<Unknown> unknowns() const {
    std::vector<Unknown> all;
    for (const auto& [monomial, factor] : terms_) all.insert(all.end(), monomial.begin(), monomial.end());
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  // With each unknown replaced by what the function gives for it: a number, or another polynomial.
  template <class Result, class Function>
  Result with(Function value_of) const {
    Result sum = 0;
    for (const auto& [monomial, factor] : terms_) {
      auto product = static_cast<Result>(factor);
      for (const Unknown& unknown : monomial) product = product * value_of(unknown);
      sum = sum + product;
    }
    return sum;
  }

  friend Polynomial operator+(Polynomial a, const Polynomial& b) {
    for (const auto& [monomial, factor] : b.terms_) a.add(monomial, factor);
    return a;
  }
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial product;
    for (const auto& [left, left_factor] : a.terms_) {
      for (const auto& [right, right_factor] : b.terms_) {
        Monomial both;
        std::ranges::merge(left, right, std::back_inserter(both));
        std::int64_t factor = 0;
        if (__builtin_mul_overflow(left_factor, right_factor, &factor)) throw CoefficientOverflow();
        product.add(both, factor);
      }
    }
    return product;
  }
  friend Polynomial operator-(const Polynomial& a) { return a * -1; }
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + -b; }
  auto operator<=>(const Polynomial&) const = default;

 private:
  void add(const Monomial& monomial, std::int64_t factor) {
    if (factor == 0) return;
    std::int64_t& held = terms_[monomial];
    if (__builtin_add_overflow(held, factor, &held) || held == INT64_MIN) throw CoefficientOverflow();
    if (held == 0) terms_.erase(monomial);
  }

  std::map<Monomial, std::int64_t> terms_;
};

}  // namespace cldrift::ir
