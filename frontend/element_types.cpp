#include "frontend/element_types.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace cldrift::frontend {
namespace {

using ir::Type;
using Named = std::pair<llvm::StringRef, ir::Scalar>;

constexpr std::array<Named, 11> scalars{{{"float", {Type::f32, true}},
                                         {"double", {Type::f64, true}},
                                         {"half", {Type::f16, true}},
                                         {"char", {Type::i8, true}},
                                         {"uchar", {Type::i8, false}},
                                         {"short", {Type::i16, true}},
                                         {"ushort", {Type::i16, false}},
                                         {"int", {Type::i32, true}},
                                         {"uint", {Type::i32, false}},
                                         {"long", {Type::i64, true}},
                                         {"ulong", {Type::i64, false}}}};

}  // namespace

ir::Layout layout_of(ir::Scalar scalar) { return {ir::size_of(scalar.type), {{0, scalar, ""}}}; }

std::optional<ir::Scalar> scalar_named(std::string_view name) {
  const auto* const found = std::ranges::find(scalars, llvm::StringRef(name), &Named::first);
  return found != scalars.end() ? std::optional(found->second) : std::nullopt;
}

std::string_view name_of(ir::Scalar scalar) {
  return std::ranges::find_if(
             scalars,
             [&](const Named& each) {
               return each.second.type == scalar.type &&
                      (ir::is_float(scalar.type) || each.second.is_signed == scalar.is_signed);
             })
      ->first;
}

bool take_element_type(const Annotation& annotation, ir::Kernel& kernel) {
  llvm::SmallVector<llvm::StringRef, 3> words;
  llvm::SplitString(annotation.text, words);
  if (words.empty() || !words[0].equals_insensitive("holds")) return false;
  const std::optional<ir::Scalar> scalar = words.size() == 3 ? scalar_named(words[2]) : std::nullopt;
  if (!scalar)
    throw ir::InputError("name a buffer and a type of number, as in 'holds src float'", annotation.line);
  const auto buffer = std::ranges::find_if(kernel.objects, [&](const ir::Object& object) {
    return object.role == ir::Role::buffer && object.name == words[1];
  });
  if (buffer == kernel.objects.end())
    throw ir::InputError(fmt::format("kernel '{}' has no buffer '{}'", kernel.name, words[1].str()),
                         annotation.line);
  buffer->layout = layout_of(*scalar);
  return true;
}

}  // namespace cldrift::frontend
