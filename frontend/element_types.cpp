#include "frontend/element_types.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "ir/scalar_names.h"

namespace cldrift::frontend {

ir::Layout layout_of(ir::Scalar scalar) { return {ir::size_of(scalar.type), {{0, scalar, ""}}}; }

std::optional<ir::Scalar> scalar_named(std::string_view name) {
  const auto* const found = std::ranges::find(ir::named_scalars, name, &ir::NamedScalar::name);
  return found != ir::named_scalars.end() ? std::optional(found->scalar) : std::nullopt;
}

std::string_view name_of(ir::Scalar scalar) {
  const auto is_it = [&](const ir::NamedScalar& each) {
    return each.scalar.type == scalar.type &&
           (ir::is_float(scalar.type) || each.scalar.is_signed == scalar.is_signed);
  };
  return std::ranges::find_if(ir::named_scalars, is_it)->name;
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
