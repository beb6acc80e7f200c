// The programs and folders that the commands for devices need.
#pragma once

#include <filesystem>
#include <string>

namespace cldrift::devices {

// A file that is installed with cldrift, by its path from the folder of the programs. Throws ir::InputError.
std::string companion(const std::string& path);

// Makes a folder to write into. One that has files has to hold `mark`, which shows that cldrift wrote them.
// Throws ir::InputError.
void claim_folder(const std::filesystem::path& folder, const std::string& mark);

}  // namespace cldrift::devices
