#include "driver/inputs/macro_variants.h"

#include <algorithm>

#include <fmt/core.h>

namespace cldrift::driver {
namespace {

bool same_arguments(const ir::Kernel& a, const ir::Kernel& b) {
  const auto signature = [](const ir::Kernel& kernel) {
    std::vector<std::tuple<ir::Role, std::uint32_t, ir::Type>> all;
    for (const ir::Object& object : kernel.objects)
      if (object.is_argument())
        all.emplace_back(object.role, object.layout.size,
                         object.layout.fields.empty() ? ir::Type::none : object.layout.fields[0].scalar.type);
    return all;
  };
  return signature(a) == signature(b);
}

}  // namespace

checker::Variation variation_of(const ir::Kernel& kernel, const KernelTask& task) {
  if (task.vary.empty()) return {};
  checker::Variation variation{task.vary[0], task.vary[1]};
  for (const std::string& value : std::span(task.vary).subspan(2)) {
    KernelTask other = task;
    other.build_options.insert(other.build_options.end(),
                               {"-U" + variation.macro, fmt::format("-D{}={}", variation.macro, value)});
    std::optional<ir::Kernel> built = compile(other);
    if (!built || !same_arguments(kernel, *built))
      throw ir::InputError(fmt::format("with {}={}, kernel '{}' {}", variation.macro, value, kernel.name,
                                       built ? "takes other arguments" : "does not compile"));
    const std::optional<ir::Extent> local_size = ir::Question(*built, task.request).local_size;
    variation.others.push_back({value, fp_models::mark(std::move(*built), task.overrides), local_size});
  }
  return variation;
}

}  // namespace cldrift::driver
