#include "devices/compare/blame.h"

#include <algorithm>

#include <fmt/format.h>

namespace cldrift::devices {
namespace {

using Keys = std::vector<Records::KernelKey>;
using Standing = Blame::Standing;

KernelKeys with(KernelKeys keys, std::span<const Records::KernelKey> more) {
  keys.insert(more.begin(), more.end());
  return keys;
}

// Junker's QuickXplain: with k culprits among n, it takes about 2 k log(n / k) trials.
struct Narrowing {
  const Trial& trial;
  bool is_cut_short = false;

  bool is_enough(const KernelKeys& pinned) {
    const std::optional<Measured> measured = trial(pinned);
    is_cut_short |= !measured;
    return measured && !measured->fails();
  }

  // Pinning all of both is enough, and pinning only the first is not.
  Keys needed(const KernelKeys& pinned, std::span<const Records::KernelKey> open) {
    if (open.size() <= 1) return {open.begin(), open.end()};
    const std::span first = open.first(open.size() / 2);
    const std::span second = open.subspan(open.size() / 2);
    const Keys late = is_enough(with(pinned, first)) ? Keys() : needed(with(pinned, first), second);
    Keys early = !late.empty() && is_enough(with(pinned, late)) ? Keys() : needed(with(pinned, late), first);
    early.insert(early.end(), late.begin(), late.end());
    return early;
  }
};

}  // namespace

Blame blame_for_any_gap(const Keys& starters, const Trial& trial) {
  Blame blame{starters};
  while (const std::optional<Measured> latest = trial(with({}, blame.kernels))) {
    const std::size_t before = blame.kernels.size();
    for (const Start& start : latest->starts)
      if (std::ranges::count(blame.kernels, start.kernel) == 0) blame.kernels.push_back(start.kernel);
    if (blame.kernels.size() == before)
      return {blame.kernels, latest->fails() ? Standing::beyond_pinning : Standing::exact};
  }
  return blame;
}

Blame blame_for_wide_gap(const Keys& suspects, const Trial& trial) {
  const std::optional<Measured> all_pinned = trial(with({}, suspects));
  if (!all_pinned) return {};
  if (all_pinned->fails()) {
    Blame blame{.standing = Standing::beyond_pinning};
    for (const Start& start : all_pinned->starts) blame.kernels.push_back(start.kernel);
    return blame;
  }
  Narrowing narrowing{trial};
  const Keys kernels = narrowing.needed({}, suspects);
  return {kernels, narrowing.is_cut_short ? Standing::enough : Standing::exact};
}

std::string meaning_of(const Blame& blame, bool has_tolerance) {
  if (blame.kernels.empty())
    return "no kernel was seen to start a difference from the same inputs, so the host may pass other data";
  Words names;
  for (const Records::KernelKey& key : blame.kernels) names.push_back("'" + key.name + "'");
  const std::string list = fmt::format("{}", fmt::join(names, ", "));
  const bool is_one = names.size() == 1;
  const std::string_view effect = has_tolerance ? "the runs stay within the tolerance" : "the gap goes";
  switch (blame.standing) {
    case Standing::exact:
      return fmt::format("{}; with {} pinned, {}", list, is_one ? "it" : "these, and no fewer of them,",
                         effect);
    case Standing::enough:
      return fmt::format("{}; with these pinned, {}, but --max-runs ended the search for fewer", list,
                         effect);
    case Standing::at_least:
      return fmt::format("{}; {} differs on the same inputs, and other kernels may too", list,
                         is_one ? "it" : "each");
    case Standing::beyond_pinning: break;
  }
  return fmt::format("{}; {} differs on the same inputs, but pinning does not close the gap", list,
                     is_one ? "it" : "each");
}

}  // namespace cldrift::devices
