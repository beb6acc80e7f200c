#include "devices/seen_sharing.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "checker/prove/one_finding.h"
#include "devices/seen_facts.h"
#include "devices/seen_ranges.h"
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

// Tells whether a launch left nothing of earlier ones in what a later one reads.
class Covers {
 public:
  Covers(const Records& records, const LaunchedKernels& kernels) : records_(records), kernels_(kernels) {}

  // The writer's argument has to span the reader's.
  bool operator()(const ArgumentKey& writer, const ArgumentKey& reader) {
    const auto [found, is_new] = answers_.try_emplace({writer, reader});
    if (is_new) found->second = find(writer, reader);
    return found->second;
  }

 private:
  bool find(const ArgumentKey& writer, const ArgumentKey& reader) {
    const ir::Object* output = object_of(kernels_, writer);
    if (output == nullptr || output->role != ir::Role::buffer || !records_.arguments.contains(writer))
      return false;
    const std::vector<bool>* written = bytes_of(writer, true);
    const std::set<std::string>& sizes = records_.arguments.at(writer).sizes;
    if (written == nullptr || sizes.empty()) return false;
    const auto filled = static_cast<std::uint64_t>(std::ranges::find(*written, false) - written->begin());
    if (std::ranges::all_of(sizes, [&](const std::string& size) {
          const std::vector<std::uint64_t> numbers = numbers_in(size);
          return numbers.size() == 1 && numbers[0] <= filled;
        }))
      return true;
    // Only arguments of one size are known to begin at the same byte.
    if (sizes.size() != 1 || sizes != records_.arguments.at(reader).sizes) return false;
    const std::vector<bool>* read = bytes_of(reader, false);
    if (read == nullptr || read->size() > written->size()) return false;
    return std::equal(read->begin(), read->end(), written->begin(), std::less_equal<bool>());
  }

  // Those that it surely overwrites, or those that it may read. Null if they are not known.
  const std::vector<bool>* bytes_of(const ArgumentKey& key, bool are_written) {
    const Launched& own = kernels_.at(key.kernel);
    const std::vector<Records::Call>* calls = all_calls(records_, key.kernel);
    const auto [all, is_new] = bytes_.try_emplace({key.kernel, are_written});
    if (is_new && !own.others && calls != nullptr)
      all->second = are_written ? bytes_overwritten(own.kernel, own.flow, *calls)
                                : bytes_read(records_, key.kernel, own.kernel, own.flow);
    const auto found = all->second.find(ir::ObjectId{key.index});
    return found != all->second.end() ? &found->second : nullptr;
  }

  const Records& records_;
  const LaunchedKernels& kernels_;
  std::map<std::pair<ArgumentKey, ArgumentKey>, bool> answers_;
  std::map<std::pair<Records::KernelKey, bool>, BytesRead> bytes_;
};

// At each launch, the last that surely overwrote all that is read, and those after that one. A kernel that
// cldrift cannot compile may write to anything.
std::vector<ArgumentKey> writers_of(const ArgumentKey& reader, const Records::Argument& argument,
                                    const LaunchedKernels& kernels, Covers& covers) {
  std::vector<ArgumentKey> writers;
  for (const std::vector<Records::User>& history : argument.histories) {
    const Records::User* later = nullptr;
    for (const Records::User& each : history) {
      const ArgumentKey& user = each.argument;
      if (object_of(kernels, user) != nullptr && !is_opaque(kernels.at(user.kernel).kernel) &&
          !kernels.at(user.kernel).writes(user.index))
        continue;
      if (later != nullptr && later->is_whole && covers(later->argument, reader)) break;
      if (std::ranges::count(writers, user) == 0) writers.push_back(user);
      later = &each;
    }
  }
  return writers;
}

// Whether its launches gave what they would give on any platform, from the same inputs.
bool is_exact(const Records& records, const Records::KernelKey& key, const Launched& launched) {
  const fp_models::Model model = fp_models::mark(launched.kernel, {});
  if (!std::ranges::all_of(model.choices, &fp_models::Choice::dormant) || is_opaque(model.kernel) ||
      launched.others || !overlapping(records, key, launched).empty())
    return false;
  const std::optional<checker::Disorder> disorder =
      checker::disorder_of(model, {model.kernel, {}}, checker::Effort::quick);
  return disorder && disorder->racing.empty() && disorder->divergences == 0 &&
         std::ranges::all_of(disorder->conditions, [&](const std::string& condition) {
           return always_held(records, key, launched.kernel, condition);
         });
}

// The kernels that are exact, and read nothing that came of another kind.
std::set<Records::KernelKey> exact_kernels(const Records& records, const LaunchedKernels& kernels,
                                           const std::map<ArgumentKey, std::vector<ArgumentKey>>& writers) {
  std::set<Records::KernelKey> exact;
  for (const auto& [key, launched] : kernels)
    if (is_exact(records, key, launched)) exact.insert(key);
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
  const auto& [file, kernel, others, flow] = launched;
  const std::vector<Records::Call>* calls = others ? nullptr : all_calls(records, key);
  const auto shows = [&](unsigned written, unsigned other) {
    return launched.writes(written) && (launched.writes(other) || launched.reads(other));
  };
  for (const Records::Alias& alias : records.aliases.at(key)) {
    const ir::ObjectId first{alias.first};
    const ir::ObjectId second{alias.second};
    if (std::max(alias.first, alias.second) >= kernel.objects.size() ||
        (!shows(alias.first, alias.second) && !shows(alias.second, alias.first)))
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
  Covers covers(records, kernels);
  for (const auto& [key, argument] : records.arguments)
    if (object_of(kernels, key) != nullptr && kernels.at(key.kernel).reads(key.index))
      writers[key] = writers_of(key, argument, kernels, covers);
  const std::set<Records::KernelKey> exact = exact_kernels(records, kernels, writers);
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
    }
  }
  // A feeder that reads the buffer hands on what its own writers left there, or else their `also-fed`.
  for (auto& [key, feed] : feeds) {
    std::set<ArgumentKey> followed;
    std::set<ArgumentKey> handed_on;
    for (std::optional<ArgumentKey> at = feed.feeder; at && *at != key && followed.insert(*at).second;) {
      if (!writers.contains(*at)) break;
      handed_on.insert(writers.at(*at).begin(), writers.at(*at).end());
      at = feeds.at(*at).feeder;
      // In a loop, each could leave a writer to the other.
      if (at == key) handed_on.clear();
    }
    feed.has_others = std::ranges::any_of(writers.at(key), [&](const ArgumentKey& writer) {
      return writer != feed.feeder && !exact.contains(writer.kernel) && !followed.contains(writer) &&
             !handed_on.contains(writer);
    });
  }
  return feeds;
}

}  // namespace cldrift::devices
