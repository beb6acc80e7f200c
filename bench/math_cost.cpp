// usage: math-cost [PLATFORM [FUNCTION...]]
// Times each function of cldrift_math.h beside the built-in that it replaces, in a loop that touches no
// memory. The times include the loop: one addition for each argument's lane, and one for each result's.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "tests/math/opencl.h"
#include "tests/math/table.h"

namespace cldrift::math {
namespace {

constexpr std::size_t most_items = 1 << 22;
constexpr std::size_t image_side = 256;

struct Contest {
  std::string label;
  std::string type;
  int inputs;
  int outputs;
  std::pair<double, double> range;  // of the inputs
  std::string built_in;             // statements that set out[] from in[]
  std::string portable;
};

std::pair<double, double> range_of(const std::string& name) {
  if (name == "asin" || name == "acos") return {-0.99, 0.99};
  if (name == "mix") return {0, 1};
  const bool is_positive = name.starts_with("log") || name.starts_with("pow") || name.ends_with("sqrt");
  return {is_positive ? 0.01 : -4, 4};
}

// Geometric functions run on three lanes.
std::vector<Contest> contests(const std::vector<std::string>& names) {
  std::vector<Contest> found;
  const std::vector<Function> all = functions(names);
  for (const Function& function : all) {
    const auto is_wider = [&](const Function& other) {
      return other.name == function.name && other.width > 1;
    };
    if (function.width != (std::ranges::any_of(all, is_wider) ? 3 : 1)) continue;
    // An int exponent is made from the last bits of its input.
    const std::string start = !function.parameters.ends_with('n') ? ""
                              : function.type == "float" ? "in[1] = as_float((as_int(in[1]) & 15) - 7); "
                                                         : "in[1] = as_double((as_long(in[1]) & 15) - 7); ";
    found.push_back({function.label(), function.type, function.inputs(), function.outputs(),
                     range_of(function.name), start + function.statements(function.replaces),
                     start + function.statements("cldrift_" + function.name)});
  }
  const auto sampled = [](const std::string& call) {
    return "float4 v = " + call +
           ", (float2)(in[0], in[1])); out[0] = v.x; out[1] = v.y; out[2] = v.z; out[3] = v.w;";
  };
  if (names.empty())
    found.push_back({"read_imagef float2",
                     "float",
                     2,
                     4,
                     {0, 16},
                     sampled("read_imagef(image, sampler"),
                     sampled("cldrift_read_imagef(image, MODE")});
  return found;
}

// Neighbouring work-items start far apart in the range, so that they part at branches as on real data.
std::string kernel_for(const Contest& contest, const std::string& name, const std::string& statements) {
  std::ostringstream text;
  const auto [low, high] = contest.range;
  text << "kernel void " << name << "(uint trips, read_only image2d_t image, global " << contest.type
       << " *totals) {\n"
       << "  typedef " << contest.type << " real;\n"
       << "  uint seed = get_global_id(0) + 1;\n"
       << "  real at[8], in[8], out[4], total = 0, step = (real)0x1p-8f / trips;\n";
  for (int i = 0; i < contest.inputs; ++i)
    text << "  seed = (seed ^ seed >> 15) * 0x9e3779b9u;\n"
         << "  at[" << i << "] = (real)" << low << " + (real)" << high - low << " * seed * 0x1p-32f;\n";
  text << "  for (uint trip = 0; trip < trips; trip++) {\n";
  for (int i = 0; i < contest.inputs; ++i) text << "    in[" << i << "] = at[" << i << "] += step;\n";
  text << "    " << statements << '\n';
  for (int i = 0; i < contest.outputs; ++i) text << "    total += out[" << i << "];\n";
  return text.str() + "  }\n  totals[get_global_id(0)] = total;\n}\n";
}

// The best of five launches of at least 10 ms each, in picoseconds for a call.
double cost(const Device& device, const Program& program, const std::string& kernel, const Memory& image,
            const Memory& totals) {
  cl_uint trips = 256;
  std::size_t items = 1 << 12;
  const auto seconds = [&] { return device.launch(program, kernel, items, {trips, image, totals}); };
  seconds();
  while (seconds() < 0.01) {
    if (items < most_items)
      items *= 2;
    else
      trips *= 2;
  }
  return std::min({seconds(), seconds(), seconds(), seconds(), seconds()}) * 1e12 / items / trips;
}

void measure(const Device& device, const std::vector<Contest>& all) {
  std::string source =
      "#define MODE (CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR)\n"
      "constant sampler_t sampler = MODE;\n";
  for (std::size_t i = 0; i < all.size(); ++i) {
    source += kernel_for(all[i], "built_in" + std::to_string(i), all[i].built_in);
    source += kernel_for(all[i], "portable" + std::to_string(i), all[i].portable);
  }
  const Program program = device.build(source, "");
  std::vector<float> texels(4 * image_side * image_side, 0.5F);
  const Memory image = device.square_image(image_side, texels);
  const Memory totals = device.buffer(most_items * sizeof(double));
  std::cout << "# " << device.name()
            << "\n# function, then ps for the built-in and for ours, and their ratio\n"
            << std::fixed << std::setprecision(2);
  std::map<std::string, std::pair<double, int>> logarithms;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double built_in = cost(device, program, "built_in" + std::to_string(i), image, totals);
    const double portable = cost(device, program, "portable" + std::to_string(i), image, totals);
    std::cout << std::left << std::setw(20) << all[i].label << std::right << std::setw(10) << built_in
              << std::setw(10) << portable << std::setw(7) << portable / built_in << '\n'
              << std::flush;
    for (const std::string& group : {all[i].type, std::string("all")}) {
      logarithms[group].first += std::log(portable / built_in);
      ++logarithms[group].second;
    }
  }
  for (const auto& [group, sum] : logarithms)
    std::cout << "geometric mean of " << group << ": " << std::exp(sum.first / sum.second) << '\n';
}

}  // namespace
}  // namespace cldrift::math

int main(int count, char** words) try {
  using namespace cldrift::math;
  const std::vector<Contest> all = contests({words + std::min(count, 2), words + count});
  for (const Device& device : Device::matching(count > 1 ? words[1] : "")) measure(device, all);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
