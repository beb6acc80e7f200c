#include "checker/witness/divergence.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

namespace cldrift::checker {
namespace {

using executor::Ending;
using executor::Event;
using executor::Item;
using executor::Machine;

constexpr std::uint64_t longer_by = 16;

// A store of bits to a float still counts as a float, whose NaNs are all alike.
ir::Scalar scalar_of(const Model& model, const executor::Written& written) {
  // A compare-and-swap loop keeps its float in a buffer of integers.
  if (const ir::Op& op = model.kernel[written.op]; op.code == ir::Opcode::atomic)
    if (const ir::Op& value = model.kernel[op.args[1]];
        value.code == ir::Opcode::bitcast && ir::is_float(model.kernel[value.args[0]].type))
      return {model.kernel[value.args[0]].type, true};
  const ir::Field* field = model.kernel.objects[written.place.object].layout.field_at(written.place.offset);
  const bool fits = field != nullptr && ir::size_of(field->scalar.type) == ir::size_of(written.type);
  return fits && !ir::is_float(written.type) ? field->scalar
                                             : ir::Scalar{written.type, ir::is_float(written.type)};
}

bool agree(ir::Scalar scalar, ir::Bits a, ir::Bits b) {
  return a == b || scalar.value(a) == scalar.value(b) ||
         (std::isnan(scalar.value(a)) && std::isnan(scalar.value(b)));
}

std::vector<Event> by_item(std::vector<Event> events) {
  std::ranges::stable_sort(events, {}, &Event::item);
  return events;
}

// Under another schedule, hundreds of work-items part in the same way. The first that changes a result stays.
void keep_one_for_each_site(std::vector<Divergence>& divergences) {
  const auto key = [](const Divergence& divergence) { return std::pair(divergence.site, divergence.kind); };
  std::ranges::stable_partition(divergences,
                                [](const Divergence& divergence) { return !divergence.gaps.empty(); });
  std::ranges::stable_sort(divergences, {}, key);
  divergences.erase(std::ranges::unique(divergences, {}, key).begin(), divergences.end());
}

class Comparison {
 public:
  Comparison(const Model& model, const ir::Question& question, Machines& machines)
      : model_(model),
        question_(question),
        machines_(machines),
        reordered_(machines[0].schedule() != machines[1].schedule()),
        unit_size_(machines[0].runs_in_groups() && !reordered_
                       ? static_cast<Item>(machines[0].geometry().items_per_group())
                       : 1) {}

  std::map<Gauge, ir::Real> widest;

  std::vector<Divergence> run() {
    const executor::Outcome& first = machines_[0].outcome();
    const executor::Outcome& second = machines_[1].outcome();
    if (reordered_)
      find_flips(by_item(first.events), by_item(second.events));
    else
      find_flips(first.events, second.events);
    if (first.ending == Ending::cleanly && second.ending == Ending::cleanly) return with_gaps();
    const executor::Outcome& failed = first.ending == Ending::cleanly ? second : first;
    const executor::Outcome& other = first.ending == Ending::cleanly ? first : second;
    const auto flip = flips_.find(failed.ended_in / unit_size_);
    // A run that only just fails to end in time shows nothing.
    const bool is_late = failed.ending == Ending::steps_spent && failed.steps < longer_by * other.steps;
    const bool is_doubtful =
        !reordered_ &&
        (failed.idles || (&failed == &second && executor::is_doubtful(failed.ending) && !is_late));
    if (other.ending != Ending::cleanly || !(executor::is_consequence(failed.ending) || is_doubtful))
      return {};
    if (reordered_ && failed.ending != Ending::hang)
      return {{.kind = Divergence::Kind::ending,
               .site = failed.ended_at,
               .item = failed.ended_in,
               .consequence = failed.ending}};
    if (flip == flips_.end()) return {};
    flip->second.consequence = failed.ending;
    return {flip->second};
  }

 private:
  // Units run one after another, so the events of each are contiguous, and are the same up to its first flip.
  void find_flips(std::span<const Event> first, std::span<const Event> second) {
    while (!first.empty() && !second.empty()) {
      const Event& a = first[0];
      const Event& b = second[0];
      const bool aligned = a.op == b.op && a.item == b.item;
      if (aligned && a.value == b.value) {
        first = first.subspan(1);
        second = second.subspan(1);
        continue;
      }
      const Item unit = std::min(a.item, b.item) / unit_size_;
      if (aligned) flips_[unit] = {Divergence::Kind::decision, a.op, a.item, {a, b}};
      for (std::span<const Event>* events : {&first, &second})
        while (!events->empty() && events->front().item / unit_size_ == unit) *events = events->subspan(1);
    }
  }

  void note_size(const Gap& gap) {
    for (const Measure measure : {Measure::absolute, Measure::relative}) {
      if (measure == Measure::relative && !question_.has_relative_tolerance(gap.place.object)) continue;
      ir::Real& most = widest[{gap.place.object, measure}];
      most = std::max(most, gap.size(measure));
    }
  }

  std::vector<Divergence> with_gaps() {
    std::vector<Divergence> divergences;
    std::set<executor::Place> seen;
    for (Machine& machine : machines_) {
      for (const executor::Written& written : machine.memory().results()) {
        const std::optional<Gap> found = gap_at(model_, machines_, written);
        if (!found) continue;
        const Gap& gap = *found;
        note_size(gap);
        if (question_.accepts(gap.place.object, gap.scalar, gap.bits[0], gap.bits[1])) continue;
        const bool fresh = seen.insert(written.place).second;
        if (const auto flip = flips_.find(written.item / unit_size_); flip != flips_.end())
          flip->second.gaps.push_back(gap);
        else if (fresh &&
                 (flips_.empty() || reordered_ ||
                  !model_.kernel.contains(ir::Opcode::atomic)))  // or another unit's flip may be the cause
          divergences.push_back(
              {gap.is_nonfinite_flip() ? Divergence::Kind::nonfinite : Divergence::Kind::drift,
               written.op,
               written.item,
               {},
               {gap}});
      }
    }
    for (auto& [unit, flip] : flips_) divergences.push_back(std::move(flip));
    if (reordered_) keep_one_for_each_site(divergences);
    return divergences;
  }

  const Model& model_;
  const ir::Question& question_;
  Machines& machines_;
  // Under two schedules, each work-item is a unit, and the difference in one may come from any other.
  bool reordered_;
  Item unit_size_;
  std::map<Item, Divergence> flips_;
};

}  // namespace

bool Gap::is_nonfinite_flip() const { return !std::isfinite(value(0)) || !std::isfinite(value(1)); }

ir::Real Gap::size(Measure measure) const {
  if (is_nonfinite_flip()) return ir::infinity;
  const ir::Real distance = std::fabs(value(0) - value(1));
  if (measure == Measure::absolute || distance == 0) return distance;
  return distance / std::max(std::fabs(value(0)), std::fabs(value(1)));
}

std::optional<Gap> gap_at(const Model& model, Machines& machines, const executor::Written& written) {
  const executor::Value a = machines[0].memory().peek(written.place, written.type);
  const executor::Value b = machines[1].memory().peek(written.place, written.type);
  if (a.bits == b.bits || a.undefined || b.undefined) return std::nullopt;
  const Gap gap{written.place, scalar_of(model, written), {a.bits, b.bits}, written.op};
  // Where a result is not declared to hold floats, the two zeros are two values.
  const bool shows_zeros = model.leeway[written.op].shows_bits && gap.value(0) == 0;
  return agree(gap.scalar, a.bits, b.bits) && !shows_zeros ? std::nullopt : std::optional(gap);
}

Differences compare(const Model& model, const ir::Question& question, Machines& machines) {
  Comparison comparison(model, question, machines);
  std::vector<Divergence> divergences = comparison.run();
  return {std::move(divergences), std::move(comparison.widest)};
}

}  // namespace cldrift::checker
