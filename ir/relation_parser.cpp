#include "ir/relation_parser.h"

#include <regex>

#include <fmt/core.h>

#include "ir/op.h"

namespace cldrift::ir {
namespace {

using Sum = Polynomial<Name>;

constexpr std::size_t max_terms = 64;

class Parser {
 public:
  explicit Parser(std::string_view text) : whole_(text), rest_(text) {}

  LaunchRelationRequest relation() {
    LaunchRelationRequest request{sum()};
    if (take("%")) {
      request.modulus = factor();
      if (!take("==") || !take("0")) refuse();
    } else {
      constexpr std::array<std::pair<std::string_view, std::uint8_t>, 6> signs{{{"<=", less | equal},
                                                                                {">=", greater | equal},
                                                                                {"==", equal},
                                                                                {"!=", less | greater},
                                                                                {"<", less},
                                                                                {">", greater}}};
      const auto* sign = std::ranges::find_if(signs, [&](const auto& row) { return take(row.first); });
      if (sign == signs.end()) refuse();
      request.relations = sign->second;
      request.difference = request.difference - sum();
    }
    if (!take("") || !rest_.empty() || request.difference.constant()) refuse();
    return request;
  }

  [[noreturn]] void refuse() const {
    throw InputError(fmt::format(
        "'{}' is not a relation; write one such as 'lo < hi', 'x != 0', 'pitch >= 4 * global-size.x' or "
        "'n % local-size.x == 0'",
        whole_));
  }

 private:
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Sum sum() {
    Sum total = product();
    for (bool adds = take("+"); adds || take("-"); adds = take("+")) {
      total = adds ? total + product() : total - product();
      if (take("") && rest_.starts_with('%')) refuse();  // in C, that would bind to the last term alone
    }
    return total;
  }

  Sum product() {
    Sum total = factor();
    while (take("*") && total.terms().size() <= max_terms) total = total * factor();
    return total;
  }

  Sum factor() {
    if (take("-")) return -factor();
    if (take("(")) {
      Sum inner = sum();
      if (!take(")")) refuse();
      return inner;
    }
    static const std::regex form(
        R"((\d{1,18})[uU]?\b|(global-size|local-size|num-groups|global-offset|[A-Za-z_]\w*)((?:\[\d{1,9}\]|\.\w+)*))");
    std::cmatch groups;
    if (!std::regex_search(rest_.data(), rest_.data() + rest_.size(), groups, form,
                           std::regex_constants::match_continuous))
      refuse();
    rest_.remove_prefix(static_cast<std::size_t>(groups.length()));
    return groups[1].matched ? Sum(std::stoll(groups[1])) : Sum::of({groups[2], groups[3]});
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

LaunchRelationRequest parse_launch_relation(std::string_view text) {
  Parser parser(text);
  try {
    return parser.relation();
  } catch (const CoefficientOverflow&) {
    parser.refuse();
  }
}

}  // namespace cldrift::ir
