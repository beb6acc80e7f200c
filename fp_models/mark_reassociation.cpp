// Reassociation: other orders of sums and products, cancelling, distributing and reciprocals.
#include <algorithm>
#include <span>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

constexpr std::size_t max_terms = 24;

// An addend or a factor. A distributed addend, or the product of an `fma`, is `value * scale`.
struct Term {
  ValueId value;
  bool inverse = false;  // subtracted, or divided by
  std::optional<ValueId> scale;

  bool operator==(const Term&) const = default;
};
using Terms = std::vector<Term>;

bool is_product(Opcode code) { return code == Opcode::fmul || code == Opcode::fdiv; }

enum class Fusing : std::uint8_t { separate, fused };

// The chain of sums, or of products, that ends in one operation.
class Regrouping {
 public:
  Regrouping(Marker& marker, ValueId root)
      : marker_(marker),
        root_(root),
        type_(marker.type(marker.op(root).args[0])),
        sums_(!is_product(marker.code(root))),
        write_(marker, root) {
    const ir::Op op = marker.op(root);
    terms_ = flatten(op.code == Opcode::fcmp ? Terms{{op.args[0]}, {op.args[1], true}} : Terms{{root}},
                     [&](const Term& term) { return split(term); });
  }

  std::vector<Alternative> alternatives() {
    if (marker_.code(root_) == Opcode::fcmp)
      offer_comparisons();
    else if (is_link(root_) && !is_interior())
      offer_values();
    return std::move(offered_);
  }

 private:
  // Inside a chain, the order is chosen where the chain ends.
  bool is_interior() const {
    const std::vector<ValueId>& users = marker_.model.flow.users[root_];
    return !users.empty() && std::ranges::all_of(users, [&](ValueId user) {
      const ir::Op& op = marker_.model.kernel[user];
      return is_link(user) && (!is_multiply_add(op) || op.args[2] == root_);
    });
  }

  // `s + t == s` as `t == 0`, and `x + 0.5f >= 1` as `x >= 0.5f`.
  void offer_comparisons() {
    Terms left = cancelled();
    const auto constants = std::ranges::stable_partition(
        left, [&](const Term& term) { return term.scale || !marker_.model.kernel.constant(term.value); });
    if (left.size() == terms_.size() && constants.size() < 2) return;
    ir::Op comparison = marker_.op(root_);
    comparison.args = {in_order(std::span(left.begin(), constants.begin())), write_.neg(in_order(constants))};
    offer(left.size() < terms_.size() ? "simplified, so that its equal terms cancel"
                                      : "done with its constants on one side",
          write_.step(comparison));
  }

  void offer_values() {
    if (const Terms left = cancelled(); left.size() < terms_.size())
      offer("simplified, so that its equal terms cancel", in_order(left));
    if (sums_) {
      // From OpenCL C 2.0, `fma` stays correctly rounded.
      if (marker_.code(root_) == Opcode::fma && !marker_.latitude.relaxed_table_binds)
        offer("computed as a product and then a sum", in_order(terms_));
      offer_partial_sums();
      offer_orders(Fusing::separate);
      if (std::ranges::any_of(terms_, [&](const Term& term) { return fuses(term); }))
        offer_orders(Fusing::fused);
      const Terms spread = flatten(terms_, [&](const Term& term) { return distribute(term); });
      if (spread.size() > terms_.size()) offer("multiplied out", in_order(spread));
    } else {
      const ir::Op op = marker_.op(root_);
      if (op.code == Opcode::fdiv)
        offer("done as a product with the reciprocal", write_.mul(op.args[0], write_.div(one(), op.args[1])));
      offer_orders(Fusing::separate);
      if (const std::optional<Terms> spread = distribute({root_}))
        offer("multiplied out", sum_of_two(*spread));
    }
  }

  bool regroups(ValueId id) const { return marker_.latitude.regroups(marker_.model.kernel[id]); }
  bool is_link(ValueId id) const {
    const ir::Op& op = marker_.model.kernel[id];
    return (sums_ ? is_sum(op.code) || is_multiply_add(op) : is_product(op.code)) && regroups(id);
  }
  ValueId one() { return marker_.constant(type_, 1); }
  void offer(std::string_view effect, ValueId result) { offered_.push_back({effect, write_.finish(result)}); }

  template <class Split>
  static Terms flatten(Terms terms, Split parts_of) {
    for (std::size_t at = 0; at < terms.size() && terms.size() < max_terms;) {
      const std::optional<Terms> parts = parts_of(terms[at]);
      if (!parts) {
        ++at;
        continue;
      }
      terms.insert(terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(at)), parts->begin(),
                   parts->end());
    }
    return terms;
  }

  std::optional<Terms> split(const Term& term) const {
    const ir::Op op = marker_.op(term.value);
    if (term.scale) return std::nullopt;
    if (sums_ && op.code == Opcode::fneg) return Terms{{op.args[0], !term.inverse}};
    if (!is_link(term.value)) return std::nullopt;
    if (is_multiply_add(op)) return Terms{{op.args[1], term.inverse, op.args[0]}, {op.args[2], term.inverse}};
    const bool inverts = op.code == Opcode::fsub || op.code == Opcode::fdiv;
    return Terms{{op.args[0], term.inverse}, {op.args[1], term.inverse != inverts}};
  }

  // a * (b + c) as a * b + a * c.
  std::optional<Terms> distribute(const Term& term) const {
    const ir::Op op = marker_.op(term.value);
    if (term.scale || op.code != Opcode::fmul || !regroups(term.value)) return std::nullopt;
    for (const unsigned side : {1U, 0U}) {
      const ir::Op inner = marker_.op(op.args[side]);
      if (is_sum(inner.code) && regroups(op.args[side]))
        return Terms{{inner.args[0], term.inverse, op.args[1 - side]},
                     {inner.args[1], term.inverse != (inner.code == Opcode::fsub), op.args[1 - side]}};
    }
    return std::nullopt;
  }

  Terms cancelled() const {
    Terms left;
    for (const Term& term : terms_) {
      const auto opposite = std::ranges::find(left, Term{term.value, !term.inverse, term.scale});
      if (opposite != left.end())
        left.erase(opposite);
      else
        left.push_back(term);
    }
    return left;
  }

  bool fuses(const Term& term) const {
    const ir::Op& op = marker_.model.kernel[term.value];
    return (term.scale || (op.code == Opcode::fmul && marker_.latitude.contracts(op))) &&
           marker_.latitude.contracts(marker_.op(root_));
  }

  ValueId value_of(const Term& term) { return term.scale ? write_.mul(*term.scale, term.value) : term.value; }

  ValueId sum_of_two(const Terms& terms) {
    const ValueId first = value_of(terms[0]);
    return write_.apply(terms[1].inverse ? Opcode::fsub : Opcode::fadd, {first, value_of(terms[1])});
  }

  ValueId in_order(std::span<const Term> terms, Fusing fusing = Fusing::separate) {
    if (terms.empty()) return marker_.constant(type_, sums_ ? 0 : 1);
    ValueId result = value_of(terms[0]);
    if (terms[0].inverse) result = sums_ ? write_.neg(result) : write_.div(one(), result);
    for (const Term& term : terms.subspan(1)) {
      if (fusing == Fusing::fused && fuses(term)) {
        const std::vector<ValueId> factors =
            term.scale ? std::vector{*term.scale, term.value} : marker_.op(term.value).args;
        result = write_.fma(term.inverse ? write_.neg(factors[0]) : factors[0], factors[1], result);
      } else if (sums_) {
        result = write_.apply(term.inverse ? Opcode::fsub : Opcode::fadd, {result, value_of(term)});
      } else {
        result = write_.apply(term.inverse ? Opcode::fdiv : Opcode::fmul, {result, term.value});
      }
    }
    return result;
  }

  ValueId as_tree(std::span<const Term> terms, Fusing fusing) {
    if (terms.size() <= 2) return in_order(terms, fusing);
    const std::size_t half = (terms.size() + 1) / 2;
    const ValueId left = as_tree(terms.first(half), fusing);
    return write_.apply(sums_ ? Opcode::fadd : Opcode::fmul, {left, as_tree(terms.subspan(half), fusing)});
  }

  void offer_orders(Fusing fusing) {
    if (terms_.size() < 3) return;
    const std::string_view effect = fusing == Fusing::fused ? "regrouped and fused" : "regrouped";
    Terms alternating;
    for (const std::size_t start : {0U, 1U})
      for (std::size_t i = start; i < terms_.size(); i += 2) alternating.push_back(terms_[i]);
    offer(effect, in_order(Terms(terms_.rbegin(), terms_.rend()), fusing));
    offer(effect, in_order(alternating, fusing));
    offer(effect, terms_.size() > 3 ? as_tree(terms_, fusing) : in_order(terms_, fusing));
    if (terms_.size() > 3) offer(effect, as_tree(alternating, fusing));
  }

  // A loop that adds to one variable, as a vectoriser runs it: two partial sums take the iterations in turn.
  void offer_partial_sums() {
    const ir::Flow& flow = marker_.model.flow;
    const auto carried = std::ranges::find_if(terms_, [&](const Term& term) {
      return !term.inverse && !term.scale && marker_.code(term.value) == Opcode::phi &&
             std::ranges::count(flow.sources[term.value], root_) != 0;
    });
    if (carried == terms_.end()) return;
    const ValueId phi = carried->value;
    const ir::LocationId header = flow.home[phi].value();
    const ValueId due = marker_.add_phi(header, type_);
    const ValueId waiting = marker_.add_phi(header, type_);
    ValueId grown = due;
    for (auto term = terms_.begin(); term != terms_.end(); ++term) {
      if (term == carried) continue;
      const ValueId value =
          term->scale ? marker_.place_before(root_, {Opcode::fmul, type_, {*term->scale, term->value}})
                      : term->value;
      grown =
          marker_.place_before(root_, {term->inverse ? Opcode::fsub : Opcode::fadd, type_, {grown, value}});
    }
    marker_.feed_phi(due, phi, [&](ValueId incoming) { return incoming == root_ ? waiting : incoming; });
    marker_.feed_phi(waiting, phi, [&](ValueId incoming) {
      return incoming == root_ ? grown : marker_.constant(type_, -0.0L);
    });
    offer("split into two partial sums over the loop", write_.add(grown, waiting));
  }

  Marker& marker_;
  ValueId root_;
  Type type_;
  bool sums_;
  Writer write_;
  Terms terms_;
  std::vector<Alternative> offered_;
};

}  // namespace

void mark_reassociation(Marker& marker) {
  const ir::Kernel& kernel = marker.model.kernel;
  const auto is_arithmetic = [&](ValueId id) {
    return is_polynomial(kernel[id]) && marker.latitude.regroups(kernel[id]);
  };
  const auto is_zero = [&](ValueId id) {
    return kernel.constant(id) && ir::is_zero(kernel[id].type, kernel[id].bits);
  };
  const Arrivals links = marker.origins.spread(is_arithmetic);
  for (const ValueId id : marker.ops) {
    const ir::Op op = marker.op(id);
    // Against zero, the sign of one rounded sum or product is that of the exact one.
    const bool compares = op.code == Opcode::fcmp && !op.internal && std::ranges::none_of(op.args, is_zero);
    if (!is_arithmetic(id) && !compares) continue;
    // A lone sum or product has one order. A quotient may be a product, and an `fma` two operations.
    const bool chained = std::ranges::any_of(op.args, [&](ValueId arg) { return links[arg].has_value(); });
    const bool splits = op.code == Opcode::fdiv
                            ? !divides_by_power_of_two(kernel, id)
                            : op.code == Opcode::fma && !marker.latitude.has_bounds_for(op.type);
    if (chained || splits)
      marker.add(id, Freedom::reassociation, {.regrouped = true}, Regrouping(marker, id).alternatives());
  }
}

}  // namespace cldrift::fp_models
