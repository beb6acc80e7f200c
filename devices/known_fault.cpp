// Finds, in a launch, a call that a driver is known to get wrong.
#include <cmath>

#include <fmt/core.h>

#include "checker/dependence.h"
#include "devices/prescribed.h"

namespace cldrift::devices {
namespace {

using ir::Opcode;
using ir::ValueId;

constexpr std::uint64_t max_steps = 4'000'000;

// The function that the source calls, in the words of the table.
std::string_view function_of(const ir::Op& op) {
  if (op.code == Opcode::fround)
    return std::array{"rint", "trunc", "ceil", "floor", "round"}.at(static_cast<std::size_t>(op.rounding));
  return op.code == Opcode::call ? op.name : name_of(op.code);
}

// Whether the specification's rules cannot tell two numbers apart.
bool are_of_one_kind(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
  const auto kind = [](double x) {
    const double size = std::fabs(x);
    const double parity = std::fmod(size, 2);
    return std::array{std::signbit(x), size == 0,   size < 1,   size == 1,
                      std::isinf(x),   parity == 0, parity == 1};
  };
  return kind(a) == kind(b);
}

// Puts a copy of each argument in front of a call, since a run cannot watch a phi or a constant.
std::vector<ValueId> tap_arguments(fp_models::Model& model, ValueId call) {
  std::vector<ValueId> taps = model.kernel[call].args;
  const ir::LocationId home = model.flow.home[call].value();
  for (ValueId& tap : taps) {
    tap = model.kernel.ops.add({Opcode::bitcast, model.kernel[tap].type, {tap}});
    model.choices_at.add({});
    model.definitions.add({});
    model.leeway.add({});
    model.flow.home.add(home);
  }
  std::vector<ValueId>& ops = model.kernel.locations[home].ops;
  ops.insert(std::ranges::find(ops, call), taps.begin(), taps.end());
  return taps;
}

// The first of these values that a work-item asks this call for.
const PrescribedValue* first_met(const checker::LaunchRunner& runner, executor::Item item, ValueId call,
                                 const std::vector<PrescribedValue>& values) {
  fp_models::Model model = runner.model;
  const std::vector<ValueId> taps = tap_arguments(model, call);
  checker::ValueSet watched(model.kernel.ops.size());
  for (const ValueId tap : taps) watched[tap] = true;
  executor::Machine machine(model);
  const executor::Tape tape(model, fp_models::ieee(model), watched);
  const executor::LaunchInputs inputs(runner.launch);
  std::vector<double> arguments;
  for (const executor::Event& event : machine.run(tape, inputs, {.steps = max_steps, .only = item}).events) {
    if (event.op == taps.front()) arguments.clear();
    arguments.push_back(
        static_cast<double>(ir::Scalar{model.kernel[event.op].type, true}.value(event.value)));
    for (const PrescribedValue& value : values)
      if (std::ranges::equal(arguments, value.arguments, are_of_one_kind)) return &value;
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> known_fault(const checker::LaunchRunner& runner, ir::Place place,
                                       const driver::ProfileFile& profile) {
  const checker::Element* element = runner.written_at(place);
  if (element == nullptr) return std::nullopt;
  const ir::Kernel& kernel = runner.model.kernel;
  const checker::ValueSet bears = checker::Dependence(runner.model, checker::Dormant::counted)
                                      .upstream(element->store, checker::Through::data_and_control);
  for (const auto& [type, departures] : profile.departures) {
    std::map<std::pair<std::string, std::size_t>, std::vector<PrescribedValue>> wrong;
    for (const PrescribedValue& value : prescribed_values(type))
      if (departures.contains(value.call(type)))
        wrong[{value.function, value.arguments.size()}].push_back(value);
    for (const ValueId id : kernel.placed()) {
      const ir::Op& op = kernel[id];
      const auto values = wrong.find({std::string(function_of(op)), op.args.size()});
      if (!bears[id] || values == wrong.end() || kernel[op.args[0]].type != prescribed_scalar(type).type)
        continue;
      const PrescribedValue* met = first_met(runner, element->item, id, values->second);
      if (met == nullptr) continue;
      const auto& [gives, prescribed] = departures.at(met->call(type));
      return fmt::format("'{}' is called as in {}, which gives {} and not {} on {} with driver {}",
                         kernel.span_of(id).text(), met->call(type), gives, prescribed, profile.profile.name,
                         profile.profile.device.value().driver);
    }
  }
  return std::nullopt;
}

}  // namespace cldrift::devices
