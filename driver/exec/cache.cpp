#include "driver/exec/cache.h"

#include <link.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "support/files.h"
#include "support/installation.h"

namespace cldrift::driver {
namespace {

constexpr std::uint64_t max_bytes = std::uint64_t{1} << 30;
constexpr std::chrono::hours max_age(30 * 24);

// LLVM prunes only files with this prefix.
std::string entry_path(const Job& job, const std::string& key) {
  return job.cache_folder + "/llvmcache-" + key;
}

void add_stamp(support::Digest& digest, const std::string& path) {
  llvm::sys::fs::file_status status;
  if (!llvm::sys::fs::status(path, status))
    digest.add(path).add(status.getSize()).add(status.getLastModificationTime().time_since_epoch().count());
}

std::string digest_of_tools() {
  support::Digest digest;
  add_stamp(digest, support::own_program().string());  // to hash it takes as long as a small check
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* target) {
        add_stamp(*static_cast<support::Digest*>(target), library->dlpi_name);
        return 0;
      },
      &digest);
  for (const char* solver : {"z3", "cvc5"})
    if (const auto path = support::find_program(solver)) add_stamp(digest, *path);
  return digest.hex();
}

}  // namespace

std::string default_cache_folder() {
  if (const char* chosen = std::getenv("CLDRIFT_CACHE_DIR")) return chosen;
  llvm::SmallString<128> folder;
  return llvm::sys::path::cache_directory(folder) ? (folder + "/cldrift").str() : "";
}

Cache::Cache(const Job& job) : job_(job), tools_(job.cache_folder.empty() ? "" : digest_of_tools()) {}

std::optional<std::string> Cache::get(const std::string& key) {
  if (tools_.empty()) return std::nullopt;
  const auto entry = llvm::MemoryBuffer::getFile(entry_path(job_, key), false, false, /*IsVolatile=*/true);
  if (!entry) return std::nullopt;
  const auto [checksum, value] = (*entry)->getBuffer().split('\n');
  if (checksum == support::Digest().add(key).add(value).hex()) return value.str();
  ++damaged_;
  return std::nullopt;
}

void Cache::put(const std::string& key, const std::string& value) {
  if (tools_.empty() || !is_writable_) return;
  try {
    if (!std::exchange(has_written_, true))
      std::ignore = llvm::sys::fs::create_directories(job_.cache_folder);
    support::write_file(entry_path(job_, key), support::Digest().add(key).add(value).hex() + "\n" + value);
  } catch (const ir::InputError& error) {
    is_writable_ = false;
    job_.warn(fmt::format("nothing more is cached: {}", error.what()));
  }
}

void Cache::finish() const {
  if (damaged_ > 0)
    job_.warn(
        fmt::format("damaged entries of the cache in {} were ignored: {}", job_.cache_folder, damaged_));
  if (!has_written_ || !is_writable_) return;
  llvm::CachePruningPolicy policy;
  policy.Expiration = max_age;
  policy.MaxSizeBytes = max_bytes;
  policy.MaxSizePercentageOfAvailableSpace = 100;
  llvm::pruneCache(job_.cache_folder, policy);
}

}  // namespace cldrift::driver
