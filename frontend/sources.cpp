#include "frontend/sources.h"

#include <llvm/Support/VirtualFileSystem.h>

#include "frontend/raw_tokens.h"
#include "ir/request.h"
#include "support/digest.h"

namespace cldrift::frontend {
namespace {

namespace vfs = llvm::vfs;

struct Loaded {
  vfs::Status status;
  std::string text;

  std::string summary() const { return status.isDirectory() ? "folder" : support::digest_of(text); }
};

llvm::ErrorOr<Loaded> load(const std::string& path) {
  const llvm::ErrorOr<vfs::Status> status = vfs::getRealFileSystem()->status(path);
  if (!status) return status.getError();
  if (status->isDirectory()) return Loaded{*status};
  if (!status->isRegularFile()) return std::make_error_code(std::errc::not_supported);
  if (status->getSize() > max_file_size) return std::make_error_code(std::errc::file_too_large);
  const auto contents = llvm::MemoryBuffer::getFile(path, false, true, /*IsVolatile=*/true);
  if (!contents) return contents.getError();
  std::string text = as_compiled((*contents)->getBuffer());
  return Loaded{vfs::Status::copyWithNewSize(*status, text.size()), std::move(text)};
}

class LoadedFile : public vfs::File {
 public:
  explicit LoadedFile(const Loaded& loaded) : loaded_(loaded) {}

  llvm::ErrorOr<vfs::Status> status() override { return loaded_.status; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t, bool,
                                                               bool) override {
    return llvm::MemoryBuffer::getMemBufferCopy(loaded_.text, name);
  }
  std::error_code close() override { return {}; }

 private:
  const Loaded& loaded_;
};

// It reads each path once, so the record is of the very text that was compiled.
class RecordingFileSystem : public vfs::ProxyFileSystem {
 public:
  explicit RecordingFileSystem(Lookups& record)
      : ProxyFileSystem(vfs::getRealFileSystem()), record_(record) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    const llvm::ErrorOr<Loaded>& loaded = at(path.str());
    if (!loaded) return loaded.getError();
    return loaded->status;
  }
  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const llvm::ErrorOr<Loaded>& loaded = at(path.str());
    if (!loaded) return loaded.getError();
    return std::make_unique<LoadedFile>(*loaded);
  }

 private:
  const llvm::ErrorOr<Loaded>& at(const std::string& path) {
    if (const auto known = files_.find(path); known != files_.end()) return known->second;
    const llvm::ErrorOr<Loaded>& loaded = files_.emplace(path, load(path)).first->second;
    record_[path] = loaded ? loaded->summary() : "";
    return loaded;
  }

  Lookups& record_;
  std::map<std::string, llvm::ErrorOr<Loaded>> files_;
};

}  // namespace

std::string as_compiled(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);  // Clang would count it as three columns
  std::string source(text);
  if (source.find("R\"") == std::string::npos) return source;
  std::string unwrapped = source;
  std::ranges::replace_if(unwrapped, [](char byte) { return byte != '\n' && byte != '\r'; }, ' ');
  bool is_wrapped = false;
  for (const RawToken& token : raw_tokens(source)) {
    const llvm::StringRef spelling = token.text;
    if (!spelling.starts_with("R\"") || !spelling.ends_with("\"") || !spelling.contains(')')) continue;
    const std::size_t begin = spelling.find('(') + 1;
    const llvm::StringRef contents = spelling.slice(begin, spelling.rfind(')'));
    unwrapped.replace(token.offset + begin, contents.size(), contents);
    is_wrapped = true;
  }
  return is_wrapped ? unwrapped : source;
}

std::string read_saved(const std::string& path) {
  const auto refuse_if_large = [](std::uint64_t size) {
    if (size > max_file_size)
      throw ir::InputError(fmt::format("this file is larger than the limit of {} MiB", max_file_size >> 20));
  };
  if (std::uint64_t size = 0; !llvm::sys::fs::file_size(path, size)) refuse_if_large(size);
  const auto contents = path == "-" ? llvm::MemoryBuffer::getSTDIN() : llvm::MemoryBuffer::getFile(path);
  if (!contents) throw ir::InputError("cannot read this file: " + contents.getError().message());
  refuse_if_large((*contents)->getBufferSize());
  llvm::StringRef text = (*contents)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  return text.str();
}

std::string read_source(const std::string& path) { return as_compiled(read_saved(path)); }

std::string look_up(const std::string& path) {
  const llvm::ErrorOr<Loaded> loaded = load(path);
  return loaded ? loaded->summary() : "";
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem> recording_file_system(Lookups& record) {
  return llvm::makeIntrusiveRefCnt<RecordingFileSystem>(record);
}

}  // namespace cldrift::frontend
