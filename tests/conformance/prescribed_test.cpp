// The table of prescribed values and the executor were written apart, so each checks the other.
#include "devices/prescribed.h"

#include <catch2/catch.hpp>

#include "frontend/frontend.h"

namespace cldrift::tests {

TEST_CASE("ieee gives every value that OpenCL prescribes") {
  for (const std::string_view type : devices::prescribed_types) {
    devices::Bundle bundle;
    const devices::Stage stage = devices::prescribed_stage(type, bundle);
    const frontend::Program program = frontend::compile({"prescribed.cl", bundle.program(stage.program).text},
                                                        frontend::parse_build_options({}));
    REQUIRE(program.errors.empty());
    const fp_models::Model model = fp_models::mark(program.kernels.at(0), {});
    const ir::Launch launch = checker::launch_of(model.kernel, stage.args, stage.range);
    checker::LaunchRunner runner(model, launch);
    REQUIRE(runner.run(fp_models::ieee(model)).ending == executor::Ending::cleanly);
    CHECK(runner.written().size() == devices::prescribed_values(type).size());
    for (const auto& [call, departure] : devices::departures_in(type, runner.contents().begin()->second))
      FAIL_CHECK(call << " gives " << departure.gives << " in " << type << ", not " << departure.prescribed);
  }
}

}  // namespace cldrift::tests
