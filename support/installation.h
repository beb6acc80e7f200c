// Where the running program is, and what is installed with it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cldrift::support {

// Its file, with links resolved. In the archive that is not /proc/self/exe, which is the bundled loader.
const std::filesystem::path& own_program();

// A file or folder that the archive brings with it. Other installations take these from the system.
std::optional<std::filesystem::path> bundled(const std::string& name);

// The bundled program of this name, or else the one on PATH. A name with a slash is a path already.
std::optional<std::string> find_program(const std::string& name);

// Takes back the variables that the archive's launcher hid from the bundled loader, so that the user's
// programs get the environment that the user gave.
void restore_environment();

}  // namespace cldrift::support
