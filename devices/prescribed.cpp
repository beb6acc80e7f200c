#include "devices/prescribed.h"

#include <fmt/format.h>

namespace cldrift::devices {
namespace {

constexpr std::size_t max_arguments = 4;
constexpr std::uint64_t group_size = 16;

// `n` is an int, and `whole` has the type of the arguments.
std::string spelled(const std::string& function, std::string_view type, const Words& arguments) {
  static const std::map<std::string, std::string_view> unusual{
      {"fract", "fract({0}, &whole)"},
      {"fract.whole", "(fract({0}, &whole), whole)"},
      {"modf", "modf({0}, &whole)"},
      {"modf.whole", "(modf({0}, &whole), whole)"},
      {"frexp", "frexp({0}, &n)"},
      {"frexp.exponent", "(frexp({0}, &n), n)"},
      {"lgamma_r.sign", "(lgamma_r({0}, &n), n)"},
      {"remquo", "remquo({0}, {1}, &n)"},
      {"remquo.quotient", "(remquo({0}, {1}, &n), n)"},
      {"ldexp", "ldexp({0}, (int){1})"},
      {"pown", "pown({0}, (int){1})"},
      {"rootn", "rootn({0}, (int){1})"}};
  if (const auto form = unusual.find(function); form != unusual.end())
    return fmt::format(fmt::runtime(form->second), arguments.front(), arguments.back());
  if (function == "normalize" && arguments.size() > 1)
    return fmt::format("normalize(({}{})({})).x", type, arguments.size(), fmt::join(arguments, ", "));
  return fmt::format("{}({})", function, fmt::join(arguments, ", "));
}

// The arguments come from a buffer, so that the compiler folds nothing. Each function is called in one place.
std::string source_of(std::string_view type, const std::vector<PrescribedValue>& values) {
  std::string text = fmt::format(
      "{1}kernel void prescribed(global const {0} *in, global {0} *out) {{\n"
      "int i = (int)get_global_id(0), n = 7;\n{0} whole = 7;\nin += {2} * i;\nswitch (i) {{\n",
      type, type == "double" ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "", max_arguments);
  const auto call_at = [&](std::size_t index) {
    Words arguments;
    for (std::size_t i = 0; i < values[index].arguments.size(); ++i)
      arguments.push_back(fmt::format("in[{}]", i));
    return spelled(values[index].function, type, arguments);
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += fmt::format("case {}: ", i);
    if (i + 1 == values.size() || call_at(i + 1) != call_at(i))
      text += fmt::format("out[i] = {}; break;\n", call_at(i));
  }
  return text + "}\n}\n";
}

}  // namespace

std::string PrescribedValue::call(std::string_view type) const {
  Words numbers(arguments.size());
  std::ranges::transform(arguments, numbers.begin(), [](double number) { return fmt::format("{}", number); });
  return spelled(function, type, numbers);
}

Stage prescribed_stage(std::string_view type, Bundle& bundle) {
  const std::vector<PrescribedValue> values = prescribed_values(type);
  const ir::Scalar scalar = prescribed_scalar(type);
  const std::uint64_t size = ir::size_of(scalar.type);
  const std::uint64_t items = (values.size() + group_size - 1) / group_size * group_size;
  report::Argument in{"in", ir::Role::buffer};
  in.size = items * max_arguments * size;
  for (PrescribedValue value : values) {
    value.arguments.resize(max_arguments);
    for (const double argument : value.arguments)
      for (unsigned byte = 0; byte < size; ++byte)
        in.bytes.push_back(static_cast<std::uint8_t>(scalar.bits(argument) >> (8 * byte)));
  }
  report::Argument out{"out", ir::Role::buffer};
  out.size = items * size;
  return {bundle.add(Program{"prescribed", source_of(type, values)}),
          "prescribed",
          {in, out},
          {{items}, {group_size}},
          {"out"}};
}

driver::Departures departures_in(std::string_view type, const report::Bytes& out) {
  const ir::Scalar scalar = prescribed_scalar(type);
  const ir::Argument device{out};
  driver::Departures departures;
  std::uint64_t offset = 0;
  for (const PrescribedValue& value : prescribed_values(type)) {
    const ir::Bits given = device.read(offset, scalar.type);
    if (const ir::Bits prescribed = scalar.bits(value.result);
        !checker::are_alike(scalar.type, given, prescribed))
      departures[value.call(type)] = {scalar.show(given), scalar.show(prescribed)};
    offset += ir::size_of(scalar.type);
  }
  return departures;
}

}  // namespace cldrift::devices
