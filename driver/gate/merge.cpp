#include "driver/gate/merge.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "report/json.h"
#include "support/files.h"

namespace cldrift::driver {
namespace {

using Parts = std::map<unsigned, report::Report>;

Parts read_parts(const Words& paths) {
  Parts parts;
  for (const std::string& path : paths) {
    report::Report part = read_report(path);
    if (!part.shard && paths.size() > 1)
      throw ir::InputError(fmt::format("{} was not made with --shard", path));
    const report::Shard shard = part.shard ? *part.shard : part.shard.emplace();
    if (!parts.empty() &&
        (shard.run != parts.begin()->second.shard->run || shard.count != parts.begin()->second.shard->count))
      throw ir::InputError(
          fmt::format("{} and {} are of different runs: their files, options or numbers of shards differ",
                      paths[0], path));
    if (shard.index < 1 || shard.index > shard.count || !parts.emplace(shard.index, std::move(part)).second)
      throw ir::InputError(fmt::format("{} is one shard {}/{} too many", path, shard.index, shard.count));
  }
  const unsigned count = parts.begin()->second.shard->count;
  for (unsigned index = 1; index <= count; ++index)
    if (!parts.contains(index)) throw ir::InputError(fmt::format("shard {}/{} is missing", index, count));
  return parts;
}

}  // namespace

report::Report read_report(const std::string& path) {
  const std::string text = support::read_file(path);
  try {
    return report::from_json(text);
  } catch (const ir::InputError& error) {
    throw ir::InputError(fmt::format("cannot read {} as a JSON report: {}", path, error.what()));
  }
}

report::Report merge(const Words& paths) {
  Parts parts = read_parts(paths);
  report::Report whole{
      .build_options = parts[1].build_options, .notices = parts[1].notices, .skipped = parts[1].skipped};
  Words unmatched = parts[1].shard->unmatched;
  std::size_t longest = 0;
  for (const auto& entry : parts) {
    const report::Report& part = entry.second;
    longest = std::max(longest, part.files.size());
    std::erase_if(unmatched, [&](const std::string& message) {
      return std::ranges::count(part.shard->unmatched, message) == 0;
    });
    std::erase_if(whole.notices, [&](const report::Note& notice) {
      return std::ranges::none_of(part.notices, [&](const report::Note& other) {
        return other.message == notice.message && other.place.file == notice.place.file &&
               other.place.line == notice.place.line;
      });
    });
  }
  if (!unmatched.empty()) throw ir::InputError(unmatched[0]);
  for (std::size_t i = 0; i < longest; ++i)
    for (auto& [index, part] : parts)
      if (i < part.files.size()) whole.files.push_back(std::move(part.files[i]));
  return whole;
}

}  // namespace cldrift::driver
