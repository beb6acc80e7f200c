// Whole launches in the executor, and values to run them on.
#pragma once

#include <cstring>
#include <random>

#include "executor/machine.h"
#include "tests/support/support.h"

namespace cldrift::tests {

using ir::Bits;
using ir::Real;
using ir::Type;
using Bytes = std::vector<std::uint8_t>;

// Every kernel of a source, with its choices marked. Throws if it does not compile.
std::vector<fp_models::Model> models_of(const ir::SourceFile& source, const Words& build_options);

template <class Element>
ir::Argument argument_of(const std::vector<Element>& elements) {
  ir::Argument argument{Bytes(elements.size() * sizeof(Element)), elements.size() * sizeof(Element)};
  std::memcpy(argument.bytes.data(), elements.data(), argument.size);
  return argument;
}

// A launch in one dimension.
ir::Launch launch_of(std::uint64_t items, std::uint64_t group_size, std::vector<ir::Argument> arguments);

struct Conditions {
  std::optional<fp_models::Platform> platform;  // `ieee`, if there is none
  std::vector<ir::ValueId> watched;
  executor::Limits limits;
};

// One finished run. The model has to outlive it.
class Execution {
 public:
  Execution(const fp_models::Model& model, ir::Launch launch, const Conditions& conditions = {});
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution() = default;

  const executor::Outcome& outcome() const { return machine_.outcome(); }
  std::string ending() const { return std::string(executor::name_of(outcome().ending)); }
  executor::Memory& memory() { return machine_.memory(); }
  // What the run left in an argument. Throws if any of it is undefined.
  std::vector<Bits> elements(std::uint32_t argument, Type type);

 private:
  ir::Launch launch_;
  executor::LaunchInputs inputs_;
  executor::Machine machine_;
};

// A fixed sequence in which special values and random ones of all sizes take turns. Every NaN is quiet.
class Values {
 public:
  Bits next(Type type);
  Real between(Real low, Real high);
  std::uint64_t below(std::uint64_t count) { return engine_() % count; }

 private:
  Bits next_float(Type type);

  std::mt19937_64 engine_;
};

// Whether two scalars have the same bits, or are both NaN.
bool alike(Type type, Bits a, Bits b);

}  // namespace cldrift::tests
