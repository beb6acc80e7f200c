// The folders may use each other only as the tables of ARCHITECTURE.md say.
#include <map>
#include <regex>
#include <set>

#include <catch2/catch.hpp>

#include "tests/support/support.h"

namespace cldrift::tests {
namespace {

namespace fs = std::filesystem;
using Parts = std::map<std::string, Words>;  // each with what it may use

Words matches(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

// The rows that start with a folder, or with the start of some files' paths.
Parts parts_in_the_docs() {
  const std::string text = read_file(CLDRIFT_SOURCE_DIR "/ARCHITECTURE.md");
  const std::regex row(R"(\n\| (`[a-z_]+/[^|]*)\|[^|]*\|([^|\n]*)\|)");
  const std::regex quoted("`([^`]+)`");
  Parts parts;
  for (auto match = std::sregex_iterator(text.begin(), text.end(), row); match != std::sregex_iterator();
       ++match) {
    Words allowed = matches(match->str(1) + match->str(2), quoted);
    for (const std::string& part : matches(match->str(1), quoted)) parts[part] = allowed;
  }
  return parts;
}

bool is_within(const std::string& path, const std::string& part) {
  return path.starts_with(part.ends_with('/') ? part : part + ".");
}

// A part of a folder may also use what the parts do that it names.
bool may_use(const Parts& parts, const std::string& part, const std::string& path,
             std::set<std::string>& seen) {
  const bool is_inner = part.find('/') + 1 < part.size();
  return seen.insert(part).second && std::ranges::any_of(parts.at(part), [&](const std::string& used) {
           return is_within(path, used) ||
                  (is_inner && parts.contains(used) && used.find('/') + 1 < used.size() &&
                   may_use(parts, used, path, seen));
         });
}

}  // namespace

TEST_CASE("each folder, and each part of checker/ and driver/, includes only what is below it") {
  const Parts parts = parts_in_the_docs();
  REQUIRE(parts.size() > 25);
  const std::regex include(R"(\n#include (?:"|<(?=clang/|llvm/))([^">]+))");
  for (const auto& row : parts) {
    const std::string& folder = row.first;
    if (folder.find('/') + 1 != folder.size()) continue;
    const bool has_parts = folder == "checker/" || folder == "driver/";
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(CLDRIFT_SOURCE_DIR) / folder)) {
      if (!entry.is_regular_file() || entry.path().extension() == ".md") continue;
      const std::string file = entry.path().lexically_relative(CLDRIFT_SOURCE_DIR);
      const auto own = std::ranges::find_if(
          parts, [&](const auto& part) { return part.first != folder && is_within(file, part.first); });
      INFO(file);
      REQUIRE((own != parts.end()) == has_parts);
      for (const std::string& used : matches("\n" + read_file(entry.path()), include)) {
        INFO("includes " << used);
        std::set<std::string> seen;
        CHECK((used.ends_with(".inc") ||
               may_use(parts, has_parts && is_within(used, folder) ? own->first : folder, used, seen)));
      }
    }
  }
}

TEST_CASE("no prover sees the executor, the search or the report") {
  const std::regex include(R"(#include "([^"]+))");
  Words work;
  for (const auto& entry : fs::directory_iterator(CLDRIFT_SOURCE_DIR "/checker/prove"))
    work.push_back(entry.path().lexically_relative(CLDRIFT_SOURCE_DIR));
  for (std::set<std::string> seen; !work.empty();) {
    const std::string file = work.back();
    work.pop_back();
    CHECK_FALSE(
        (file.starts_with("executor/") || file.starts_with("checker/search/") || file == "report/report.h"));
    if (seen.insert(file).second)
      std::ranges::copy(matches(read_file(fs::path(CLDRIFT_SOURCE_DIR) / file), include),
                        std::back_inserter(work));
  }
}

}  // namespace cldrift::tests
