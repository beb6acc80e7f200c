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

// A fused sum is one fma, whose last operand is the side that is not fused.
bool fuses_left(const Model& model, const Choice& choice, const Alternative& alternative) {
  return model.kernel[alternative.formula->result].args[2] != model.kernel[choice.ops[0]].args[0] ||
         (choice.alternatives.size() > 2 && &alternative == &choice.alternatives[1]);
}

using Names = std::vector<std::string>;

// Clang makes an `llvm.fmuladd` of a product that is itself the operand of a sum.
std::optional<std::string> kind_by_clang(const ir::Kernel& kernel, ValueId operand) {
  const bool negated = kernel[operand].code == Opcode::fneg;
  if (!kernel[negated ? kernel[operand].args[0] : operand].is_in_sum) return std::nullopt;
  return negated ? "negated product" : "product";
}

// Whether any other product is fused is up to the optimiser, which may also simplify its way to the sum.
Names kinds_of(const Model& model, ValueId sum, ValueId operand, const Alternative& fused) {
  const ir::Kernel& kernel = model.kernel;
  const std::optional<std::string> by_clang = kind_by_clang(kernel, operand);
  while (kernel[operand].code == Opcode::fneg) operand = kernel[operand].args[0];
  const Opcode code = kernel[operand].code;
  if (code == Opcode::phi || code == Opcode::select) return {"merged product", "earlier product"};
  if (fused.blamed != operand || (code != Opcode::fmul && code != Opcode::fdiv))
    return {"earlier product", "value"};
  if (by_clang) return {*by_clang};
  std::vector<ValueId> users = model.flow.users[operand];
  std::erase_if(users, [&](ValueId user) { return !model.flow.home[user]; });
  // A device that fuses a quotient has made it a product, and treats it as one if it has other uses.
  if (code == Opcode::fdiv && users.size() == 1) return {"quotient"};
  if (std::ranges::any_of(model.flow.loops, [&](const ir::Loop& loop) {
        return loop.contains[model.flow.home[sum].value()] &&
               !loop.contains[model.flow.home[operand].value()];
      }))
    return {"invariant product"};
  if (users.size() == 1) return {"earlier product"};
  const bool only_sums = std::ranges::all_of(users, [&](ValueId user) { return is_sum(kernel[user].code); });
  return {only_sums ? "shared product" : "kept product"};
}

Names contraction_subjects(const Model& model, const Choice& choice) {
  const ValueId id = choice.ops[0];
  const ir::Op& sum = model.kernel[id];
  if (!is_sum(sum.code)) return {"inside a built-in"};
  if (model.kernel.has_foreign_pragmas) return {"under a compiler's own pragma"};
  std::array<Names, 2> kinds;
  for (const std::size_t side : {0U, 1U}) {
    // An exact product has no alternative, but it takes the one place in an fma as any other does.
    kinds[side] = {kind_by_clang(model.kernel, sum.args[side]).value_or("value")};
    if (has_operand(choice.envelope.unrounded, side)) kinds[side] = {"value", "earlier product"};
  }
  for (const Alternative& alternative : choice.alternatives) {
    if (!alternative.formula || alternative.formula->needs_narrow || !alternative.sane) continue;
    if (!model.kernel[alternative.blamed.value_or(id)].permits.contract) return {"against the pragma"};
    const std::size_t side = fuses_left(model, choice, alternative) ? 0 : 1;
    kinds[side] = kinds_of(model, id, sum.args[side], alternative);
  }
  const auto is_by_clang = [&](ValueId operand) { return kind_by_clang(model.kernel, operand).has_value(); };
  if (model.kernel.unoptimised && std::ranges::none_of(sum.args, is_by_clang))
    return {"without the optimiser"};
  Names subjects;
  for (const std::string& left : kinds[0])
    for (const std::string& right : kinds[1])
      subjects.push_back(fmt::format("{} {} {}", left, sum.code == Opcode::fadd ? '+' : '-', right));
  return subjects;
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
  if (choice.freedom != Freedom::sampling &&
      (op.code == Opcode::image_read || op.code == Opcode::image_write))
    return "texels";
  const Type operand = model.kernel[op.args.at(0)].type;
  switch (choice.freedom) {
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
      return fmt::format("{} to {}int{}{}", type_name(operand), op.is_signed ? "" : "u",
                         ir::width_of(op.type),
                         op.rounding == ir::Rounding::toward_zero ? "" : ", in another mode");
    case Freedom::unspecified:
      if (choice.envelope.either_zero) return "unlike zeros";
      return choice.envelope.open == last_is_nan ? "bits of a NaN" : op.name;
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

// A compiler works out an operation on constants itself, and not as the device would.
bool is_of_constants(const Model& model, const Choice& choice) {
  const auto has_constant_operands = [&](ValueId id) {
    const std::vector<ValueId>& args = model.kernel[id].args;
    return !args.empty() &&
           std::ranges::all_of(args, [&](ValueId arg) { return model.kernel.constant(arg).has_value(); });
  };
  return choice.freedom != Freedom::fp64 && choice.ops.size() == 1 &&
         (has_constant_operands(choice.ops[0]) ||
          std::ranges::any_of(choice.alternatives, [&](const Alternative& alternative) {
            return alternative.blamed && has_constant_operands(*alternative.blamed);
          }));
}

// All the situations that a compiler may see in a choice, the likeliest first.
Names situations_of(const Model& model, const Choice& choice) {
  Names names = choice.freedom == Freedom::contraction ? contraction_subjects(model, choice)
                                                       : Names{subject_of(model, choice)};
  for (std::string& name : names)
    name =
        fmt::format("{}: {}{}", name_of(choice.freedom), name, model.latitude.relaxed ? under_fast_math : "");
  return names;
}

std::optional<Habit> habit_in(const Profile& profile, std::string situation) {
  if (!profile.habits.contains(situation) && situation.ends_with(under_fast_math))
    situation.resize(situation.size() - under_fast_math.size());
  if (situation == "contraction: value + value" || situation == "contraction: value - value")
    return Habit{"as written", 1};
  const auto found = profile.habits.find(situation);
  return found != profile.habits.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

std::string situation_of(const Model& model, const Choice& choice) { return situations_of(model, choice)[0]; }

std::string way_of(const Model& model, const Choice& choice, std::size_t alternative) {
  if (alternative == 0) return "as written";
  const Alternative& picked = choice.alternatives[alternative];
  if (choice.freedom != Freedom::contraction || !picked.formula || !picked.sane)
    return std::string(picked.effect);
  return fuses_left(model, choice, picked) ? "fused on the left" : "fused on the right";
}

Ways ways_at(const Model& model, const Choice& choice, const Profile& profile) {
  if (!profile.device) return {{0}, true};
  const Names situations = situations_of(model, choice);
  const std::optional<Habit> habit = habit_in(profile, situations[0]);
  Ways ways;
  for (std::size_t i = 0; i < choice.alternatives.size() && habit && ways.alternatives.empty(); ++i)
    if (way_of(model, choice, i) == habit->way) ways.alternatives.push_back(static_cast<std::uint8_t>(i));
  // The device fuses the side whose product is exact.
  if (habit && ways.alternatives.empty() && choice.freedom == Freedom::contraction && choice.envelope.listed)
    ways.alternatives = {0};
  const auto agrees = [&](const std::string& situation) {
    const std::optional<Habit> other = habit_in(profile, situation);
    return other && other->way == habit->way && other->share == 1;
  };
  ways.certain = !ways.alternatives.empty() && std::ranges::all_of(situations, agrees) &&
                 follows_a_rule(model, choice) && !is_of_constants(model, choice);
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
