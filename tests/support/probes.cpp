#include "tests/support/probes.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

namespace cldrift::tests {
namespace {

// The names of a type, and of the unsigned integer of its width.
std::pair<std::string_view, std::string_view> spelling_of(Type type) {
  if (type == Type::f16) return {"half", "ushort"};
  if (type == Type::f64) return {"double", "ulong"};
  return {type == Type::f32 ? "float" : "int", "uint"};
}

struct Form {
  std::string_view expression;  // {} is the built-in's name
  unsigned floats = 1;
  bool takes_integer = false;
  bool gives_integer = false;
};

Form form_of(std::string_view name) {
  static const std::map<std::string_view, Form> forms{
      {"dot", {"{}((T4)(x0, x1, x2, x3), (T4)(x4, x5, x6, x7))", 8}},
      {"cross", {"{}((T3)(x0, x1, x2), (T3)(x3, x4, x5)).y", 6}},
      {"length", {"{}((T3)(x0, x1, x2))", 3}},
      {"distance", {"{}((T2)(x0, x1), (T2)(x2, x3))", 4}},
      {"normalize", {"{}((T3)(x0, x1, x2)).y", 3}},
      {"fract", {"{}(x0, &part)"}},
      {"modf", {"{}(x0, &part)"}},
      {"frexp", {"{}(x0, &count)"}},
      {"frexp.exponent", {"(frexp(x0, &count), count)", 1, false, true}},
      {"lgamma_r.sign", {"(lgamma_r(x0, &count), count)", 1, false, true}},
      {"remquo.quotient", {"(remquo(x0, x1, &count), count)", 2, false, true}},
      {"ilogb", {"{}(x0)", 1, false, true}},
      {"nan", {"{}((U)n)", 0, true}},
  };
  const auto among = [&](const std::string& names) {
    return std::ranges::count(split_words(names), name) != 0;
  };
  if (const auto found = forms.find(name); found != forms.end()) return found->second;
  if (among("pown rootn ldexp")) return {"{}(x0, n)", 1, true};
  if (among("mix smoothstep mad clamp")) return {"{}(x0, x1, x2)", 3};
  if (among("divide hypot pow powr atan2 atan2pi min max fdim maxmag minmag fmod remainder nextafter"))
    return {"{}(x0, x1)", 2};
  return {"{}(x0)"};
}

}  // namespace

std::string Probe::block() const {
  const auto [name, bits] = spelling_of(type);
  std::string text = fmt::format(
      "{{ typedef {0} T; typedef {0}2 T2; typedef {0}3 T3; typedef {0}4 T4; typedef {1} U;\n"
      "T part; int count; const int n = in[{2}];\n",
      name, bits, std::min<std::size_t>(floats, stride - 1));
  for (unsigned i = 0; i < floats; ++i) text += fmt::format("const T x{0} = as_{1}((U)in[{0}]);\n", i, name);
  return text + fmt::format("*out = as_{}({}); }}\n", spelling_of(result).second, expression);
}

std::vector<Bits> Probe::arguments(std::size_t evaluations) const {
  Values values;
  std::vector<Bits> all(evaluations * stride);
  for (std::size_t at = 0; at < all.size(); at += stride) {
    for (unsigned i = 0; i < floats; ++i) all[at + i] = values.next(type);
    if (takes_integer)
      all[at + floats] = values.below(4) == 0 ? values.next(Type::i32) : (values.below(21) - 10) & 0xffffffff;
  }
  // Chance seldom brings two edges together, so the first evaluations go through all their pairs.
  constexpr std::array<Real, 13> edges{0, -0.0L, 0.5,          -0.5,          1,  -1, 2, -2,
                                       3, -3,    ir::infinity, -ir::infinity, NAN};
  for (std::size_t i = 0; i < std::min(edges.size() * edges.size(), evaluations); ++i) {
    const std::array pair{edges.at(i % edges.size()), edges.at(i / edges.size())};
    for (unsigned k = 0; k < std::min(floats + (takes_integer ? 1 : 0), 2U); ++k)
      all[i * stride + k] = ir::Scalar{k < floats ? type : Type::i32, true}.bits(pair.at(k));
  }
  return all;
}

std::span<const Bits> Probe::arguments_at(const std::vector<Bits>& all, std::size_t evaluation) const {
  return std::span(all).subspan(evaluation * stride, floats + (takes_integer ? 1 : 0));
}

std::string Probe::show(std::span<const Bits> args, Bits value) const {
  Words words;
  for (const Bits bits : args)
    words.push_back(ir::Scalar{words.size() < floats ? type : Type::i32, true}.show(bits));
  return fmt::format("{} of {} [{}] gave {}", expression, spelling_of(type).first, fmt::join(words, ", "),
                     ir::Scalar{result, true}.show(value));
}

std::optional<Probe> probe_of(const fp_models::Builtin& builtin, Type type) {
  if (builtin.family != fp_models::Family::standard && type != Type::f32) return std::nullopt;
  const Form form = form_of(builtin.computes);
  return Probe{
      builtin.name == "divide" ? "x0 / x1" : fmt::format(fmt::runtime(form.expression), builtin.name), type,
      form.gives_integer ? Type::i32 : type, form.floats, form.takes_integer};
}

std::string kernel_around(const std::string& blocks) {
  const bool halves =
      blocks.find("half)") != std::string::npos || blocks.find("typedef half") != std::string::npos;
  return fmt::format(
      "{}kernel void probe(global const ulong* in, global ulong* out) {{\n"
      "in += get_global_id(0) * {}, out += get_global_id(0);\n{}}}\n",
      halves ? "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" : "", Probe::stride, blocks);
}

ir::Launch launch_of(const std::vector<Bits>& arguments) {
  const std::size_t count = arguments.size() / Probe::stride;
  return launch_of(count, 1, {argument_of(arguments), {{}, count * sizeof(Bits)}});
}

std::vector<Bits> results_of(const fp_models::Model& model, const std::vector<Bits>& arguments,
                             const fp_models::Platform& platform) {
  Execution execution(model, launch_of(arguments), {platform});
  if (execution.ending() != "cleanly") throw std::runtime_error("a probe ended as " + execution.ending());
  return execution.elements(1, Type::i64);
}

ir::ValueId call_of(const fp_models::Model& model, const fp_models::Builtin& builtin) {
  for (const ir::ValueId id : model.kernel.placed())
    if (fp_models::builtin_of(model.kernel[id]) == fp_models::find_builtin(builtin.name)) return id;
  throw std::runtime_error(fmt::format("the probe does not call {}", builtin.name));
}

fp_models::Platform departing(const fp_models::Model& model, fp_models::ChoiceId choice,
                              std::size_t alternative) {
  fp_models::Platform platform = fp_models::ieee(model);
  platform[choice] = static_cast<std::uint8_t>(alternative);
  return platform;
}

bool holds(const fp_models::Model& model, const fp_models::Choice& choice, const Point& point) {
  const ir::ValueId id = choice.ops.at(0);
  if (alike(model.kernel[id].type, point.ieee, point.result)) return true;
  // What flushes an operand may then be as inexact as ever. A listed formula is the caller's to judge.
  fp_models::Envelope envelope = choice.envelope;
  if (envelope.flushes) envelope.accuracy = model.envelope(id).accuracy;
  envelope.accuracy.binding = true;
  return !envelope.listed && envelope.unrounded == 0 && !envelope.regrouped &&
         fp_models::admits(envelope, {model.kernel, id, {}}, point.args, point.result);
}

}  // namespace cldrift::tests
