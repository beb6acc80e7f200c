#include "driver/exec/cache_relocation.h"

#include <set>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "report/json.h"

namespace cldrift::driver {

std::optional<report::Report> relocate(std::string_view json, const std::vector<frontend::Region>& from,
                                       const std::vector<frontend::Region>& to) {
  bool is_sure = true;
  const auto moved = [&](const std::string* file, unsigned line) {
    std::set<unsigned> candidates;
    for (std::size_t i = 0; i < from.size(); ++i)
      if (from[i].contains(file != nullptr ? *file : from[i].file, line))
        candidates.insert(line - from[i].first_line + to.at(i).first_line);
    is_sure &= candidates.size() == 1;
    return is_sure ? *candidates.begin() : line;
  };
  // A message gives a line as "line 7", and a choice starts with "7:25:". Neither names the file.
  const llvm::Regex mention("(^|[^[:alnum:]_])line ([0-9]{1,9})|^([0-9]{1,9}):[0-9]+:");
  const auto reworded = [&](const std::string& text) {
    if (text.find("line ") == std::string::npos && text.find(':') == std::string::npos) return text;
    std::string result;
    llvm::StringRef rest = text;
    for (llvm::SmallVector<llvm::StringRef, 4> groups; mention.match(rest, &groups);) {
      const llvm::StringRef digits = groups[groups[2].empty() ? 3 : 2];
      result.append(rest.begin(), digits.begin())
          .append(std::to_string(moved(nullptr, std::stoul(digits.str()))));
      rest = rest.drop_front(digits.end() - rest.begin());
    }
    return result + rest.str();
  };
  report::Report report = report::from_json(
      json, {[&](const std::string& file, unsigned line) { return moved(&file, line); }, reworded});
  return is_sure ? std::optional(std::move(report)) : std::nullopt;
}

}  // namespace cldrift::driver
