#include "ir/request.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <map>
#include <regex>

#include <fmt/format.h>

#include "ir/named_constants.h"
#include "ir/op.h"
#include "ir/relation_parser.h"

namespace cldrift::ir {
namespace {

constexpr std::uint64_t max_size = std::uint64_t{1} << 32;
constexpr std::size_t max_length = 400;
constexpr auto format_names =
    std::to_array<std::string_view>({"float", "half", "unorm8", "unorm16", "snorm8", "snorm16"});
constexpr std::string_view name_form = R"(([A-Za-z_]\w*)((?:\[\d{1,9}\]|\.\w+)*))";

// The groups of a whole match, or nothing.
std::vector<std::string> match(std::string_view text, const std::string& form) {
  thread_local std::map<std::string, const std::regex> compiled;  // compiling costs far more than matching
  const std::regex& pattern = compiled.try_emplace(form, R"(\s*(?:)" + form + R"()\s*)").first->second;
  std::cmatch groups;
  if (text.size() > max_length || !std::regex_match(text.data(), text.data() + text.size(), groups, pattern))
    return {};
  return {groups.begin(), groups.end()};
}

bool is_number(const std::string& text) {
  char* end = nullptr;
  const Real value = std::strtold(text.c_str(), &end);
  return !text.empty() && *end == '\0' && !std::isnan(value);
}

// Takes OpenCL's constants and drops the suffix of a literal, so that both can be pasted from the source.
std::string number_in(std::string text, std::string_view whole) {
  const std::string written = text;
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  if (const std::optional<Real> value = constant_named(std::string_view(text).substr(sign)))
    return fmt::format("{}{:.21g}", text.substr(0, sign), *value);
  if (!is_number(text) && !text.empty() &&
      std::string_view("fFuU").find(text.back()) != std::string_view::npos)
    text.pop_back();
  if (!is_number(text)) throw InputError(fmt::format("'{}' in '{}' is not a number", written, whole));
  return text;
}

Tolerance::Kind kind_named(std::string_view word) {
  if (word == "abs") return Tolerance::Kind::abs;
  return word == "rel" ? Tolerance::Kind::rel : Tolerance::Kind::ulp;
}

// Nothing unless each side is one name or one number.
std::optional<RelationRequest> parse_relation(std::string_view text) {
  static const std::map<std::string, std::uint8_t> masks{{"<", less},    {"<=", less | equal},
                                                         {">", greater}, {">=", greater | equal},
                                                         {"==", equal},  {"!=", less | greater}};
  const std::string side =
      fmt::format(R"((?:{}|([-+]?(?:[.\d]|[A-Z][A-Z_\d]*\b)(?:[eEpP][-+]|[\w.])*)))", name_form);
  std::vector<std::string> groups = match(text, side + R"(\s*(<=|>=|==|!=|<|>)\s*)" + side);
  for (const std::size_t name : {1U, 5U})
    if (!groups.empty() && groups[name + 1].empty() && constant_named(groups[name]))
      std::swap(groups[name], groups[name + 2]);
  if (groups.empty() || (groups[1].empty() && groups[5].empty())) return std::nullopt;
  const std::uint8_t mask = masks.at(groups[4]);
  if (groups[1].empty())
    return RelationRequest{{groups[5], groups[6]}, mirrored(mask), std::nullopt, number_in(groups[3], text)};
  if (groups[5].empty())
    return RelationRequest{{groups[1], groups[2]}, mask, std::nullopt, number_in(groups[7], text)};
  return RelationRequest{{groups[1], groups[2]}, mask, Name{groups[5], groups[6]}};
}

void add_relation(std::string_view text, unsigned line, Request& request) {
  std::optional<RelationRequest> simple = parse_relation(text);
  if (!simple) {
    auto sums = parse_sum_relation(text);
    if (auto* whole = std::get_if<LaunchRelationRequest>(&sums))
      request.launch_relations.emplace_back(std::move(*whole)).line = line;
    else
      request.element_relations.emplace_back(std::get<ElementRelationRequest>(std::move(sums))).line = line;
    return;
  }
  simple->left.line = line;
  if (simple->right) simple->right->line = line;
  request.relations.push_back(std::move(*simple));
}

void add_annotation(std::string_view text, unsigned line, Request& request) {
  static const std::map<std::string, Shape> shapes{{"unit", Shape::unit},
                                                   {"increasing", Shape::increasing},
                                                   {"distinct", Shape::distinct},
                                                   {"scratch", Shape::scratch}};
  const std::vector<std::string> words = match(text, R"(([\w-]+)\s+(.*\S))");
  const std::string verb = words.empty() ? "" : words[1];
  // Beside a kernel, a space may stand for the `=` of the command line.
  const auto assignment = [&] {
    const std::vector<std::string> parts =
        match(words[2], fmt::format(R"({}(?:\s+|(?=\[[^\]]*,))([^=\s].*))", name_form));
    return parts.empty() ? words[2] : parts[1] + parts[2] + "=" + parts[3];
  };
  if (verb == "range") {
    request.ranges.emplace_back(parse_range(assignment())).name.line = line;
  } else if (verb == "tolerance") {
    request.tolerances.emplace_back(parse_tolerance(assignment())).buffer.line = line;
  } else if (verb == "assume") {
    add_relation(words[2], line, request);
  } else if (verb == "accuracy") {
    request.accuracies.emplace_back(parse_accuracy(words[2])).line = line;
  } else if (verb == "format") {
    request.formats.emplace_back(parse_format(assignment())).image.line = line;
  } else if (verb == "sub-group-size") {
    const std::vector<unsigned> stated = parse_sub_group_sizes(words[2]);
    if (!request.sub_group_sizes.empty() && request.sub_group_sizes != stated)
      throw InputError("this contradicts an earlier sub-group-size");
    request.sub_group_sizes = stated;
  } else if (verb == "local-size" || verb == "global-size") {
    std::optional<Size>& size = verb == "local-size" ? request.local_size : request.global_size;
    const Size stated = parse_size(words[2]);
    if (size && size->extent != stated.extent)
      throw InputError(fmt::format("this contradicts an earlier {}", verb));
    size = stated;
  } else if (shapes.contains(verb)) {
    request.shapes.push_back({{words[2], "", line}, shapes.at(verb)});
  } else {
    throw InputError(fmt::format("'{}' is not an annotation; write one of {}, and then what it applies to",
                                 text, fmt::join(annotation_verbs, ", ")));
  }
}

}  // namespace

bool Tolerance::accepts(Scalar scalar, Bits a, Bits b) const {
  const Real first = scalar.value(a);
  const Real second = scalar.value(b);
  if (!std::isfinite(first) || !std::isfinite(second)) return false;
  if (kind == Kind::ulp && is_float(scalar.type))
    return std::fabs(static_cast<Real>(rank_of(scalar.type, a)) -
                     static_cast<Real>(rank_of(scalar.type, b))) <= amount;
  return std::fabs(first - second) <=
         amount * (kind == Kind::rel ? std::max(std::fabs(first), std::fabs(second)) : 1);
}

std::string_view name_of(ImageFormat format) { return format_names.at(static_cast<std::size_t>(format)); }

std::vector<Name> LaunchRelationRequest::names() const {
  std::vector<Name> all = difference.unknowns();
  if (modulus) std::ranges::copy(modulus->unknowns(), std::back_inserter(all));
  std::erase_if(all, std::mem_fn(&Name::is_of_launch));
  for (Name& name : all) name.line = line;
  return all;
}

std::vector<Name> ElementRelationRequest::names() const {
  std::vector<Name> all;
  for (const Term& term : terms)
    for (const Name& name : term.factors) all.push_back({name.argument, name.path, line});
  return all;
}

std::vector<Name> Request::names() const {
  std::vector<Name> all;
  all.reserve(ranges.size());
  for (const RangeRequest& range : ranges) all.push_back(range.name);
  for (const ShapeRequest& shape : shapes) all.push_back(shape.name);
  for (const ToleranceRequest& tolerance : tolerances)
    if (!tolerance.buffer.argument.empty()) all.push_back(tolerance.buffer);
  for (const RelationRequest& relation : relations)
    all.insert(all.end(), {relation.left, relation.right.value_or(relation.left)});
  for (const LaunchRelationRequest& relation : launch_relations)
    std::ranges::copy(relation.names(), std::back_inserter(all));
  for (const ElementRelationRequest& relation : element_relations)
    std::ranges::copy_if(relation.names(), std::back_inserter(all), std::not_fn(&Name::is_of_launch));
  for (const FormatRequest& format : formats) all.push_back(format.image);
  return all;
}

RangeRequest parse_range(std::string_view text) {
  const std::vector<std::string> groups = match(
      text, fmt::format(R"({}\s*(?:=\s*|(?=\[[^\]]*,))(?:\[\s*([^\s,]+)\s*,\s*([^\s\]]+)\s*\]|([^\s\[]+)))",
                        name_form));
  if (groups.empty())
    throw InputError(fmt::format(
        "'{}' is not a range; write NAME=[LOW,HIGH] or NAME=VALUE, with the name of one argument", text));
  const bool single = !groups[5].empty();
  RangeRequest request{{groups[1], groups[2]},
                       number_in(groups[single ? 5 : 3], text),
                       number_in(groups[single ? 5 : 4], text)};
  if (std::strtold(request.low.c_str(), nullptr) > std::strtold(request.high.c_str(), nullptr))
    throw InputError(fmt::format("the range '{}' is empty: its lower end is above its upper end", text));
  return request;
}

Size parse_size(std::string_view text) {
  const std::vector<std::string> groups = match(text, R"((\d{1,10})(?:x(\d{1,10}))?(?:x(\d{1,10}))?)");
  if (groups.empty()) throw InputError(fmt::format("'{}' is not a size; write 64, 16x16 or 4x4x4", text));
  Size size;
  Real items = 1;
  for (unsigned d = 0; d < 3 && !groups[d + 1].empty(); ++d) {
    size.dimensions = d + 1;
    size.extent[d] = std::stoull(groups[d + 1]);
    items *= static_cast<Real>(size.extent[d]);
  }
  if (items < 1 || items > max_size)
    throw InputError(fmt::format("the size '{}' must hold between 1 and {} work-items", text, max_size));
  return size;
}

ToleranceRequest parse_tolerance(std::string_view text) {
  const std::vector<std::string> groups =
      match(text, R"((?:([A-Za-z_]\w*)\s*=\s*)?(?:(abs|rel|ulp)\s*:\s*(\S+)|0))");
  if (groups.empty())
    throw InputError(fmt::format(
        "'{}' is not a tolerance; write abs:1e-6, rel:1e-5, ulp:4 or 0, after BUFFER= for one buffer", text));
  ToleranceRequest request{{groups[1]}};
  if (groups[2].empty()) return request;
  request.tolerance.kind = kind_named(groups[2]);
  request.tolerance.amount = std::strtold(number_in(groups[3], text).c_str(), nullptr);
  if (request.tolerance.amount < 0 || std::isinf(request.tolerance.amount))
    throw InputError(fmt::format("the tolerance '{}' has to be finite, and not negative", text));
  return request;
}

AccuracyRequest parse_accuracy(std::string_view text) {
  const std::vector<std::string> groups =
      match(text, R"(([A-Za-z_]\w*)(?:\s*=\s*|\s+)(abs|rel|ulp)\s*:\s*(\S+))");
  if (groups.empty())
    throw InputError(
        fmt::format("'{}' is not an accuracy; write a function and its error, as in native_sin=abs:1e-6, "
                    "native_exp=rel:1e-5 or native_recip=ulp:2",
                    text));
  const Real amount = std::strtold(number_in(groups[3], text).c_str(), nullptr);
  if (amount < 0 || std::isinf(amount))
    throw InputError(fmt::format("the accuracy '{}' has to be finite, and not negative", text));
  return {groups[1], {kind_named(groups[2]), amount}};
}

FormatRequest parse_format(std::string_view text) {
  const std::vector<std::string> groups = match(text, R"(([A-Za-z_]\w*)\s*=\s*(\w+))");
  const auto* found = std::ranges::find(format_names, groups.empty() ? "" : groups[2]);
  if (found == format_names.end())
    throw InputError(
        fmt::format("'{}' is not an image with one of the formats {}", text, fmt::join(format_names, ", ")));
  return {{groups[1]}, static_cast<ImageFormat>(found - format_names.begin())};
}

std::vector<unsigned> parse_sub_group_sizes(std::string_view text) {
  std::vector<unsigned> widths;
  for (std::string rest(text); widths.empty() || !rest.empty();) {
    const std::vector<std::string> groups = match(rest, R"((1|2|4|8|16|32|64|128)(?:\s*,(.+))?)");
    if (groups.empty())
      throw InputError(fmt::format(
          "'{}' is not a list of sub-group sizes; write powers of two up to 128, as in 32,64", text));
    widths.push_back(static_cast<unsigned>(std::stoul(groups[1])));
    rest = groups[2];
  }
  std::ranges::sort(widths);
  widths.erase(std::unique(widths.begin(), widths.end()), widths.end());
  return widths;
}

void parse_annotation(std::string_view text, unsigned line, Request& request) {
  try {
    add_annotation(text, line, request);
  } catch (const InputError& error) {
    throw InputError(error.what(), line);
  }
}

}  // namespace cldrift::ir
