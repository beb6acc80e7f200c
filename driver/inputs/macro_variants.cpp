#include "driver/inputs/macro_variants.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace cldrift::driver {
namespace {

constexpr std::string_view local_size = "local-size";
constexpr std::string_view undefined = "undefined";

bool fits_same_launch(const ir::Kernel& a, const ir::Kernel& b) {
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

// "TILE=8 and local-size=8x8"
std::string values_at(const KernelTask& task, std::size_t index) {
  Words parts;
  for (const auto& [name, values] : task.vary)
    parts.push_back(name + (values[index] == undefined ? " " : "=") + values[index]);
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::vector<Varied> parse_varied(const Words& words) {
  const llvm::Regex starts_list("^([A-Za-z_][A-Za-z0-9_]*|local-size)=([^=].*)$");
  std::vector<Varied> all;
  for (const std::string& word : words) {
    if (llvm::SmallVector<llvm::StringRef, 3> groups; starts_list.match(word, &groups))
      all.push_back({groups[1].str(), {groups[2].str()}});
    else if (all.empty())
      break;
    else
      all.back().values.push_back(word);
  }
  if (all.empty() || all[0].values.size() < 2)
    throw ir::InputError(
        fmt::format("'{}' is not a macro with values, as in TILE=8,16", fmt::join(words, ",")));
  for (const auto& [name, values] : all) {
    if (values.size() != all[0].values.size())
      throw ir::InputError(
          fmt::format("{} and {} vary together, so they need as many values", all[0].name, name));
    if (std::ranges::count(all, name, &Varied::name) > 1)
      throw ir::InputError(fmt::format("{} has two lists of values", name));
    if (name == local_size) std::ranges::for_each(values, ir::parse_size);
  }
  return all;
}

void take_values(KernelTask& task, std::size_t index) {
  for (const auto& [name, values] : task.vary) {
    if (name == local_size) {
      task.request.local_size = ir::parse_size(values[index]);
      continue;
    }
    task.build_options.push_back("-U" + name);
    if (values[index] != undefined) task.build_options.push_back(fmt::format("-D{}={}", name, values[index]));
  }
}

checker::Variation variation_of(const ir::Kernel& kernel, const KernelTask& task) {
  if (task.vary.empty()) return {};
  Words names;
  for (const auto& [name, values] : task.vary) {
    names.push_back(name == local_size ? "the local size" : name);
    if (name == local_size && task.request.local_size.value().extent != ir::parse_size(values[0]).extent)
      throw ir::InputError("the local size is both stated and varied");
  }
  checker::Variation variation{fmt::format("{}", fmt::join(names, " or ")), values_at(task, 0)};
  for (std::size_t index = 1; index < task.vary[0].values.size(); ++index) {
    KernelTask other = task;
    take_values(other, index);
    std::optional<ir::Kernel> built = compile(other);
    if (!built || !fits_same_launch(kernel, *built))
      throw ir::InputError(fmt::format("with {}, kernel '{}' {}", values_at(task, index), kernel.name,
                                       built ? "takes other arguments" : "does not compile"));
    const std::optional<ir::Extent> own_size = ir::Question(*built, other.request).local_size;
    variation.others.push_back(
        {values_at(task, index), fp_models::mark(std::move(*built), task.overrides), own_size});
  }
  return variation;
}

}  // namespace cldrift::driver
