// Paths as a user wrote them and as reports show them. Only `real_path` resolves symbolic links.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace cldrift::support {

using Path = std::filesystem::path;

// Absolute, and without "." and "..", or a slash at the end.
Path full_path(const Path& path);
// The same, with the links resolved in as much of it as exists.
Path real_path(const Path& path);
// Relative to the working folder if the example is relative, and otherwise absolute.
Path spelled_like(const Path& path, const Path& example);
// Replaces each path that a build option names.
std::vector<std::string> map_paths(std::vector<std::string> options,
                                   const std::function<std::string(const std::string&)>& mapped);
// The same options, for a compiler that does not run in `folder`.
std::vector<std::string> rebase_options(std::vector<std::string> options, const Path& folder);
// As a shell would split it.
std::vector<std::string> split_words(const std::string& text);

}  // namespace cldrift::support
