// The vendors' own functions, against values that are worked out from their specifications.
#include <numeric>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/support/execution.h"

namespace cldrift::tests {
namespace {

using Results = std::vector<Bits>;

// `in` holds 100, 101 and so on. One sub-group runs the statement, and its results start as zeros.
Results run(const std::string& statement, std::size_t results) {
  const fp_models::Model model = model_of(fmt::format(
      "__attribute__((intel_reqd_sub_group_size(8)))\n"
      "kernel void k(global const uint *in, global uint *out) {{ uint i = get_global_id(0); {}; }}",
      statement));
  std::vector<std::uint32_t> in(16);
  std::iota(in.begin(), in.end(), 100);
  Execution execution(model,
                      launch_of(8, 8, {argument_of(in), argument_of(std::vector<std::uint32_t>(results))}));
  REQUIRE(execution.ending() == "cleanly");
  return execution.elements(1, Type::i32);
}

Results lanes_of(const std::string& expression) { return run("out[i] = " + expression, 8); }
Bits value_of(const std::string& expression) { return lanes_of(expression)[0]; }

TEST_CASE("Intel's shuffles move values between lanes") {
  CHECK(lanes_of("intel_sub_group_shuffle(i, 7 - i)") == Results{7, 6, 5, 4, 3, 2, 1, 0});
  CHECK(lanes_of("intel_sub_group_shuffle_xor(i, 2u)") == Results{2, 3, 0, 1, 6, 7, 4, 5});
  CHECK(lanes_of("intel_sub_group_shuffle_down(i, 10 + i, 3u)") == Results{3, 4, 5, 6, 7, 10, 11, 12});
  CHECK(lanes_of("intel_sub_group_shuffle_up(i, 10 + i, 3u)") == Results{5, 6, 7, 10, 11, 12, 13, 14});
  CHECK(lanes_of("intel_sub_group_shuffle_up((uint2)(0, i), (uint2)(0, 10 + i), i).y") == Results(8, 10));
}

TEST_CASE("Intel's blocks are strided by the width of a sub-group") {
  CHECK(lanes_of("intel_sub_group_block_read2(in).y") == Results{108, 109, 110, 111, 112, 113, 114, 115});
  CHECK(lanes_of("intel_sub_group_block_read_us((global const ushort *)in)") ==
        Results{100, 0, 101, 0, 102, 0, 103, 0});
  CHECK(run("intel_sub_group_block_write2(out, (uint2)(i, 20 + i))", 16) ==
        Results{0, 1, 2, 3, 4, 5, 6, 7, 20, 21, 22, 23, 24, 25, 26, 27});
}

TEST_CASE("the functions of AMD, Arm and Qualcomm give their values") {
  CHECK(value_of("amd_bitalign(0x12345678u, 0x9abcdef0u, 36u)") == 0x89abcdef);
  CHECK(value_of("amd_bytealign(0x12345678u, 0x9abcdef0u, 5u)") == 0x789abcde);
  CHECK(value_of("amd_bfe(0x12345678u, 8u, 12u)") == 0x456);
  CHECK(value_of("amd_bfe(0x92345678u, 28u, 8u)") == 9);
  CHECK(value_of("amd_bfm(4u, 8u)") == 0xf00);
  CHECK(value_of("amd_median3(-5, 9, 2)") == 2);
  CHECK(value_of("amd_max3(1u, 0x80000000u, 2u)") == 0x80000000);
  CHECK(value_of("amd_min3(1, -1, 2)") == 0xffffffff);
  CHECK(value_of("arm_dot_acc((char4)(-1, 2, 3, 4), (char4)(5, 6, 7, 8), 100)") == 160);
  CHECK(lanes_of("qcom_sub_group_shuffle_xor(i, 1u, CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM, 0u)") ==
        Results{1, 0, 3, 2, 5, 4, 7, 6});
}

}  // namespace
}  // namespace cldrift::tests
