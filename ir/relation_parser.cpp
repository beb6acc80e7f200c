#include "ir/relation_parser.h"

#include <cmath>
#include <regex>

#include <fmt/core.h>

#include "ir/named_constants.h"
#include "ir/op.h"
#include "ir/rational.h"

namespace cldrift::ir {
namespace {

// Each sorted product of names, with its coefficient. None is zero.
using Sum = std::map<std::vector<Name>, Rational>;

constexpr std::size_t max_terms = 256;
constexpr std::size_t max_degree = 8;
// With that degree, no product of a coefficient and doubles leaves the range of a Real.
constexpr std::size_t max_coefficient_bits = 4096;

void add(Sum& sum, const std::vector<Name>& names, const Rational& factor) {
  sum[names] += factor;
  if (sum[names] == 0) sum.erase(names);
}

Sum constant(const Rational& value) {
  Sum sum;
  add(sum, {}, value);
  return sum;
}

Sum plus(Sum a, const Sum& b, int sign) {
  for (const auto& [names, factor] : b) add(a, names, sign * factor);
  return a;
}

Sum times(const Sum& a, const Sum& b) {
  Sum product;
  for (const auto& [left, left_factor] : a) {
    for (const auto& [right, right_factor] : b) {
      std::vector<Name> both;
      std::ranges::merge(left, right, std::back_inserter(both));
      add(product, both, left_factor * right_factor);
    }
  }
  return product;
}

bool is_constant(const Sum& sum) { return sum.size() == sum.count({}); }

bool is_too_large(const Sum& sum) {
  return sum.size() > max_terms || std::ranges::any_of(sum, [](const auto& term) {
           return term.first.size() > max_degree ||
                  mpz_sizeinbase(term.second.get_num_mpz_t(), 2) > max_coefficient_bits ||
                  mpz_sizeinbase(term.second.get_den_mpz_t(), 2) > max_coefficient_bits;
         });
}

mpz_class common_denominator(const Sum& sum) {
  mpz_class common = 1;
  for (const auto& [names, factor] : sum) common = lcm(common, factor.get_den());
  return common;
}

std::optional<Polynomial<Name>> whole_polynomial(const Sum& sum) {
  Polynomial<Name> whole;
  for (const auto& [names, factor] : sum) {
    if (factor.get_den() != 1 || abs(factor.get_num()) > INT64_MAX) return std::nullopt;
    whole = whole + Polynomial<Name>::term(names, factor.get_num().get_si());
  }
  return whole;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : whole_(text), rest_(text) {}

  std::variant<LaunchRelationRequest, ElementRelationRequest> relation() {
    Sum difference = sum();
    if (take("%")) return multiple(difference);
    constexpr std::array<std::pair<std::string_view, std::uint8_t>, 6> signs{{{"<=", less | equal},
                                                                              {">=", greater | equal},
                                                                              {"==", equal},
                                                                              {"!=", less | greater},
                                                                              {"<", less},
                                                                              {">", greater}}};
    const auto* sign = std::ranges::find_if(signs, [&](const auto& row) { return take(row.first); });
    if (sign == signs.end()) refuse();
    difference = plus(difference, sum(), -1);
    finish(difference);
    mpz_class scale = common_denominator(difference);
    if (const std::optional<Polynomial<Name>> whole = whole_polynomial(times(difference, constant(scale))))
      return LaunchRelationRequest{*whole, sign->second};
    scale >>= mpz_scan1(scale.get_mpz_t(), 0);  // a Real holds the powers of two
    ElementRelationRequest request{.relations = sign->second};
    for (const auto& [names, factor] : limited(times(difference, constant(scale))))
      for (const Real part : parts_of(factor)) request.terms.push_back({part, names});
    return request;
  }

 private:
  [[noreturn]] void refuse() const {
    throw InputError(
        fmt::format("'{}' is not a relation; write one such as 'lo < hi', 'x != 0', 'p <= 1.2 * rho', "
                    "'pitch >= 4 * global-size.x' or 'n % local-size.x == 0'",
                    whole_));
  }

  Sum limited(Sum sum) const {
    if (is_too_large(sum))
      throw InputError(fmt::format("'{}' has too many terms, factors or digits for a relation", whole_));
    return sum;
  }

  void finish(const Sum& difference) {
    if (!take("") || !rest_.empty() || is_constant(difference)) refuse();
  }

  LaunchRelationRequest multiple(const Sum& dividend) {
    const std::optional<Polynomial<Name>> whole = whole_polynomial(dividend);
    const std::optional<Polynomial<Name>> modulus = whole_polynomial(factor());
    if (!whole || !modulus || divides_ || !take("==") || !take("0")) refuse();
    finish(dividend);
    return {*whole, 0, modulus};
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Sum sum() {
    Sum total = product();
    for (bool adds = take("+"); adds || take("-"); adds = take("+")) {
      total = limited(plus(total, product(), adds ? 1 : -1));
      if (take("") && rest_.starts_with('%')) refuse();  // in C, that would bind to the last term alone
    }
    return total;
  }

  Sum product() {
    Sum total = factor();
    for (bool multiplies = take("*"); multiplies || take("/"); multiplies = take("*"))
      total = limited(times(total, multiplies ? factor() : reciprocal()));
    return total;
  }

  // `n / 2` would read as C's division of integers, and the sign of a divisor that varies is not known.
  Sum reciprocal() {
    const std::string_view start = rest_;
    const Sum divisor = factor();
    if (divisor.empty() || !is_constant(divisor) ||
        start.substr(0, start.size() - rest_.size()).find_first_of(".eE_") == std::string_view::npos)
      throw InputError(fmt::format(
          "'{}' may divide only by a number with a point, such as 3.0; multiply both sides instead", whole_));
    divides_ = true;
    return constant(1 / divisor.begin()->second);
  }

  Sum factor() {
    if (take("-")) return plus({}, factor(), -1);
    if (take("(")) {
      Sum inner = sum();
      if (!take(")")) refuse();
      return inner;
    }
    static const std::regex form(
        R"(((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)([fFuU]?)(?![\w.])|)"
        R"((global-size|local-size|num-groups|global-offset|[A-Za-z_]\w*)((?:\[\d{1,9}\]|\.\w+)*))");
    std::cmatch groups;
    if (!std::regex_search(rest_.data(), rest_.data() + rest_.size(), groups, form,
                           std::regex_constants::match_continuous))
      refuse();
    rest_.remove_prefix(static_cast<std::size_t>(groups.length()));
    if (groups[1].matched) return constant(number(groups[1], groups[2] == "f" || groups[2] == "F"));
    if (const std::optional<Real> value = constant_named(groups.str())) return constant(exactly(*value));
    return {{{Name{groups[3], groups[4]}}, 1}};
  }

  Rational number(const std::string& digits, bool is_float) const {
    if (!is_float) return exact_decimal(digits);
    const float value = std::strtof(digits.c_str(), nullptr);
    if (std::isinf(value)) refuse();
    return exactly(value);
  }

  std::string_view whole_;
  std::string_view rest_;
  bool divides_ = false;
};

}  // namespace

std::variant<LaunchRelationRequest, ElementRelationRequest> parse_sum_relation(std::string_view text) {
  return Parser(text).relation();
}

}  // namespace cldrift::ir
