#include "symmetry/integer_formula.h"

#include "ir/op.h"

namespace cldrift::symmetry {
namespace {

using Kind = Connective::Kind;

Formula make(Connective connective) { return std::make_shared<const Connective>(std::move(connective)); }

Formula joined(Kind kind, const std::vector<Formula>& parts) {
  std::vector<Formula> kept;
  for (const Formula& part : parts) {
    if (part->kind == kind)
      kept.insert(kept.end(), part->parts.begin(), part->parts.end());
    else if (!part->is_literal() && part->parts.empty())
      return part;
    else
      kept.push_back(part);
  }
  return kept.size() == 1 ? kept[0] : make({kind, {}, std::move(kept)});
}

}  // namespace

Formula always(bool holds) { return make({holds ? Kind::all : Kind::any}); }

Formula at_most(const Sum& a, const Sum& b) {
  Sum rest = b - a;
  if (const std::optional<std::int64_t> known = rest.constant()) return always(*known >= 0);
  return make({Kind::not_negative, std::move(rest)});
}

Formula below(const Sum& a, const Sum& b) { return at_most(a + 1, b); }

Formula same(const Sum& a, const Sum& b) {
  Sum rest = a - b;
  if (const std::optional<std::int64_t> known = rest.constant()) return always(*known == 0);
  return make({Kind::zero, std::move(rest)});
}

Formula unlike(const Sum& a, const Sum& b) { return any_of({below(a, b), below(b, a)}); }
Formula all_of(const std::vector<Formula>& parts) { return joined(Kind::all, parts); }
Formula any_of(const std::vector<Formula>& parts) { return joined(Kind::any, parts); }

Formula related(const Sum& a, std::uint8_t relations, const Sum& b) {
  switch (relations & ~ir::unordered) {
    case ir::less: return below(a, b);
    case ir::less | ir::equal: return at_most(a, b);
    case ir::greater: return below(b, a);
    case ir::greater | ir::equal: return at_most(b, a);
    case ir::equal: return same(a, b);
    case ir::less | ir::greater: return unlike(a, b);
    default: return always((relations & ir::equal) != 0);
  }
}

std::vector<Sum> plain_bounds(const Formula& formula) {
  std::vector<Sum> bounds;
  for (const Formula& part : formula->kind == Kind::all ? formula->parts : std::vector{formula})
    if (part->kind == Kind::not_negative) bounds.push_back(part->sum);
  return bounds;
}

}  // namespace cldrift::symmetry
