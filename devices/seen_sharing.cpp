#include "devices/seen_sharing.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "devices/recorded_sources.h"
#include "devices/seen_facts.h"
#include "driver/inputs/pipelines.h"

namespace cldrift::devices {
namespace {

using ArgumentKey = Records::ArgumentKey;

// Follows the accesses through two arguments, in units that none of them splits.
class Meeting {
 public:
  Meeting(const Records::Alias& alias, const ir::Flow& flow)
      : alias_(alias),
        unit_(std::gcd(
            std::gcd(flow.granule[ir::ObjectId{alias.first}], flow.granule[ir::ObjectId{alias.second}]),
            alias.distance)) {}

  bool is_harmless = true;

  void add(const Touch& touch) {
    const bool is_second = ir::index_of(touch.object) == alias_.second;
    if (!is_second && ir::index_of(touch.object) != alias_.first) return;
    if (std::exchange(launch_, touch.launch) != touch.launch) units_.clear();
    is_harmless &= touch.offset.has_value() && units_.size() < max_units;
    for (unsigned byte = 0; is_harmless && byte < touch.size; byte += unit_) {
      std::array<Use, 2>& uses = units_[*touch.offset + byte + (is_second ? alias_.distance : 0)];
      Use& own = uses[is_second ? 1 : 0];
      const Use& other = uses[is_second ? 0 : 1];
      is_harmless = !other.is_written && (!touch.writes || other.reader == 0 || other.reader == touch.item);
      own.is_written |= touch.writes;
      if (!touch.writes) own.reader = own.reader == 0 || own.reader == touch.item ? touch.item : several;
    }
  }

 private:
  static constexpr std::uint64_t several = ~std::uint64_t{0};
  static constexpr std::size_t max_units = 1 << 22;
  struct Use {
    std::uint64_t reader = 0;
    bool is_written = false;
  };

  Records::Alias alias_;
  std::int64_t unit_;
  std::uint64_t launch_ = 0;
  std::unordered_map<std::int64_t, std::array<Use, 2>> units_;
};

const ir::Object* object_of(const LaunchedKernels& kernels, const ArgumentKey& key) {
  const auto found = kernels.find(key.kernel);
  return found != kernels.end() && key.index < found->second.kernel.objects.size()
             ? &found->second.kernel.objects[ir::ObjectId{key.index}]
             : nullptr;
}

// At each launch, the last that can write to all of it, and those after that one. A kernel that cldrift
// cannot compile may write to anything.
std::vector<ArgumentKey> writers_of(const Records::Argument& argument, const LaunchedKernels& kernels) {
  std::vector<ArgumentKey> writers;
  for (const std::vector<Records::User>& history : argument.histories) {
    for (const auto& [user, is_whole] : history) {
      if (object_of(kernels, user) != nullptr && !is_opaque(kernels.at(user.kernel).kernel) &&
          kernels.at(user.kernel).flow.writers[ir::ObjectId{user.index}].empty())
        continue;
      if (std::ranges::count(writers, user) == 0) writers.push_back(user);
      if (is_whole) break;
    }
  }
  return writers;
}

// The kernels that have no choice, and read nothing that came of one.
std::set<Records::KernelKey> exact_kernels(const LaunchedKernels& kernels,
                                           const std::map<ArgumentKey, std::vector<ArgumentKey>>& writers) {
  std::set<Records::KernelKey> exact;
  for (const auto& [key, launched] : kernels)
    if (const fp_models::Model model = fp_models::mark(launched.kernel, {});
        std::ranges::all_of(model.choices, &fp_models::Choice::dormant) && !is_opaque(model.kernel))
      exact.insert(key);
  for (std::size_t before = 0; before != exact.size();) {
    before = exact.size();
    for (const auto& [reader, all] : writers)
      if (std::ranges::any_of(all, [&](const ArgumentKey& writer) { return !exact.contains(writer.kernel); }))
        exact.erase(reader.kernel);
  }
  return exact;
}

}  // namespace

std::set<std::string> overlapping(const Records& records, const Records::KernelKey& key,
                                  const Launched& launched) {
  std::set<std::string> names;
  if (!records.aliases.contains(key)) return names;
  const auto& [file, kernel, flow] = launched;
  const std::vector<Records::Call>* calls = all_calls(records, key);
  for (const Records::Alias& alias : records.aliases.at(key)) {
    const ir::ObjectId first{alias.first};
    const ir::ObjectId second{alias.second};
    const auto shows = [&, &of = flow](ir::ObjectId written, ir::ObjectId other) {
      return !of.writers[written].empty() && !(of.writers[other].empty() && of.readers[other].empty());
    };
    if (std::max(alias.first, alias.second) >= kernel.objects.size() ||
        (!shows(first, second) && !shows(second, first)))
      continue;
    Meeting meeting(alias, flow);
    if (calls == nullptr ||
        !for_each_touch(kernel, flow, *calls, Order::kept, [&](const Touch& touch) { meeting.add(touch); }) ||
        !meeting.is_harmless)
      names.insert({kernel.objects[first].name, kernel.objects[second].name});
  }
  return names;
}

std::map<ArgumentKey, Feed> feeds_of(const Records& records, const LaunchedKernels& kernels) {
  std::map<ArgumentKey, std::vector<ArgumentKey>> writers;
  for (const auto& [key, argument] : records.arguments)
    if (object_of(kernels, key) != nullptr &&
        !kernels.at(key.kernel).flow.readers[ir::ObjectId{key.index}].empty())
      writers[key] = writers_of(argument, kernels);
  const std::set<Records::KernelKey> exact = exact_kernels(kernels, writers);
  std::map<ArgumentKey, Feed> feeds;
  for (auto& [key, all] : writers) {
    // One that is exact adds nothing to a gap, so another is the better one to name.
    std::ranges::stable_partition(all,
                                  [&](const ArgumentKey& writer) { return !exact.contains(writer.kernel); });
    Feed& feed = feeds[key];
    for (const ArgumentKey& writer : all) {
      const ir::Object* output = object_of(kernels, writer);
      if (!feed.feeder && output != nullptr && driver::can_feed(*output, *object_of(kernels, key)) &&
          !kernels.at(writer.kernel).flow.writers[ir::ObjectId{writer.index}].empty())
        feed.feeder = writer;
      else
        feed.has_others |= !exact.contains(writer.kernel);
    }
  }
  return feeds;
}

}  // namespace cldrift::devices
