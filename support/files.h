// Whole files, read and written.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cldrift::support {

// "-" is standard input. Throws ir::InputError.
std::string read_file(const std::string& path);
// The same, without a byte-order mark.
std::string read_text(const std::string& path);
// A regular file is replaced whole or not at all, and keeps its permissions and, where the user
// may set them, its owner and group. Throws ir::InputError.
void write_file(const std::string& path, std::string_view text);

// A file that lasts as long as this does.
class TemporaryFile {
 public:
  // Throws std::runtime_error.
  explicit TemporaryFile(std::string_view text);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  std::string path;
};

// A new folder that goes away with its contents.
class TemporaryFolder {
 public:
  // Throws ir::InputError.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path path;
};

}  // namespace cldrift::support
