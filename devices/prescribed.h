// The results that OpenCL C prescribes at the edges of its functions, and a launch that asks a device for
// them.
#pragma once

#include "checker/concrete/launch_runner.h"
#include "devices/bundle.h"
#include "driver/inputs/profiles.h"

namespace cldrift::devices {

struct PrescribedValue {
  std::string function;  // a name with a dot is the second result of that function
  std::vector<double> arguments;
  double result = 0;

  // As OpenCL C: "pown(-0, (int)-3)".
  std::string call(std::string_view type) const;
};
inline constexpr std::array<std::string_view, 2> prescribed_types{"float", "double"};
inline ir::Scalar prescribed_scalar(std::string_view type) {
  return {type == "float" ? ir::Type::f32 : ir::Type::f64, true};
}
std::vector<PrescribedValue> prescribed_values(std::string_view type);

// A work-item for each value. The results are in `out`.
Stage prescribed_stage(std::string_view type, Bundle& bundle);
driver::Departures departures_in(std::string_view type, const report::Bytes& out);

// Words for a departure that the profile records, if the work-item that wrote `place` makes such a call and
// that bears on the store. The runner has run `ieee`.
std::optional<std::string> known_fault(const checker::LaunchRunner& runner, ir::Place place,
                                       const driver::ProfileFile& profile);

}  // namespace cldrift::devices
