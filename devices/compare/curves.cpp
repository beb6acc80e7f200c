#include "devices/compare/curves.h"

#include <algorithm>

#include <fmt/core.h>

#include "driver/project/options.h"

namespace cldrift::devices {
namespace {

using Counts = std::map<std::string, std::uint64_t>;

constexpr std::uint64_t max_points = 600;
constexpr std::size_t max_checkpoints = 7;

std::string likeliest_step(const Trace& trace, const Counts& counts) {
  std::map<std::uint64_t, unsigned> kernels;
  for (const auto& [name, count] : counts)
    if (count > 1) ++kernels[count];
  if (kernels.empty()) return "";
  const std::uint64_t steps = std::ranges::max_element(kernels, {}, [](const auto& each) {
                                return std::pair(each.second, each.first);
                              })->first;
  Trace::Cursor cursor(trace);
  while (cursor.advance() && counts.at(cursor.launch.kernel->key.name) != steps) {
  }
  return cursor.launch.kernel->key.name;
}

// 1, 3, 10, 30 and so on, and the last. Where those are too many, the threes go, and then the first.
std::vector<std::uint64_t> checkpoints_up_to(std::uint64_t last) {
  std::vector<std::uint64_t> all;
  for (std::uint64_t power = 1; power < last; power *= 10) all.insert(all.end(), {power, 3 * power});
  std::erase_if(all, [&](std::uint64_t each) { return each >= last; });
  if (all.size() >= max_checkpoints) std::erase_if(all, [](std::uint64_t each) { return each % 3 == 0; });
  all.push_back(last);
  all.erase(all.begin(), all.end() - std::min(all.size(), max_checkpoints));
  return all;
}

}  // namespace

Curves::Curves(const Trace& trace, std::string step_kernel)
    : step_kernel_(std::move(step_kernel)), stretch_(trace.launches / max_points + 1) {
  Counts counts;
  driver::Words names;
  for (const auto& [key, kernel] : trace.kernels) {
    counts[key.name] += kernel.launches;
    names.push_back(key.name);
  }
  if (step_kernel_.empty()) step_kernel_ = likeliest_step(trace, counts);
  if (!step_kernel_.empty() && !counts.contains(step_kernel_))
    throw ir::InputError(fmt::format("the program launched no kernel '{}'; {}", step_kernel_,
                                     driver::suggest(step_kernel_, names)));
  checkpoints_ = checkpoints_up_to(step_kernel_.empty() ? trace.launches - 1 : counts[step_kernel_]);
}

void Curves::add(const report::LaunchGaps& launch) {
  reached_ = *std::ranges::lower_bound(checkpoints_, step_kernel_.empty() ? launch.index : launch.step);
  const std::uint64_t point = launch.index - launch.index % stretch_;
  for (const auto& [name, gap, noise] : launch.buffers) {
    report::Curve& curve = curves_[name];
    if ((gap.differs || noise.differs) && std::exchange(curve.buffer, name).empty())
      differing_.push_back(name);
    curve.points[point].include(gap);
    curve.noise[point].include(noise);
    curve.by_step[reached_].include(gap);
    curve.widest.include(gap);
  }
}

void Curves::fill_in(report::Drift& drift) const {
  drift.step_kernel = step_kernel_;
  drift.checkpoints = {checkpoints_.begin(), std::ranges::upper_bound(checkpoints_, reached_)};
  for (const std::string& name : differing_) drift.curves.push_back(curves_.at(name));
}

}  // namespace cldrift::devices
