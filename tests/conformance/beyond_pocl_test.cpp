// What PoCL 3.1 cannot run, or runs wrongly, against values that are worked out here.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/support/probes.h"

namespace cldrift::tests {
namespace {

using Half = _Float16;
Half half_of(Bits bits) { return std::bit_cast<Half>(static_cast<std::uint16_t>(bits)); }

// The compiler rounds to half at each cast. In double, a sum or a product of halves is exact.
TEST_CASE("half arithmetic agrees with the compiler's _Float16") {
  using Formula = Half (*)(double, double, double);
  const std::vector<std::pair<std::string, Formula>> cases{
      {"x0 + x1 - x2", [](double x, double y, double z) { return Half(double(Half(x + y)) - z); }},
      {"x0 * x1 + x2", [](double x, double y, double z) { return Half(double(Half(x * y)) + z); }},
      {"x0 / x1", [](double x, double y, double) { return Half(x / y); }},
      {"fma(x0, x1, x2)", [](double x, double y, double z) { return Half(std::fma(x, y, z)); }},
      {"sqrt(x0)", [](double x, double, double) { return Half(std::sqrt(x)); }},
      {"exp(x0)", [](double x, double, double) { return Half(std::exp(x)); }},
      {"fmod(x0, x1)", [](double x, double y, double) { return Half(std::fmod(x, y)); }},
      {"rint(x0)", [](double x, double, double) { return Half(std::rint(x)); }},
      {"x0 < x1 ? -x2 : fabs(x2)",
       [](double x, double y, double z) { return Half(x < y ? -z : std::fabs(z)); }},
      {"((T2)(x0, x1) * (T2)(x2) + 0.5h).y",
       [](double, double y, double z) { return Half(double(Half(y * z)) + 0.5); }},
      {"(T)((float)x0 * 1.1f)", [](double x, double, double) { return Half(float(x) * 1.1F); }},
      {"convert_half((double)x0 * 0.3)", [](double x, double, double) { return Half(x * 0.3); }},
      {"(T)((int)as_short(x1 < 0 ? 3.0h : 0.1h) * 5)",
       [](double, double y, double) { return Half(y < 0 ? 0x4200 * 5 : 0x2e66 * 5); }},
      {"convert_half(convert_char_sat(x0))",
       [](double x, double, double) { return Half(std::isnan(x) ? 0 : int(std::clamp(x, -128.0, 127.0))); }},
  };
  for (const auto& example : cases) {
    const Probe probe{example.first, Type::f16, Type::f16, 3};
    const fp_models::Model model = model_of(kernel_around(probe.block()));
    const std::vector<Bits> arguments = probe.arguments(3000);
    const std::vector<Bits> results = results_of(model, arguments, fp_models::ieee(model));
    std::string wrong;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::span<const Bits> args = probe.arguments_at(arguments, i);
      const Half expected = example.second(half_of(args[0]), half_of(args[1]), half_of(args[2]));
      if (!alike(Type::f16, results[i], std::bit_cast<std::uint16_t>(expected)))
        wrong = probe.show(args, results[i]);
    }
    CHECK(wrong == "");  // NOLINT(readability-container-size-empty): a failure shows the text
  }
}

constexpr int group_size = 12;
constexpr int sub_group_size = 8;  // so each group has a whole sub-group and a short one
const std::vector<int> inputs{5, -3, 8, 0, 7, 2, -9, 4, 1, 6, -1, 3, 9, 9, 9, 9, 9, 9, 9, 9, -4, 0, 2, -7};

// The values of `x` that a work-item's group or sub-group holds, and its own place among them.
struct Team {
  std::span<const int> all;
  int own = 0;

  int size() const { return static_cast<int>(all.size()); }
  int at(int index) const { return all[static_cast<std::size_t>(index)]; }
  // Joins those that are picked.
  int fold(int start, const std::function<int(int, int)>& join,
           const std::function<bool(int)>& picked) const {
    for (int i = 0; i < size(); ++i) start = picked(i) ? join(start, at(i)) : start;
    return start;
  }
  int sum(const std::function<bool(int)>& picked) const { return fold(0, std::plus(), picked); }
  int positive() const {
    int mask = 0;
    for (int i = 0; i < size(); ++i) mask |= at(i) > 0 ? 1 << i : 0;
    return mask;
  }
};
using Expectations = std::vector<std::pair<std::string, int (*)(Team)>>;

void check_expressions(const Expectations& cases, int team_size) {
  for (const auto& example : cases) {
    INFO(example.first);
    const fp_models::Model model = model_of(fmt::format(R"(
      typedef struct {{ int cells[2]; }} Pair;
      global int counter = 40;
      int read(const int* p) {{ return *p; }}
      kernel void k(global const int* in, global int* out, Pair given) {{
        local int shared[12];
        const int id = get_local_id(0), x = in[get_global_id(0)];
        int own = 1;
        shared[id] = 2;
        out[get_global_id(0)] = {};
      }})",
                                                        example.first),
                                            {"-cl-std=CL2.0"});
    Execution execution(model,
                        launch_of(inputs.size(), group_size,
                                  {argument_of(inputs), argument_of(inputs), argument_of<int>({10, 20})}),
                        {.limits = {.sub_group_size = sub_group_size}});
    CHECK(execution.ending() == "cleanly");
    std::vector<Bits> expected;
    for (int item = 0; item < std::ssize(inputs); ++item) {
      const int own = item % group_size % team_size;
      const int size = std::min(team_size, group_size - (item % group_size - own));
      const Team team{std::span(inputs).subspan(std::size_t(item - own), std::size_t(size)), own};
      expected.push_back(static_cast<std::uint32_t>(example.second(team)));
    }
    CHECK(execution.elements(1, Type::i32) == expected);
  }
}

bool every(int /*index*/) { return true; }
int bits_in(int mask) { return std::popcount(static_cast<unsigned>(mask)); }

TEST_CASE("uniform collectives join the values of a group or a sub-group") {
  const Expectations cases{
      {"reduce_add(x)", [](Team t) { return t.sum(every); }},
      {"reduce_add(x * 0.5f) * 2", [](Team t) { return t.sum(every); }},
      {"reduce_min(x)", [](Team t) { return std::ranges::min(t.all); }},
      {"reduce_max((double)x)", [](Team t) { return std::ranges::max(t.all); }},
      {"reduce_max((uint)x)",
       [](Team t) { return std::ranges::max(t.all, {}, [](int x) { return unsigned(x); }); }},
      {"scan_inclusive_add((long)x)", [](Team t) { return t.sum([&](int i) { return i <= t.own; }); }},
      {"scan_exclusive_add(x)", [](Team t) { return t.sum([&](int i) { return i < t.own; }); }},
      {"scan_exclusive_min(x)",
       [](Team t) { return t.fold(INT32_MAX, std::ranges::min, [&](int i) { return i < t.own; }); }},
      {"scan_exclusive_max((float)x) == -INFINITY", [](Team t) { return int(t.own == 0); }},
      {"broadcast(x, 2)", [](Team t) { return t.at(2); }},
      {"all(x) != 0", [](Team t) { return int(std::ranges::count(t.all, 0) == 0); }},
      {"any(x == 7) != 0", [](Team t) { return int(std::ranges::count(t.all, 7) != 0); }}};
  const bool whole_group = GENERATE(true, false);
  Expectations named = cases;
  for (auto& example : named) example.first.insert(0, whole_group ? "work_group_" : "sub_group_");
  check_expressions(named, whole_group ? group_size : sub_group_size);
}

TEST_CASE("sub-groups know their shape, shuffle, vote and part") {
  check_expressions(
      {{"get_sub_group_size() * 100 + get_sub_group_local_id()",
        [](Team t) { return t.size() * 100 + t.own; }},
       {"get_max_sub_group_size() * 100 + get_num_sub_groups() * 10 + get_sub_group_id()",
        [](Team t) { return t.size() == sub_group_size ? 820 : 821; }},
       {"sub_group_shuffle(x, x & 3)", [](Team t) { return t.at(t.at(t.own) & 3); }},
       {"sub_group_shuffle_xor(x, 3)", [](Team t) { return t.at(t.own ^ 3); }},
       {"(own = sub_group_shuffle_up(x, 1), id % 8 ? own : 0)",
        [](Team t) { return t.own != 0 ? t.at(t.own - 1) : 0; }},
       {"(own = sub_group_shuffle_down(x, 2), id % 8 < 2 ? own : 0)",
        [](Team t) { return t.own < 2 ? t.at(t.own + 2) : 0; }},
       {"sub_group_broadcast((int2)(0, x), 1).y", [](Team t) { return t.at(1); }},
       {"sub_group_clustered_reduce_add(x, 2)", [](Team t) { return t.at(t.own) + t.at(t.own ^ 1); }},
       {"sub_group_non_uniform_reduce_xor(x)", [](Team t) { return t.fold(0, std::bit_xor(), every); }},
       {"sub_group_non_uniform_scan_exclusive_mul(x)",
        [](Team t) { return t.fold(1, std::multiplies(), [&](int i) { return i < t.own; }); }},
       {"sub_group_non_uniform_all_equal(x) != 0",
        [](Team t) { return int(std::ranges::count(t.all, t.at(0)) == t.size()); }},
       {"id & 1 ? sub_group_non_uniform_reduce_add(x) : sub_group_broadcast_first(x)",
        [](Team t) { return t.own % 2 == 1 ? t.sum([](int i) { return i % 2 == 1; }) : t.at(0); }},
       {"id % 8 > 1 ? sub_group_elect() : 0", [](Team t) { return int(t.own == 2); }},
       {"sub_group_ballot(x > 0).x", [](Team t) { return t.positive(); }},
       {"sub_group_ballot_bit_count(sub_group_ballot(x > 0))", [](Team t) { return bits_in(t.positive()); }},
       {"sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))",
        [](Team t) { return bits_in(t.positive() & ((1 << t.own) - 1)); }},
       {"sub_group_ballot_find_msb((uint4)(0xff05))", [](Team) { return 2; }},
       {"sub_group_inverse_ballot((uint4)(6))", [](Team t) { return 6 >> t.own & 1; }},
       {"get_sub_group_gt_mask().x", [](Team t) { return (1 << t.size()) - (2 << t.own); }},
       {"(shared[id] = x, sub_group_barrier(CLK_LOCAL_MEM_FENCE), shared[id ^ 1])",
        [](Team t) { return t.at(t.own ^ 1); }}},
      sub_group_size);
}

TEST_CASE("integer dot products and bit fields") {
  check_expressions(
      {{"dot((char4)(x, 2, -3, 4), (char4)(5, x, 7, -8))", [](Team t) { return 7 * t.at(t.own) - 53; }},
       {"dot((uchar4)(200, 0, 0, 1), (char4)(x, 9, 9, -1))", [](Team t) { return 200 * t.at(t.own) - 1; }},
       {"dot_4x8packed_uu_uint(0xff000002, 0xff000003)", [](Team) { return 255 * 255 + 6; }},
       {"dot_4x8packed_su_int(0xff000002, 0xfe000003)", [](Team) { return -254 + 6; }},
       {"dot_acc_sat_4x8packed_ss_int(x & 255, 1, INT_MAX - 3)",
        [](Team t) { return INT32_MAX - 3 + std::min(t.at(t.own), 3); }},
       {"dot_acc_sat((uchar4)255, (uchar4)255, UINT_MAX - 9)", [](Team) { return -1; }},
       {"bitfield_insert(-1, x, 4, 8)", [](Team t) { return ~0xff0 | (t.at(t.own) & 0xff) << 4; }},
       {"bitfield_insert(7, x, 0, id & 1 ? 32 : 0)", [](Team t) { return t.own % 2 == 1 ? t.at(t.own) : 7; }},
       {"bitfield_extract_signed(x, 1, 3)", [](Team t) { return ((t.at(t.own) >> 1 & 7) ^ 4) - 4; }},
       {"bitfield_extract_unsigned((char2)(0, x), 5, id & 3).y",
        [](Team t) { return t.at(t.own) >> 5 & ((1 << t.own % 4) - 1); }},
       {"bit_reverse(0x12345678)", [](Team) { return 0x1e6a2c48; }},
       {"bit_reverse((uchar)3) + (bit_reverse(6ul) >> 60)", [](Team) { return 0xc0 + 6; }}},
      group_size);
}

TEST_CASE("generic pointers, program variables and arguments that a work-item changes") {
  check_expressions({{"read(x > 4 ? (int*)&own : x > 0 ? (int*)(shared + id) : (const int*)in)",
                      [](Team t) { return t.at(t.own) > 4 ? 1 : (t.at(t.own) > 0 ? 2 : inputs[0]); }},
                     {"(to_global((int*)out) != 0) + 2 * (to_global(&own) != 0) + 4 * "
                      "(to_local((int*)shared) != 0) + 8 * (to_private(&own) != 0)",
                      [](Team) { return 13; }},
                     {"get_fence((int*)shared) == CLK_LOCAL_MEM_FENCE", [](Team) { return 1; }},
                     {"read(&counter) + x", [](Team t) { return 40 + t.at(t.own); }},
                     {"(given.cells[id & 1] += x, given.cells[0] + given.cells[1])",
                      [](Team t) { return 30 + t.at(t.own); }},
                     {"work_group_broadcast(x, 3, 0, 0)", [](Team t) { return t.at(3); }},
                     {"get_global_size(3) + get_local_size(3) + get_num_groups(7)", [](Team) { return 3; }},
                     {"({ ushort h[4] __attribute__((aligned(8))) = {7, 7, 7, 7}; vstorea_half3((float3)1, "
                      "0, (half*)h); h[2] + h[3]; })",
                      [](Team) { return 0x3c00 + 7; }},
                     {"signbit(fract(-0.0f * id, (float*)&own))", [](Team) { return 1; }}},
                    group_size);
}

}  // namespace
}  // namespace cldrift::tests
