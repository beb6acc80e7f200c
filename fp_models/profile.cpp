#include "fp_models/profile.h"

#include <algorithm>

#include <fmt/core.h>

namespace cldrift::fp_models {
namespace {

using ir::Opcode;

constexpr std::string_view under_fast_math = ", under fast math";

std::string_view type_name(Type type) {
  return type == Type::f32 ? "float" : (type == Type::f64 ? "double" : "half");
}
bool is_sum(const ir::Op& op) { return op.code == Opcode::fadd || op.code == Opcode::fsub; }

// A fused sum is one fma, whose last operand is the side that is not fused.
bool fuses_left(const Model& model, const Choice& choice, const Alternative& alternative) {
  return model.kernel[alternative.formula->result].args[2] != model.kernel[choice.ops[0]].args[0] ||
         (choice.alternatives.size() > 2 && &alternative == &choice.alternatives[1]);
}

// Whether an operation is one lane of several. They stand next to each other.
bool is_of_vector(const ir::Kernel& kernel, ValueId id) {
  const auto is_sibling = [&](std::uint32_t index) {
    return index < kernel.ops.size() && kernel[ValueId{index}].span == kernel[id].span &&
           kernel[ValueId{index}].code == kernel[id].code;
  };
  return is_sibling(ir::index_of(id) - 1) || is_sibling(ir::index_of(id) + 1);
}

// Clang fuses a product that is written inside the sum. Whether any other is fused is up to the optimiser.
std::string_view operand_kind(const Model& model, ValueId sum, ValueId operand) {
  const ir::Kernel& kernel = model.kernel;
  const bool negated = kernel[operand].code == Opcode::fneg;
  while (kernel[operand].code == Opcode::fneg) operand = kernel[operand].args[0];
  const bool divides = kernel[operand].code == Opcode::fdiv;
  if (!divides && kernel[operand].code != Opcode::fmul) return "merged product";
  std::vector<ValueId> users = model.flow.users[operand];
  std::erase_if(users, [&](ValueId user) { return !model.flow.home[user]; });
  // A device that fuses a quotient has made it a product, and treats it as one if it has other uses.
  if (divides && users.size() == 1) return "quotient";
  const ir::Span& inner = kernel.span_of(operand);
  const ir::Span& outer = kernel.span_of(sum);
  if (users.size() == 1 && inner.file == outer.file && inner.caller == outer.caller &&
      inner.begin >= outer.begin && inner.end <= outer.end &&
      (is_of_vector(kernel, operand) || !is_of_vector(kernel, sum)))
    return negated ? "negated product" : "product";
  if (std::ranges::any_of(model.flow.loops, [&](const ir::Loop& loop) {
        return loop.contains[model.flow.home[sum].value()] &&
               !loop.contains[model.flow.home[operand].value()];
      }))
    return "invariant product";
  if (users.size() == 1) return "earlier product";
  return std::ranges::all_of(users, [&](ValueId user) { return is_sum(kernel[user]); }) ? "shared product"
                                                                                        : "kept product";
}

std::string contraction_subject(const Model& model, const Choice& choice) {
  const ValueId id = choice.ops[0];
  const ir::Op& sum = model.kernel[id];
  std::array<std::string_view, 2> kinds{"value", "value"};
  for (const Alternative& alternative : choice.alternatives) {
    if (!alternative.formula || alternative.formula->needs_narrow || !alternative.sane) continue;
    if (!model.kernel[alternative.blamed.value_or(id)].permits.contract) return "against the pragma";
    const std::size_t side = fuses_left(model, choice, alternative) ? 0 : 1;
    kinds[side] = operand_kind(model, id, sum.args[side]);
  }
  return fmt::format("{} {} {}", kinds[0], sum.code == Opcode::fadd ? '+' : '-', kinds[1]);
}

std::string operation_subject(const Model& model, const ir::Op& op) {
  std::string name = op.code == Opcode::sqrt ? "sqrt" : op.name;
  if (op.code == Opcode::fdiv) {
    name = model.kernel.constant(op.args[0]) == ir::round_to(op.type, 1) ? "reciprocal" : "division";
    if (model.kernel.constant(op.args[1])) name = "division by a constant";
    if (!op.permits.contract) return fmt::format("{} of {}, with contraction off", name, type_name(op.type));
  }
  if (op.code == Opcode::call && lanes_of(op) > 1)
    return fmt::format("{} of {}{}", name, type_name(op.type), lanes_of(op));
  return fmt::format("{} of {}", name, type_name(op.type));
}

std::string subject_of(const Model& model, const Choice& choice) {
  if (choice.freedom == Freedom::fp64) return "double literals";
  if (choice.freedom == Freedom::schedule || choice.freedom == Freedom::group_size) return "order";
  const ir::Op& op = model.kernel[choice.ops.at(0)];
  const Type operand = model.kernel[op.args.at(0)].type;
  switch (choice.freedom) {
    case Freedom::contraction: return contraction_subject(model, choice);
    case Freedom::reassociation:
      return std::ranges::any_of(choice.alternatives, &Alternative::loses_compensation) ? "terms that cancel"
                                                                                        : "order of terms";
    case Freedom::sampling: return "coordinates";
    case Freedom::subnormals:
      return fmt::format("{}{}", type_name(ir::is_float(operand) ? operand : op.type),
                         model.kernel.options.denorms_are_zero ? ", with denorms-are-zero" : "");
    case Freedom::finite_math: return ir::is_float(op.type) ? "arithmetic" : "tests";
    case Freedom::signed_zero:
    case Freedom::half: return "arithmetic";
    case Freedom::conversion:
      return fmt::format("{} to {}int{}", type_name(operand), op.is_signed ? "" : "u", ir::width_of(op.type));
    case Freedom::unspecified:
      if (choice.envelope == Envelope::zero_sign) return "unlike zeros";
      return choice.envelope == Envelope::nan_bits ? "bits of a NaN" : op.name;
    default: return operation_subject(model, op);
  }
}

// Whether agreement on every sample shows a rule. An approximation may still miss on other inputs, and what
// an optimiser makes of an assumption depends on the code around it.
bool follows_a_rule(const Model& model, const Choice& choice) {
  switch (choice.freedom) {
    case Freedom::subnormals:
    case Freedom::fp64:
    case Freedom::conversion:
    case Freedom::half: return true;
    case Freedom::contraction:
    case Freedom::division: return !model.latitude.relaxed;
    case Freedom::builtin: return !model.latitude.relaxed && model.definitions[choice.ops[0]].has_value();
    default: return false;
  }
}

}  // namespace

std::string situation_of(const Model& model, const Choice& choice) {
  return fmt::format("{}: {}{}", name_of(choice.freedom), subject_of(model, choice),
                     model.latitude.relaxed ? under_fast_math : "");
}

std::string way_of(const Model& model, const Choice& choice, std::size_t alternative) {
  if (alternative == 0) return "as written";
  const Alternative& picked = choice.alternatives[alternative];
  if (choice.freedom != Freedom::contraction || !picked.formula || !picked.sane)
    return std::string(picked.effect);
  return fuses_left(model, choice, picked) ? "fused on the left" : "fused on the right";
}

Ways ways_at(const Model& model, const Choice& choice, const Profile& profile) {
  if (!profile.device) return {{0}, true};
  std::string situation = situation_of(model, choice);
  if (!profile.habits.contains(situation) && situation.ends_with(under_fast_math))
    situation.resize(situation.size() - under_fast_math.size());
  const auto habit = profile.habits.find(situation);
  const bool measured = habit != profile.habits.end();
  Ways ways;
  for (std::size_t i = 0; i < choice.alternatives.size() && measured && ways.alternatives.empty(); ++i)
    if (way_of(model, choice, i) == habit->second.way)
      ways.alternatives.push_back(static_cast<std::uint8_t>(i));
  ways.certain = !ways.alternatives.empty() && habit->second.share == 1 && follows_a_rule(model, choice);
  for (std::size_t i = 0; i < choice.alternatives.size() && !ways.certain; ++i)
    if (choice.alternatives[i].sane && std::ranges::count(ways.alternatives, i) == 0)
      ways.alternatives.push_back(static_cast<std::uint8_t>(i));
  return ways;
}

Platform likeliest_platform(const Model& model, const Profile& profile) {
  Platform platform = ieee(model);
  for (const ChoiceId id : model.choices.ids())
    platform[id] = ways_at(model, model.choices[id], profile).alternatives[0];
  return platform;
}

}  // namespace cldrift::fp_models
