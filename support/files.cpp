#include "support/files.h"

#include <random>

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include "ir/request.h"

namespace cldrift::support {
namespace {

namespace fs = llvm::sys::fs;

std::error_code put(llvm::raw_fd_ostream& stream, std::string_view text) {
  stream << text;
  stream.flush();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

std::error_code write_through(const std::string& path, std::string_view text) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error);
  return error ? error : put(stream, text);
}

// LLVM's own temporary files will not do: they take each '%' in the names of the folders for a random digit.
std::string with_random_name(const std::string& start, const std::string& ending) {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}{}", start, random(), random(), ending);
}

std::error_code replace(const std::string& path, std::string_view text) {
  llvm::SmallString<128> target;
  if (fs::real_path(path, target)) target = path;
  const std::string part = with_random_name(target.str().str() + ".", ".part");
  int descriptor = -1;
  if (const std::error_code error = fs::openFileForWrite(part, descriptor, fs::CD_CreateNew)) return error;
  llvm::sys::RemoveFileOnSignal(part);
  if (fs::file_status old; !fs::status(target, old)) {
    std::ignore = fs::changeFileOwnership(descriptor, old.getUser(), old.getGroup());
    std::ignore = fs::setPermissions(descriptor, old.permissions());
  }
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/false);
  std::error_code error = put(stream, text);
  if (const std::error_code closing = fs::closeFile(descriptor); !error) error = closing;
  if (!error) error = fs::rename(part, target);
  if (error) std::ignore = fs::remove(part);
  llvm::sys::DontRemoveFileOnSignal(part);
  return error;
}

std::string temporary_path(const std::string& ending) {
  llvm::SmallString<128> start;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, start);
  llvm::sys::path::append(start, "cldrift-");
  return with_random_name(start.str().str(), ending);
}

}  // namespace

std::string read_file(const std::string& path) {
  const auto contents = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!contents) throw ir::InputError(fmt::format("cannot read {}: {}", path, contents.getError().message()));
  return (*contents)->getBuffer().str();
}

std::string read_text(const std::string& path) {
  const std::string text = read_file(path);
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

void write_file(const std::string& path, std::string_view text) {
  const bool is_special = path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
                          (fs::exists(path) && !fs::is_regular_file(path));
  if (const std::error_code error = is_special ? write_through(path, text) : replace(path, text))
    throw ir::InputError(fmt::format("cannot write to {}: {}", path, error.message()));
}

TemporaryFile::TemporaryFile(std::string_view text) {
  path = temporary_path(".tmp");
  int descriptor = -1;
  std::error_code error =
      fs::openFileForWrite(path, descriptor, fs::CD_CreateNew, fs::OF_None, fs::owner_read | fs::owner_write);
  if (!error) {
    std::ignore = fs::closeFile(descriptor);
    error = write_through(path, text);
    if (!error) return;
    std::ignore = fs::remove(path);
  }
  throw std::runtime_error("cannot write a temporary file: " + error.message());
}

TemporaryFile::~TemporaryFile() { std::ignore = fs::remove(path); }

TemporaryFolder::TemporaryFolder() {
  path = temporary_path("");
  if (const std::error_code error =
          fs::create_directory(path.string(), /*IgnoreExisting=*/false, fs::owner_all))
    throw ir::InputError("cannot make a temporary folder: " + error.message());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace cldrift::support
