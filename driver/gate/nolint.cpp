#include "driver/gate/nolint.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include "driver/project/options.h"

namespace cldrift::driver {

bool Nolint::covers(report::Check check) const {
  const std::optional<llvm::GlobPattern> pattern =
      llvm::expectedToStdOptional(llvm::GlobPattern::create(glob));
  return pattern && pattern->match(name_of(check));
}

bool Nolint::is_for_cldrift() const {
  const report::Names names = names_of(report::Check{});
  return nearest(glob, {names.begin(), names.end()}).has_value();
}

std::vector<Nolint> find_nolints(const std::string& path, const std::vector<std::string_view>& lines) {
  constexpr llvm::StringRef word = "NOLINT";
  std::vector<Nolint> found;
  for (unsigned number = 1; number <= lines.size(); ++number) {
    const llvm::StringRef line = lines[number - 1];
    for (std::size_t at = line.find(word); at != llvm::StringRef::npos; at = line.find(word, at + 1)) {
      const llvm::StringRef before = line.take_front(at);
      llvm::StringRef rest = line.drop_front(at + word.size());
      const unsigned target = number + (rest.consume_front("NEXTLINE") ? 1 : 0);
      if (!(before.contains("//") || before.contains("/*")) || (!rest.empty() && llvm::isAlnum(rest[0])))
        continue;
      const llvm::StringRef globs = rest.consume_front("(") ? rest.split(')').first : "*";
      for (const llvm::StringRef glob : llvm::split(globs, ','))
        found.push_back({{path, number, static_cast<unsigned>(at + 1)}, target, glob.trim().str()});
    }
  }
  return found;
}

}  // namespace cldrift::driver
