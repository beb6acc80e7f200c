#include "checker/prove/image_formats.h"

#include <algorithm>

#include <fmt/core.h>

#include "ir/texel.h"

namespace cldrift::checker {
namespace {

// Every format converts integers exactly, and takes a 0 or a 1 as it is.
bool is_exact_in_any_format(const ir::Kernel& kernel, const ir::Op& access) {
  const ir::Type type = kernel.access_type(access);
  if (!ir::is_float(type)) return true;
  const std::optional<Bits> written =
      access.code == ir::Opcode::image_write ? kernel.constant(access.args[1]) : std::nullopt;
  return written && (ir::is_zero(type, *written) || ir::float_value(type, *written) == 1);
}

}  // namespace

std::vector<Hazard> unstated_formats(const Model& model) {
  const ir::Kernel& kernel = model.kernel;
  std::vector<Hazard> hazards;
  for (const ir::ObjectId id : kernel.objects.ids()) {
    const ir::Object& image = kernel.objects[id];
    if (image.role != ir::Role::image || image.image.format) continue;
    std::vector<ValueId> accesses = model.flow.readers[id];
    std::ranges::copy(model.flow.writers[id], std::back_inserter(accesses));
    const std::optional<ir::ImageFormat> exact = ir::exact_format(image);
    const bool has_one_type = exact && std::ranges::all_of(accesses, [&](ValueId access) {
                                return ir::suits(image, *exact, kernel.access_type(kernel[access]));
                              });
    std::erase_if(accesses, [&](ValueId access) { return is_exact_in_any_format(kernel, kernel[access]); });
    if (accesses.empty()) continue;
    Hazard& hazard = hazards.emplace_back(Hazard{accesses[0], {}, accesses});
    if (!has_one_type) {
      hazard.why = {report::Reason::unsupported,
                    fmt::format("accesses of several types to the image '{}' are not modelled", image.name)};
      continue;
    }
    hazard.why = {
        report::Reason::condition,
        fmt::format("the format of '{}' is not stated, and devices may convert its channels inexactly "
                    "unless it is {}",
                    image.name, ir::name_of(*exact))};
    hazard.conditions = {fmt::format("format {} {}", image.name, ir::name_of(*exact))};
  }
  return hazards;
}

Proofs doubt_image_formats(const Problem& problem, const Verdicts&) {
  return {.hazards = unstated_formats(problem.model)};
}

}  // namespace cldrift::checker
