#include "ir/question.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <regex>

#include <fmt/format.h>

namespace cldrift::ir {
namespace {

constexpr std::uint64_t max_size = std::uint64_t{1} << 32;

bool is_number(const std::string& text) {
  char* end = nullptr;
  const Real value = std::strtold(text.c_str(), &end);
  return !text.empty() && *end == '\0' && !std::isnan(value);
}

// Drops the suffix of an OpenCL literal, so that `0.5f` can be pasted from the source.
std::string without_suffix(const std::string& text) {
  if (is_number(text) || text.empty() || std::string_view("fFuU").find(text.back()) == std::string_view::npos)
    return text;
  return text.substr(0, text.size() - 1);
}

// Each float type is read directly: going through a wider one would round twice.
Real read_as(Type type, const std::string& text) {
  if (type == Type::f32) return std::strtof(text.c_str(), nullptr);
  if (type == Type::f64) return std::strtod(text.c_str(), nullptr);
  const Real value = std::strtold(text.c_str(), nullptr);
  return type == Type::f16 ? float_value(type, round_to(type, value)) : value;
}

Range bind(const RangeRequest& request, Scalar scalar) {
  Range range{read_as(scalar.type, request.low), read_as(scalar.type, request.high)};
  if (!is_float(scalar.type)) range = {std::ceil(range.low), std::floor(range.high)};
  range = {std::max(range.low, scalar.lowest()), std::min(range.high, scalar.highest())};
  if (range.low > range.high)
    throw InputError(fmt::format("the range [{}, {}] holds no value that '{}' can have", request.low,
                                 request.high, request.argument));
  return range;
}

}  // namespace

RangeRequest parse_range(std::string_view text) {
  const std::regex form(R"(\s*(\w+)\s*=\s*(?:\[\s*([^\s,]+)\s*,\s*([^\s\]]+)\s*\]|([^\s\[]+))\s*)");
  std::cmatch match;
  if (text.size() > 400 || !std::regex_match(text.data(), text.data() + text.size(), match, form))
    throw InputError(fmt::format("'{}' is not a range; write NAME=[LOW,HIGH] or NAME=VALUE", text));
  const bool single = match[4].matched;
  RangeRequest request{match[1], without_suffix(match[single ? 4 : 2]),
                       without_suffix(match[single ? 4 : 3])};
  for (const std::string& end : {request.low, request.high})
    if (!is_number(end)) throw InputError(fmt::format("'{}' in the range '{}' is not a number", end, text));
  if (read_as(Type::i64, request.low) > read_as(Type::i64, request.high))
    throw InputError(fmt::format("the range '{}' is empty: its lower end is above its upper end", text));
  return request;
}

Size parse_size(std::string_view text) {
  const std::regex form(R"((\d{1,10})(?:x(\d{1,10}))?(?:x(\d{1,10}))?)");
  std::cmatch match;
  if (!std::regex_match(text.data(), text.data() + text.size(), match, form))
    throw InputError(fmt::format("'{}' is not a size; write 64, 16x16 or 4x4x4", text));
  Size size;
  Real items = 1;
  for (unsigned d = 0; d < 3 && match[d + 1].matched; ++d) {
    size.dimensions = d + 1;
    size.extent[d] = std::stoull(match[d + 1]);
    items *= static_cast<Real>(size.extent[d]);
  }
  if (items < 1 || items > max_size)
    throw InputError(fmt::format("the size '{}' must hold between 1 and {} work-items", text, max_size));
  return size;
}

std::vector<std::string> Request::argument_names() const {
  std::vector<std::string> names;
  std::ranges::transform(ranges, std::back_inserter(names), &RangeRequest::argument);
  return names;
}

Question::Question(const Kernel& kernel, const Request& request)
    : local_size(kernel.required_local_size),
      nonfinite_inputs(kernel.tests_for_nonfinite()),
      ranges_(kernel.objects.size()) {
  for (unsigned d = 0; d < 3; ++d) {
    varies[d] = kernel.asks_about(d);
    if (varies[d]) dimensions = d + 1;
  }
  if (request.local_size) {
    if (local_size && *local_size != request.local_size->extent)
      throw InputError(
          fmt::format("kernel '{}' requires the local size {}", kernel.name, fmt::join(*local_size, "x")));
    local_size = request.local_size->extent;
    dimensions = std::max(dimensions, request.local_size->dimensions);
  }
  if (request.global_size) {
    global_size = request.global_size->extent;
    dimensions = std::max(dimensions, request.global_size->dimensions);
  }
  for (unsigned d = 0; d < 3; ++d)
    if (local_size && global_size && (*global_size)[d] % (*local_size)[d] != 0)
      throw InputError(fmt::format("the global size {} is no multiple of the local size {}",
                                   (*global_size)[d], (*local_size)[d]));
  for (const RangeRequest& wanted : request.ranges) {
    for (const ObjectId id : kernel.objects.ids()) {
      const Object& object = kernel.objects[id];
      if (!object.is_argument() || object.name != wanted.argument) continue;
      if (!object.is_input())
        throw InputError(fmt::format("'{}' is local memory, which has no input values", object.name));
      ranges_[id].clear();  // the last one stated counts
      for (const Field& field : object.layout.fields)
        ranges_[id].push_back({field.offset, bind(wanted, field.scalar)});
    }
  }
}

std::optional<Range> Question::range(ObjectId object, const Field& field) const {
  const auto found = std::ranges::lower_bound(ranges_[object], field.offset, {}, &FieldRange::offset);
  return found != ranges_[object].end() && found->offset == field.offset ? std::optional(found->range)
                                                                         : std::nullopt;
}

std::string_view name_of(Assumption assumption) {
  constexpr std::array names{"finite-inputs", "no-alias",      "in-bounds",        "initialised",
                             "race-free",     "full-profile",  "folded-constants", "same-source",
                             "same-launch",   "no-subnormals", "exact-images",     "defined-division"};
  return names.at(static_cast<std::size_t>(assumption));
}

}  // namespace cldrift::ir
