// Division, square root, the mathematical built-ins and image sampling: their accuracy and their formulas.
#include <algorithm>
#include <map>
#include <numbers>

#include "fp_models/mark_images.h"
#include "fp_models/marker.h"
#include "fp_models/measured.h"

namespace cldrift::fp_models {
namespace {

// Writes formulas in the arguments of one built-in.
class Body : public Writer {
 public:
  Body(Marker& marker, ValueId id)
      : Writer(marker, id), op(marker.op(id)), x(op.args[0]), y(op.args.back()), marker_(marker) {}

  ir::Op op;
  ValueId x;
  ValueId y;

  ValueId number(Real value) { return marker_.constant(op.type, value); }
  ValueId scaled(ValueId value, Real by) { return mul(value, number(by)); }
  ValueId of(const char* name, ValueId arg) { return call(name, {arg}); }
  ValueId root(ValueId value) { return apply(Opcode::sqrt, {value}); }
  ValueId power(ValueId base, ValueId exponent) { return of("exp2", mul(exponent, of("log2", base))); }
  ValueId magnitude() { return apply(Opcode::fabs, {x}); }

  // Pairs of lanes to multiply and add up, from the left or fused in either direction.
  using Pairs = std::vector<std::pair<ValueId, ValueId>>;
  Pairs lane_pairs() {
    const unsigned lanes = lanes_of(op);
    Pairs pairs;
    for (unsigned i = 0; i < lanes; ++i) {
      const ValueId own = calls(op, subtracts) ? sub(op.args[i], op.args[lanes + i]) : op.args[i];
      pairs.emplace_back(own, calls(op, polynomial) ? op.args[lanes + i] : own);
    }
    return pairs;
  }
  ValueId separate(const Pairs& pairs) {
    ValueId sum = mul(pairs[0].first, pairs[0].second);
    for (std::size_t i = 1; i < pairs.size(); ++i) sum = add(sum, mul(pairs[i].first, pairs[i].second));
    return sum;
  }
  ValueId fused(const Pairs& pairs) {
    ValueId sum = mul(pairs[0].first, pairs[0].second);
    for (std::size_t i = 1; i < pairs.size(); ++i) sum = fma(pairs[i].first, pairs[i].second, sum);
    return sum;
  }
  // The products of dot and cross.
  Pairs products() {
    if (!calls(op, crosses)) return lane_pairs();
    const unsigned next = (op.lane + 1U) % 3;
    const unsigned last = (op.lane + 2U) % 3;
    return {{op.args[next], op.args[3 + last]}, {neg(op.args[last]), op.args[3 + next]}};
  }

 private:
  Marker& marker_;
};

using Recipe = ValueId (*)(Body&);
using Recipes = std::map<std::string_view, Recipe>;

// clang-format off
// What `ieee` computes: the specification's formula, with every operation correctly rounded.
const Recipes definitions{
    {"mad", [](Body& b) { return b.add(b.mul(b.x, b.op.args[1]), b.y); }},
    {"mix", [](Body& b) { return b.add(b.x, b.mul(b.sub(b.op.args[1], b.x), b.y)); }},
    {"dot", [](Body& b) { return b.separate(b.products()); }},
    {"cross", [](Body& b) { return b.separate(b.products()); }},
    {"min", [](Body& b) { return b.apply(Opcode::fmin, {b.x, b.y}); }},
    {"max", [](Body& b) { return b.apply(Opcode::fmax, {b.x, b.y}); }},
    {"clamp", [](Body& b) { return b.apply(Opcode::fmin, {b.apply(Opcode::fmax, {b.x, b.op.args[1]}), b.y}); }},
};

// Textbook formulas. For a function with a bound, each counts only where it keeps to that bound.
const Recipes textbook{
    {"divide", [](Body& b) { return b.mul(b.x, b.div(b.number(1), b.y)); }},
    {"rsqrt", [](Body& b) { return b.div(b.number(1), b.root(b.x)); }},
    {"hypot", [](Body& b) { return b.root(b.fma(b.x, b.x, b.mul(b.y, b.y))); }},
    {"degrees", [](Body& b) { return b.scaled(b.x, 180 / std::numbers::pi_v<Real>); }},
    {"radians", [](Body& b) { return b.scaled(b.x, std::numbers::pi_v<Real> / 180); }},
    {"length", [](Body& b) { return b.root(b.fused(b.lane_pairs())); }},
    {"distance", [](Body& b) { return b.root(b.fused(b.lane_pairs())); }},
    {"normalize", [](Body& b) { return b.mul(b.op.args[b.op.lane], b.of("rsqrt", b.fused(b.lane_pairs()))); }},
    {"exp", [](Body& b) { return b.of("exp2", b.scaled(b.x, std::numbers::log2e_v<Real>)); }},
    {"exp10", [](Body& b) { return b.of("exp2", b.scaled(b.x, std::numbers::ln10_v<Real> * std::numbers::log2e_v<Real>)); }},
    {"log", [](Body& b) { return b.scaled(b.of("log2", b.x), std::numbers::ln2_v<Real>); }},
    {"log10", [](Body& b) { return b.scaled(b.of("log2", b.x), std::numbers::ln2_v<Real> * std::numbers::log10e_v<Real>); }},
    {"powr", [](Body& b) { return b.power(b.x, b.y); }},
    {"tan", [](Body& b) { return b.mul(b.of("sin", b.x), b.div(b.number(1), b.of("cos", b.x))); }},
};

// The formulas that the table for unsafe math permits outright, beside exp10, powr and tan above.
// Where the table changes formula, for tiny or negative arguments, the true function stands in.
const Recipes relaxed{
    {"acosh", [](Body& b) { return b.of("log", b.add(b.x, b.root(b.sub(b.mul(b.x, b.x), b.number(1))))); }},
    {"asinh", [](Body& b) { return b.of("log", b.add(b.x, b.root(b.add(b.mul(b.x, b.x), b.number(1))))); }},
    {"atanh", [](Body& b) { return b.if_less({b.number(0x1p-10L), b.magnitude()},
        b.scaled(b.of("log", b.div(b.add(b.number(1), b.x), b.sub(b.number(1), b.x))), 0.5), b.x); }},
    {"cosh", [](Body& b) { return b.scaled(b.add(b.of("exp", b.x), b.of("exp", b.neg(b.x))), 0.5); }},
    {"sinh", [](Body& b) { return b.if_less({b.number(0x1p-10L), b.magnitude()},
        b.scaled(b.sub(b.of("exp", b.x), b.of("exp", b.neg(b.x))), 0.5), b.x); }},
    {"tanh", [](Body& b) {
        const ValueId up = b.of("exp", b.x);
        const ValueId down = b.of("exp", b.neg(b.x));
        return b.if_less({b.number(0x1p-10L), b.magnitude()}, b.div(b.sub(up, down), b.add(up, down)), b.x); }},
    {"expm1", [](Body& b) { return b.sub(b.of("exp", b.x), b.number(1)); }},
    {"log1p", [](Body& b) { return b.of("log", b.add(b.x, b.number(1))); }},
    {"cbrt", [](Body& b) { return b.apply(Opcode::copysign, {b.of("exp2", b.div(b.of("log2", b.magnitude()), b.number(3))), b.x}); }},
    {"pow", [](Body& b) { return b.if_less({b.number(0), b.x}, b.power(b.x, b.y), b.call("pow", {b.x, b.y})); }},
    {"pown", [](Body& b) { return b.if_less({b.number(0), b.x}, b.power(b.x, b.convert(b.y, b.op.type)), b.call("pown", {b.x, b.y})); }},
    {"rootn", [](Body& b) { return b.if_less({b.number(0), b.x},
        b.of("exp2", b.div(b.of("log2", b.x), b.convert(b.y, b.op.type))), b.call("rootn", {b.x, b.y})); }},
    {"atan2", [](Body& b) { return b.if_less({b.number(0), b.y}, b.of("atan", b.div(b.x, b.y)), b.call("atan2", {b.x, b.y})); }},
    {"asinpi", [](Body& b) { return b.scaled(b.of("asin", b.x), std::numbers::inv_pi_v<Real>); }},
    {"acospi", [](Body& b) { return b.scaled(b.of("acos", b.x), std::numbers::inv_pi_v<Real>); }},
    {"atanpi", [](Body& b) { return b.scaled(b.of("atan", b.x), std::numbers::inv_pi_v<Real>); }},
    {"atan2pi", [](Body& b) { return b.scaled(b.call("atan2", {b.x, b.y}), std::numbers::inv_pi_v<Real>); }},
    {"tanpi", [](Body& b) { return b.of("tan", b.scaled(b.x, std::numbers::pi_v<Real>)); }},
};

// What compilers make of exact functions where nothing binds them.
const Recipes unbound{
    {"fmod", [](Body& b) { return b.sub(b.x, b.mul(b.y, b.whole(b.div(b.x, b.y), ir::Rounding::toward_zero))); }},
    {"remainder", [](Body& b) { return b.sub(b.x, b.mul(b.y, b.whole(b.div(b.x, b.y), ir::Rounding::nearest))); }},
    {"fract", [](Body& b) { return b.sub(b.x, b.whole(b.x, ir::Rounding::down)); }},
};
// clang-format on

std::vector<Alternative> formulas_for(Body& body, const Builtin& builtin, const Accuracy& accuracy) {
  const std::string_view name = builtin.computes;
  std::vector<Alternative> offered;
  if (builtin.rule == Rule::products && lanes_of(body.op) > 1) {
    offered.push_back({"computed with fused products", body.finish(body.fused(body.products()))});
    Body::Pairs pairs = body.products();
    std::ranges::reverse(pairs);
    offered.push_back({"computed with fused products, from the last", body.finish(body.fused(pairs))});
  }
  if (builtin.rule == Rule::mix) {
    const ValueId end = body.op.args[1];
    offered.push_back(
        {"computed with a fused product", body.finish(body.fma(body.sub(end, body.x), body.y, body.x))});
    offered.push_back({"computed as x * (1 - a) + y * a",
                       body.finish_guarded(body.add(body.mul(body.x, body.sub(body.number(1), body.y)),
                                                    body.mul(end, body.y)))});
  }
  const bool unguarded = accuracy.or_formula || (builtin.family == Family::native && accuracy.is_unbounded());
  const auto finish = [&](ValueId result) {
    return unguarded ? body.finish(result) : body.finish_guarded(result);
  };
  if (const auto recipe = relaxed.find(name); recipe != relaxed.end() && accuracy.or_formula)
    offered.push_back({"computed by the formula that fast math allows", body.finish(recipe->second(body))});
  if (const auto recipe = textbook.find(name); recipe != textbook.end()) {
    const ValueId result = recipe->second(body);
    offered.push_back(
        {builtin.has(quotient) ? "done as a product with the reciprocal" : "computed by its textbook formula",
         finish(result)});
  }
  if (builtin.family == Family::native && builtin.has(power))
    offered.push_back({"computed as pow", finish(body.call("pow", {body.x, body.y}))});
  if (builtin.has(sine_unit))
    offered.push_back(
        {.effect = "computed in fixed point, as a GPU's sine unit does", .behaviour = {fixes_point}});
  return offered;
}

void mark_inexact(Marker& marker, ValueId id, const Builtin& builtin) {
  Body body(marker, id);
  const Accuracy accuracy = accuracy_of(body.op, body.op.type, marker.latitude);
  Freedom freedom = body.op.code == Opcode::call ? Freedom::builtin : Freedom::division;
  if (builtin.family != Family::standard) freedom = Freedom::native;
  if (accuracy.is_exact() || !marker.latitude.has(freedom) ||
      divides_by_power_of_two(marker.model.kernel, id))
    return;
  std::vector<Alternative> offered = formulas_for(body, builtin, accuracy);
  if (!marker.model.definitions[id]) {
    offered.push_back({.effect = "one ulp high", .behaviour = {.ulps = 1}});
    offered.push_back({.effect = "one ulp low", .behaviour = {.ulps = -1}});
  }
  const bool is_measured = accuracy.is_unbounded() && measured_ulps(builtin) > unmeasured_ulps;
  offered.push_back({.effect = is_measured ? "thousands of ulps high, as on Intel's CPU runtime"
                                           : "as high as its accuracy allows",
                     .behaviour = {.ulps = Behaviour::farthest},
                     .sane = is_measured});
  offered.push_back({.effect = is_measured ? "thousands of ulps low, as on Intel's CPU runtime"
                                           : "as low as its accuracy allows",
                     .behaviour = {.ulps = -Behaviour::farthest},
                     .sane = is_measured});
  marker.add(id, freedom, {accuracy}, std::move(offered));
}

// Where unsafe math has no table, it frees the exact functions too. Those that only select an operand stay
// exact, as do the roundings that IEEE 754 makes single operations. `round` is none of those on a GPU.
void mark_unbound(Marker& marker, ValueId id) {
  const ir::Op op = marker.op(id);
  const Builtin* builtin = op.code == Opcode::call ? builtin_of(op) : nullptr;
  const bool is_round = op.code == Opcode::fround && op.rounding == ir::Rounding::away;
  if (!is_round && (builtin == nullptr || builtin->rule != Rule::exact || builtin->has(selects) ||
                    builtin->has(multiply_add)))
    return;
  const Type type = ir::is_float(op.type) ? op.type : marker.type(op.args[0]);
  if (marker.latitude.has_bounds_for(type) || !marker.latitude.has(Freedom::builtin)) return;
  Body body(marker, id);
  std::vector<Alternative> offered;
  const auto offer = [&](ValueId result) {
    offered.push_back({"computed by the formula that fast math allows", body.finish(result)});
  };
  if (!marker.latitude.relaxed_table_binds) {
    if (is_round)
      offer(body.whole(body.add(body.x, body.apply(Opcode::copysign, {body.number(0.5), body.x})),
                       ir::Rounding::toward_zero));
    else if (const auto recipe = unbound.find(builtin->name); recipe != unbound.end())
      offer(recipe->second(body));
  }
  marker.add(id, Freedom::builtin, {{.binding = false, .exact_edges = false}, always}, std::move(offered));
}

// No pragma or option fixes `mad`. For half, its accuracy is the implementation's own affair.
void mark_mad(Marker& marker, ValueId id) {
  if (!marker.latitude.has(Freedom::builtin)) return;
  Body body(marker, id);
  marker.add(id, Freedom::builtin,
             body.op.type == Type::f16 ? Envelope{.open = always} : Envelope{.listed = true},
             {{"fused", body.finish(body.apply(Opcode::fma, body.op.args))}});
}

// The library's code relies on every rule that the math options give up.
void mark_portable(Marker& marker, ValueId id, const math::Function& function) {
  const ir::Op op = marker.op(id);
  const Latitude& latitude = marker.latitude;
  marker.model.shared_errors[id] = {.accuracy = accuracy_of(op, op.type, latitude),
                                    .flushes = function.flushes_floats && !latitude.assumes_no_subnormals};
  for (const Freedom freedom :
       {Freedom::builtin, Freedom::reassociation, Freedom::finite_math, Freedom::signed_zero})
    if (latitude.has(freedom) && (freedom != Freedom::builtin || latitude.relaxed))
      marker.add(id, freedom, {.open = always});
}

// Only unnormalised nearest sampling is exact (OpenCL C, "Image Addressing and Filtering").
void mark_sampling(Marker& marker, ValueId id) {
  const ir::Op op = marker.op(id);
  const std::optional<Bits> sampler = marker.model.kernel.constant(op.args[1]);
  const bool exact = sampler && !ir::Sampler{*sampler}.linear() && !ir::Sampler{*sampler}.normalised() &&
                     !ir::Sampler{*sampler}.repeats();
  // Integer coordinates are defined for no other sampler, so one that the host passes must be exact.
  if (exact || (!sampler && !ir::is_float(marker.type(op.args[2]))) ||
      !marker.latitude.has(Freedom::sampling))
    return;
  if (sampler && is_undefined_read({*sampler}, marker.type(op.args[2]), op.type)) {
    marker.add(
        id, Freedom::sampling, {.open = always},
        {{.effect =
              "read elsewhere, since OpenCL does not define this sampler for integer texels or coordinates",
          .behaviour = {fixes_point}}});
    return;
  }
  marker.add(id, Freedom::sampling, {.open = always},
             {{.effect = "sampled at coordinates with 8 fractional bits, as GPU texture units do",
               .behaviour = {fixes_point}},
              {.effect = "sampled a texel further on, since OpenCL sets no bound",
               .behaviour = {.ulps = Behaviour::farthest},
               .sane = false}});
}

}  // namespace

void mark_builtins(Marker& marker) {
  for (const ValueId id : marker.ops) {
    if (marker.code(id) == Opcode::image_read) mark_sampling(marker, id);
    mark_unbound(marker, id);
    const Builtin* builtin = builtin_of(marker.model.kernel[id]);
    if (builtin != nullptr && builtin->portable != nullptr) mark_portable(marker, id, *builtin->portable);
    if (builtin == nullptr || builtin->portable != nullptr) continue;
    if (const auto recipe = definitions.find(builtin->name); recipe != definitions.end()) {
      Body body(marker, id);
      marker.model.definitions[id] = body.finish(recipe->second(body));
    }
    if (builtin->has(multiply_add)) mark_mad(marker, id);
    mark_inexact(marker, id, *builtin);
  }
}

}  // namespace cldrift::fp_models
