#include "devices/system.h"

#include <fmt/core.h>

#include "ir/request.h"
#include "support/installation.h"

namespace cldrift::devices {

namespace fs = std::filesystem;

std::string companion(const std::string& path) {
  const fs::path found = (support::own_program().parent_path() / path).lexically_normal();
  if (!fs::exists(found))
    throw ir::InputError(
        fmt::format("{} is missing; it is built and installed with cldrift", found.string()));
  return found;
}

void claim_folder(const fs::path& folder, const std::string& mark) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw ir::InputError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  if (!fs::is_empty(folder) && !fs::exists(folder / mark))
    throw ir::InputError(fmt::format("{} holds other files; name a new or empty folder", folder.string()));
}

}  // namespace cldrift::devices
