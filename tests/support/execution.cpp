#include "tests/support/execution.h"

#include <array>
#include <cmath>
#include <numbers>

#include "frontend/frontend.h"

namespace cldrift::tests {

std::vector<fp_models::Model> models_of(const ir::SourceFile& source, const Words& build_options) {
  frontend::Program program = frontend::compile(source, frontend::parse_build_options(build_options));
  if (!program.errors.empty()) throw std::runtime_error(program.errors[0].rendered);
  std::vector<fp_models::Model> models;
  models.reserve(program.kernels.size());
  for (ir::Kernel& kernel : program.kernels) models.push_back(fp_models::mark(std::move(kernel), {}));
  return models;
}

ir::Launch launch_of(std::uint64_t items, std::uint64_t group_size, std::vector<ir::Argument> arguments) {
  ir::Launch launch{{1, {items, 1, 1}, {group_size, 1, 1}}};
  for (ir::Argument& argument : arguments) launch.arguments.add(std::move(argument));
  return launch;
}

Execution::Execution(const fp_models::Model& model, ir::Launch launch, const Conditions& conditions)
    : launch_(std::move(launch)), inputs_(launch_), machine_(model) {
  ir::IndexVector<ir::ValueId, bool> watched(model.kernel.ops.size());
  for (const ir::ValueId id : conditions.watched) watched[id] = true;
  machine_.run(executor::Tape(model, conditions.platform.value_or(fp_models::ieee(model)), watched), inputs_,
               conditions.limits);
}

std::vector<Bits> Execution::elements(std::uint32_t argument, Type type) {
  const ir::ObjectId object{argument};
  std::vector<Bits> found;
  for (std::uint64_t offset = 0; offset < inputs_.size(object); offset += ir::size_of(type)) {
    const executor::Value value = memory().peek({object, offset}, type);
    if (value.undefined)
      throw std::runtime_error("element " + std::to_string(found.size()) + " is undefined");
    found.push_back(value.bits);
  }
  return found;
}

Real Values::between(Real low, Real high) { return low + (high - low) * std::ldexp(Real(engine_()), -64); }

Bits Values::next(Type type) {
  if (ir::is_float(type)) return next_float(type) | (below(3) == 0 ? ir::sign_bit(type) : 0);
  const Bits near_power = (Bits{1} << below(ir::width_of(type))) + below(3) - 1;
  const std::array<Bits, 7> kinds{engine_(),  engine_(),   engine_() >> below(64),           below(9) - 4,
                                  near_power, -near_power, ir::sign_bit(type) + below(3) - 1};
  return kinds.at(below(kinds.size())) & ir::mask_of(type);
}

Bits Values::next_float(Type type) {
  const std::array<Bits, 9> edges{0,
                                  0,
                                  1,
                                  ir::min_normal_bits(type) - 1,
                                  ir::min_normal_bits(type),
                                  ir::infinity_bits(type) - 1,
                                  ir::infinity_bits(type),
                                  ir::nan_bits(type),
                                  ir::round_to(type, 1)};
  // Where a rounding or a conversion changes its behaviour.
  constexpr std::array<Real, 22> steps{
      0.5,    1,      2,      127.5,  128,    255.5,   256,     32768,   65504,   65520,   65536,
      0x1p23, 0x1p24, 0x1p31, 0x1p32, 0x1p52, 0x1p63L, 0x1p64L, 0x1p-14, 0x1p-24, 0x1p-25, std::numbers::pi};
  switch (below(8)) {
    case 0: return edges.at(below(edges.size()));
    case 1: {
      const Bits step = ir::round_to(type, steps.at(below(steps.size())));
      return std::min(std::max<Bits>(step, 1) + below(3) - 1, ir::infinity_bits(type));
    }
    case 2: return ir::round_to(type, Real(below(13)) / 2);
    case 3: return below(ir::infinity_bits(type));
    case 4: return ir::round_to(type, std::exp2(between(-14, 14)));
    case 5: return ir::round_to(type, between(0, 10));
    default: return ir::round_to(type, between(0, 1));
  }
}

bool alike(Type type, Bits a, Bits b) {
  return a == b || (ir::is_float(type) && ir::is_nan(type, a) && ir::is_nan(type, b));
}

}  // namespace cldrift::tests
