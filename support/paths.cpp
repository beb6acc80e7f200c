#include "support/paths.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace cldrift::support {

Path full_path(const Path& path) {
  const Path full = std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
  return full.has_filename() ? full : full.parent_path();
}

Path real_path(const Path& path) {
  std::error_code error;
  const Path real = weakly_canonical(std::filesystem::absolute(path.empty() ? "." : path), error);
  return full_path(error ? path : real);
}

Path spelled_like(const Path& path, const Path& example) {
  return example.is_absolute() ? full_path(path)
                               : full_path(path).lexically_relative(std::filesystem::current_path());
}

std::vector<std::string> map_paths(std::vector<std::string> options,
                                   const std::function<std::string(const std::string&)>& mapped) {
  for (auto at = options.begin(); at != options.end(); ++at) {
    if ((*at == "-I" || *at == "-include") && at + 1 != options.end()) {
      ++at;
      *at = mapped(*at);
    } else if (at->starts_with("-I") && at->size() > 2) {
      *at = "-I" + mapped(at->substr(2));
    }
  }
  return options;
}

std::vector<std::string> rebase_options(std::vector<std::string> options, const Path& folder) {
  return map_paths(std::move(options),
                   [&](const std::string& path) { return (folder / path).lexically_normal().string(); });
}

std::vector<std::string> split_words(const std::string& text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

}  // namespace cldrift::support
