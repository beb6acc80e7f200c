// The folders may use each other only as docs/architecture.md says.
#include <map>
#include <regex>
#include <set>

#include <catch2/catch.hpp>

#include "tests/support/support.h"

namespace cldrift::tests {

TEST_CASE("each folder includes only the layers below it") {
  const std::map<std::string, std::set<std::string>> may_use{
      {"ir", {}},
      {"support", {"ir", "llvm"}},
      {"frontend", {"ir", "support", "clang", "llvm"}},
      {"fp_models", {"ir"}},
      {"executor", {"ir", "fp_models"}},
      {"encoder", {"ir", "support", "fp_models", "llvm"}},
      {"bounds", {"ir", "fp_models"}},
      {"report", {"ir"}},
      {"symmetry", {"ir", "fp_models", "executor", "bounds", "encoder"}},
      {"checker", {"ir", "support", "fp_models", "executor", "bounds", "encoder", "symmetry", "report"}},
      {"repair", {"ir", "frontend", "fp_models", "report", "llvm"}},
      {"devices", {"ir", "support", "frontend", "fp_models", "report", "checker", "driver", "llvm"}},
      {"driver",
       {"ir", "support", "frontend", "fp_models", "executor", "bounds", "encoder", "symmetry", "report",
        "checker", "repair", "llvm"}}};
  const std::regex include(R"(#include (?:"(\w+)/|<(clang|llvm)/))");
  for (const auto& [folder, allowed] : may_use) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(std::filesystem::path(CLDRIFT_SOURCE_DIR) / folder)) {
      const std::string text = read_file(entry.path());
      for (auto match = std::sregex_iterator(text.begin(), text.end(), include);
           match != std::sregex_iterator(); ++match) {
        const std::string used = match->str(1) + match->str(2);
        INFO(entry.path() << " includes " << used);
        CHECK((used == folder || allowed.contains(used)));
      }
    }
  }
}

}  // namespace cldrift::tests
