// The built-in functions of OpenCL C, lowered by topic. None of these files sees LLVM.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/builder.h"

namespace cldrift::frontend {

// What only the mangled name says about a parameter. For a pointer, it describes what is pointed to.
struct Parameter {
  ir::Scalar scalar;
  unsigned count = 1;
  bool is_pointer = false;
  bool is_local = false;
  bool is_sampler = false;
};

struct Call {
  std::string name;
  std::vector<Lanes> args;
  std::vector<Parameter> parameters;
  Type type = Type::none;  // of the result's lanes
  unsigned count = 0;

  // A scalar argument stands for every lane.
  ValueId arg(std::size_t index, unsigned lane = 0) const {
    return args.at(index).size() == 1 ? args[index][0] : args[index].at(lane);
  }
  bool is_signed(std::size_t index = 0) const { return parameters.at(index).scalar.is_signed; }

  template <class Function>
  Lanes each_lane(Function function) const {
    Lanes lanes;
    for (unsigned lane = 0; lane < count; ++lane) lanes.push_back(function(lane));
    return lanes;
  }
};

// Fills in the name and the parameters.
Call demangle(const std::string& symbol);

// Throws Unsupported if no topic knows the function.
Lanes lower_builtin(Builder& builder, const Call& call);

// Each gives nothing for a function of another topic.
using Lowered = std::optional<Lanes>;
Lowered lower_work_item(Builder& builder, const Call& call);
Lowered lower_collective(Builder& builder, const Call& call);
Lowered lower_atomic(Builder& builder, const Call& call);
Lowered lower_image(Builder& builder, const Call& call);
Lowered lower_transfer(Builder& builder, const Call& call);
Lowered lower_conversion(Builder& builder, const Call& call);
Lowered lower_relational(Builder& builder, const Call& call);
Lowered lower_integer(Builder& builder, const Call& call);
Lowered lower_bit_field(Builder& builder, const Call& call);
Lowered lower_math(Builder& builder, const Call& call);
Lowered lower_vendor(Builder& builder, const Call& call);

// The mode that a name such as `convert_int_rtn` ends in.
std::optional<ir::Rounding> rounding_suffix(std::string_view name);
// How `add`, `min`, `xor` and the like join two values.
std::optional<ir::Combine> combine_named(std::string_view name);
// The work-item's number within its group, and the group's size.
ValueId local_linear_id(Builder& builder);
ValueId local_linear_size(Builder& builder);

}  // namespace cldrift::frontend
