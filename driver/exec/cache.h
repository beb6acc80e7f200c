// Keeps outlines and kernels' reports between runs. An entry is written whole and has a checksum, so runs may
// share a folder.
#pragma once

#include <optional>

#include "driver/job.h"
#include "support/digest.h"

namespace cldrift::driver {

// $CLDRIFT_CACHE_DIR, or cldrift in the user's cache folder.
std::string default_cache_folder();

class Cache {
 public:
  explicit Cache(const Job& job);

  // The start of every key: this program, its libraries and the solvers.
  support::Digest new_key() const { return support::Digest().add(tools_); }
  std::optional<std::string> get(const std::string& key);
  void put(const std::string& key, const std::string& value);
  // Drops old entries, and warns of damaged ones.
  void finish() const;

 private:
  const Job& job_;
  std::string tools_;
  std::size_t damaged_ = 0;
  bool has_written_ = false;
  bool is_writable_ = true;
};

}  // namespace cldrift::driver
