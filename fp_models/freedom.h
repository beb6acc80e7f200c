// The kinds of latitude that OpenCL permits, and which of them a build has.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/kernel.h"

namespace cldrift::fp_models {

enum class Freedom : std::uint8_t {
  contraction,
  reassociation,
  division,
  builtin,
  native,
  sampling,
  subnormals,
  finite_math,
  signed_zero,
  conversion,
  half,
  fp64,
  unspecified,
  schedule,
  group_size,
  device_macros,
};
inline constexpr std::size_t freedom_count = static_cast<std::size_t>(Freedom::device_macros) + 1;

std::string_view name_of(Freedom freedom);
// Throws ir::InputError, with the list of names.
Freedom parse_freedom(std::string_view name);

// What the user asks for beside the build options.
struct Overrides {
  std::vector<Freedom> allow;
  std::vector<Freedom> forbid;
  bool subnormals = false;  // withdraws the assumption `no-subnormals`
  // These replace what the kernel's annotations state.
  std::vector<ir::FormatRequest> formats;
  std::vector<unsigned> sub_group_sizes;
  std::vector<ir::AccuracyRequest> accuracies;  // each function's for itself
};

// The build options with all that they imply (API specification, "Optimization Options"), and the overrides.
class Latitude {
 public:
  // Throws ir::InputError for an accuracy that cannot be stated.
  Latitude(const ir::Kernel& kernel, const Overrides& overrides);

  bool has(Freedom freedom) const { return on_[static_cast<std::size_t>(freedom)]; }
  bool contracts(const ir::Op& op) const {
    return has(Freedom::contraction) && (op.permits.contract || ignores_pragma_);
  }
  bool regroups(const ir::Op& op) const {
    return has(Freedom::reassociation) || (op.permits.reassociate && heeds_pragma_);
  }
  bool flushes(ir::Type type) const {
    return has(Freedom::subnormals) && (type != ir::Type::f64 || flushes_double_);
  }
  // Under unsafe math, only the table for float binds, and only from OpenCL C 2.0.
  bool has_bounds_for(ir::Type type) const {
    return !relaxed || (relaxed_table_binds && type == ir::Type::f32);
  }

  bool relaxed = false;              // built-ins follow the table for unsafe math
  bool relaxed_table_binds = false;  // only from OpenCL C 2.0; before it, unsafe math has no bounds at all
  bool exact_float_division = false;
  bool assumes_no_subnormals = true;
  std::vector<ir::AccuracyRequest> accuracies;  // the stated ones that are in force

 private:
  std::bitset<freedom_count> on_;
  bool ignores_pragma_ = false;
  bool heeds_pragma_ = true;
  bool flushes_double_ = false;
};

}  // namespace cldrift::fp_models
