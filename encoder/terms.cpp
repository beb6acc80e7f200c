#include "encoder/terms.h"

#include <algorithm>

#include <fmt/args.h>
#include <fmt/format.h>

namespace cldrift::encoder {
namespace {

using Kind = Terms::Node::Kind;

constexpr std::size_t max_nodes = 300'000;
constexpr std::string_view not_form = "(not {0})";
constexpr std::string_view and_form = "(and {0} {1})";

std::string sort_of(Type type) {
  if (type == Type::i1) return "Bool";
  return ir::is_float(type) ? fmt::format("(_ FloatingPoint {})", format_indices(type))
                            : fmt::format("(_ BitVec {})", ir::width_of(type));
}

std::string literal(Type type, Bits bits) {
  if (type == Type::i1) return bits != 0 ? "true" : "false";
  const std::string hex = fmt::format("#x{:0{}x}", bits, ir::width_of(type) / 4);
  return ir::is_float(type) ? fmt::format("((_ to_fp {}) {})", format_indices(type), hex) : hex;
}

// A mask in the definition, unlike an assertion, shrinks the circuits before the solver builds them.
std::string declaration(const Terms::Node& variable, Bits open) {
  const Type type = variable.type;
  if (open == all_bits || type == Type::i1 || ir::is_float(type))
    return fmt::format("(declare-const {} {})\n", variable.text, sort_of(type));
  return fmt::format("(declare-const whole_{0} {1})\n(define-fun {0} () {1} (bvand whole_{0} {2}))\n",
                     variable.text, sort_of(type), literal(type, open & ir::mask_of(type)));
}

// The product is exact in a format of twice the precision, and the sum is rounded there both up and down.
// Every tie of the narrow format is a number of the wide one. An inexact sum therefore lies on the same side
// of each as a number just beyond its neighbour toward zero, which is how ties away from zero round that
// neighbour.
std::string spelled_out_fma(const Terms::Node& fma) {
  const std::string wide =
      fma.type == Type::f64 ? "15 113" : format_indices(fma.type == Type::f16 ? Type::f32 : Type::f64);
  const bool truncates = fma.text.starts_with("(fp.fma RTZ");  // otherwise it rounds to nearest
  return fmt::format(
      "(let ((product (fp.mul RNE ((_ to_fp {0}) RNE {{0}}) ((_ to_fp {0}) RNE {{1}}))) "
      "(addend ((_ to_fp {0}) RNE {{2}}))) "
      "(let ((up (fp.add RTP product addend)) (down (fp.add RTN product addend))) "
      "(ite (fp.eq up down) ((_ to_fp {1}) {2} up) ((_ to_fp {1}) {3} (ite (fp.isNegative up) up down)))))",
      wide, format_indices(fma.type), truncates ? "RTZ" : "RNE", truncates ? "RTZ" : "RNA");
}

}  // namespace

std::string format_indices(Type type) {
  const int precision = ir::format_of(type).precision;
  return fmt::format("{} {}", static_cast<int>(ir::width_of(type)) - precision, precision);
}

Term Terms::intern(Node node) {
  const auto [entry, fresh] = known_.try_emplace({node.type, node.text, node.args, node.bits});
  if (nodes_.size() > max_nodes || ++requests_ > 8 * max_nodes) throw TooLarge{};
  if (fresh) entry->second = nodes_.add(std::move(node));
  return entry->second;
}

std::optional<Bits> Terms::value(Term term) const {
  return nodes_[term].kind == Kind::constant ? std::optional(nodes_[term].bits) : std::nullopt;
}

Term Terms::constant(Type type, Bits bits) {
  return intern({.kind = Kind::constant, .type = type, .bits = bits & ir::mask_of(type)});
}

// Only letters, digits and underscores of a name from the source reach the query, and the number makes it
// unique.
Term Terms::variable(Type type, std::string_view purpose) {
  std::string text = "v_";
  std::ranges::copy_if(purpose, std::back_inserter(text),
                       [](unsigned char c) { return c < 128 && (std::isalnum(c) != 0 || c == '_'); });
  return intern({.kind = Kind::variable, .type = type, .text = fmt::format("{}_{}", text, nodes_.size())});
}

Term Terms::opaque(Type type, const std::string& name, const std::vector<Term>& args) {
  const auto [entry, fresh] = known_.try_emplace({type, "opaque " + name, args, 0});
  if (fresh) entry->second = variable(type, name);
  return entry->second;
}

Term Terms::apply(Type type, std::string form, std::vector<Term> args) {
  return intern({Kind::application, type, std::move(form), std::move(args)});
}

bool Terms::is_negation(Term a, Term of) const {
  return (nodes_[a].text == not_form && nodes_[a].args[0] == of) ||
         (nodes_[of].text == not_form && nodes_[of].args[0] == a);
}

Term Terms::negate(Term a) {
  if (const std::optional<Bits> known = value(a)) return truth(*known == 0);
  return nodes_[a].text == not_form ? nodes_[a].args[0] : apply(Type::i1, std::string(not_form), {a});
}

Term Terms::both(Term a, Term b) {
  if (value(a) == 0U || value(b) == 1U || a == b) return a;
  if (value(b) == 0U || value(a) == 1U) return b;
  return is_negation(a, b) ? truth(false) : apply(Type::i1, std::string(and_form), {a, b});
}

Term Terms::either(Term a, Term b) {
  if (value(a) == 1U || value(b) == 0U || a == b) return a;
  if (value(b) == 1U || value(a) == 0U) return b;
  if (is_negation(a, b)) return truth(true);
  // The two arms of a branch meet again.
  const Node& left = nodes_[a];
  const Node& right = nodes_[b];
  if (left.text == and_form && right.text == and_form && left.args[0] == right.args[0] &&
      is_negation(left.args[1], right.args[1]))
    return left.args[0];
  return apply(Type::i1, "(or {0} {1})", {a, b});
}

Term Terms::choose(Term condition, Term then, Term otherwise) {
  if (value(condition) == 1U || then == otherwise) return then;
  if (value(condition) == 0U) return otherwise;
  if (type(then) == Type::i1 && value(otherwise) == 0U) return both(condition, then);
  return apply(type(then), "(ite {0} {1} {2})", {condition, then, otherwise});
}

Term Terms::same(Term a, Term b) {
  if (a == b) return truth(true);
  const Type of = type(a);
  if (value(a) && value(b))
    return truth(ir::is_float(of) && ir::is_nan(of, nodes_[a].bits) && ir::is_nan(of, nodes_[b].bits));
  return apply(Type::i1, "(= {0} {1})", {std::min(a, b), std::max(a, b)});
}

Term Terms::test(std::string_view predicate, std::vector<Term> args) {
  std::string form = fmt::format(
      args.size() == 1 ? fmt::runtime("({} {{0}})") : fmt::runtime("({} {{0}} {{1}})"), predicate);
  return apply(Type::i1, std::move(form), std::move(args));
}

// A term is made after its arguments, so the order of making is an order of definition.
std::vector<Term> Terms::cone(std::vector<Term> roots) const {
  ir::IndexVector<Term, bool> seen(nodes_.size());
  std::vector<Term> found;
  while (!roots.empty()) {
    const Term term = roots.back();
    roots.pop_back();
    if (seen[term]) continue;
    seen[term] = true;
    found.push_back(term);
    roots.insert(roots.end(), nodes_[term].args.begin(), nodes_[term].args.end());
    roots.insert(roots.end(), nodes_[term].facts.begin(), nodes_[term].facts.end());
  }
  std::ranges::sort(found);
  return found;
}

std::string Terms::name(Term term) const {
  const Node& node = nodes_[term];
  if (node.kind == Kind::constant) return literal(node.type, node.bits);
  return node.kind == Kind::variable ? node.text : fmt::format("t{}", ir::index_of(term));
}

std::string Terms::define(const std::vector<Term>& cone, Bits open, Fma fma) const {
  std::string text;
  for (const Term term : cone) {
    const Node& node = nodes_[term];
    if (node.kind == Kind::variable) text += declaration(node, open);
    if (node.kind != Kind::application) continue;
    fmt::dynamic_format_arg_store<fmt::format_context> names;
    for (const Term arg : node.args) names.push_back(name(arg));
    const bool is_replaced = fma == Fma::spelled_out && node.text.starts_with("(fp.fma");
    text += fmt::format("(define-fun {} () {} {})\n", name(term), sort_of(node.type),
                        fmt::vformat(is_replaced ? spelled_out_fma(node) : node.text, names));
  }
  for (const Term term : cone)
    for (const Term fact : nodes_[term].facts) text += fmt::format("(assert {})\n", name(fact));
  return text;
}

}  // namespace cldrift::encoder
