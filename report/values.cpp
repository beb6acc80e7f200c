#include "report/values.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/scalar_names.h"

namespace cldrift::report {

void name_type(Argument& argument, const ir::Layout& layout) {
  for (const auto& [name, scalar] : ir::named_scalars) {
    const auto has_it = [&, &wanted = scalar](const ir::Field& field) {
      return field.scalar.type == wanted.type && field.scalar.is_signed == wanted.is_signed;
    };
    if (layout.fields.empty() || !std::ranges::all_of(layout.fields, has_it)) continue;
    argument.scalar = name;
    argument.lanes = layout.size / ir::size_of(scalar.type);
  }
}

std::string name_of_value(const Argument& argument, std::size_t index) {
  if (argument.scalar.empty()) return fmt::format("{}, byte {}", argument.name, 4 * index);
  if (argument.lanes <= 1) return fmt::format("{}[{}]", argument.name, index);
  return fmt::format("{}[{}], lane {}", argument.name, index / argument.lanes, index % argument.lanes);
}

std::vector<std::string> values_of(const Bytes& bytes, const std::string& scalar) {
  const auto* known = std::ranges::find(ir::named_scalars, scalar, &ir::NamedScalar::name);
  const std::size_t size = known != ir::named_scalars.end() ? ir::size_of(known->scalar.type) : 4;
  std::vector<std::string> values;
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    ir::Bits bits = 0;
    for (std::size_t i = at; i < std::min(at + size, bytes.size()); ++i)
      bits |= ir::Bits{bytes[i]} << (8 * (i - at));
    values.push_back(known != ir::named_scalars.end() ? known->scalar.show(bits)
                                                      : fmt::format("0x{:08x}", bits));
  }
  return values;
}

}  // namespace cldrift::report
