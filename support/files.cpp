#include "support/files.h"

#include <fmt/core.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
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

std::error_code replace(const std::string& path, std::string_view text) {
  llvm::SmallString<128> target;
  if (fs::real_path(path, target)) target = path;
  llvm::Expected<fs::TempFile> file = fs::TempFile::create(target + ".%%%%%%%%.part");
  if (!file) return llvm::errorToErrorCode(file.takeError());
  if (fs::file_status old; !fs::status(target, old)) {
    std::ignore = fs::changeFileOwnership(file->FD, old.getUser(), old.getGroup());
    std::ignore = fs::setPermissions(file->FD, old.permissions());
  }
  llvm::raw_fd_ostream stream(file->FD, /*shouldClose=*/false);
  const std::error_code error = put(stream, text);
  const std::error_code closing = llvm::errorToErrorCode(error ? file->discard() : file->keep(target));
  return error ? error : closing;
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
  llvm::SmallString<128> made;
  std::error_code error = fs::createTemporaryFile("cldrift", "tmp", made);
  path = made.str();
  if (!error) error = write_through(path, text);
  if (!error) return;
  std::ignore = fs::remove(path);
  throw std::runtime_error("cannot write a temporary file: " + error.message());
}

TemporaryFile::~TemporaryFile() { std::ignore = fs::remove(path); }

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> made;
  if (const std::error_code error = fs::createUniqueDirectory("cldrift", made))
    throw ir::InputError("cannot make a temporary folder: " + error.message());
  path = made.str().str();
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace cldrift::support
