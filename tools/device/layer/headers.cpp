#include "headers.h"

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <set>
#include <sstream>
#include <vector>

namespace cldrift::layer {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_header_size = 16 << 20;

class Finder {
 public:
  Finder(const std::string& options, const Headers& given) : found(given), given_(given) {
    std::istringstream words(options);
    for (std::string word; words >> std::quoted(word);) {
      if (!word.starts_with("-I")) continue;
      if (word.erase(0, 2).empty()) words >> std::quoted(word);
      folders_.emplace_back(word);
    }
  }

  Headers found;
  std::set<std::string> ambiguous;

  void scan(const std::string& text, const fs::path& folder) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t sign = line.find_first_not_of(" \t");
      if (sign == std::string::npos || line[sign] != '#') continue;
      const std::size_t open = line.find_first_of("\"<");
      const std::size_t close = line.find_first_of("\">", open + 1);
      if (line.find("include") < open && open < close && close != std::string::npos)
        add(line.substr(open + 1, close - open - 1), line[open] == '"' ? folder : ".");
    }
  }

 private:
  void add(const std::string& name, const fs::path& first) {
    if (given_.contains(name)) return;
    std::vector<fs::path> folders{first, "."};
    folders.insert(folders.end(), folders_.begin(), folders_.end());
    for (const fs::path& folder : folders) {
      std::error_code error;
      const fs::path path = fs::canonical(folder / name, error);
      if (error || fs::file_size(path, error) > max_header_size) continue;
      std::ostringstream text;
      text << std::ifstream(path, std::ios::binary).rdbuf();
      if (found.emplace(name, text.str()).first->second != text.str()) ambiguous.insert(name);
      if (scanned_.insert(path).second) scan(text.str(), path.parent_path());
      return;
    }
  }

  const Headers& given_;
  std::vector<fs::path> folders_;
  std::set<fs::path> scanned_;
};

}  // namespace

Headers headers_of(const std::string& source, const std::string& options, const Headers& given) {
  Finder finder(options, given);
  finder.scan(source, ".");
  for (const auto& [name, text] : given) finder.scan(text, ".");
  // A recorded header has no folder to look in, so then the reader has to follow the files themselves.
  return finder.ambiguous.empty() ? finder.found : given;
}

}  // namespace cldrift::layer
