#include "checker/concrete/conformance.h"

#include <fmt/core.h>

#include "checker/concrete/interval_executor.h"
#include "checker/dependence.h"

namespace cldrift::checker {
namespace {

using executor::Item;

constexpr std::uint64_t max_steps_of_unit = 2'000'000;  // after its first path

// What is known of one element so far.
struct Case {
  Standing standing = Standing::outside;
  ir::Range range = bounds::nothing;  // of the values that some path leaves there

  void improve(Standing to) { standing = std::min(standing, to); }
};

class Judge {
 public:
  Judge(LaunchRunner& runner, const std::vector<Mismatch>& mismatches, std::uint64_t max_steps)
      : cases(mismatches.size()),
        runner_(runner),
        mismatches_(mismatches),
        max_steps_(max_steps),
        transfer_(runner.model),
        unit_size_(runner.model.kernel.contains(ir::Opcode::barrier)
                       ? static_cast<Item>(runner.launch.geometry.items_per_group())
                       : 1) {}

  std::vector<Case> cases;

  // An element is first put to the work-item that wrote it on `ieee`. Only a flip lets another one write it.
  void run(const Dependence& dependence) {
    std::map<Item, std::vector<std::size_t>> by_unit;
    for (std::size_t i = 0; i < mismatches_.size(); ++i)
      if (const Element* element = runner_.written_at(mismatches_[i].place))
        by_unit[element->item / unit_size_].push_back(i);
    for (const auto& [unit, own] : by_unit) enclose(unit, own, true);
    std::vector<std::size_t> left;
    for (std::size_t i = 0; i < cases.size(); ++i)
      if (cases[i].standing == Standing::outside && may_move(dependence, mismatches_[i].place.object))
        left.push_back(i);
    for (Item unit = 0; unit < runner_.launch.geometry.items() / unit_size_ && !left.empty(); ++unit) {
      enclose(unit, left, false);
      std::erase_if(left, [&](std::size_t i) { return cases[i].standing != Standing::outside; });
    }
  }

 private:
  // Whether a decision can change where the kernel writes in an object.
  bool may_move(const Dependence& dependence, ir::ObjectId object) {
    if (moved_.empty()) moved_ = dependence.downstream(dependence.decisions);
    return std::ranges::any_of(runner_.model.flow.writers[object],
                               [&](ValueId write) { return moved_[write]; });
  }

  void enclose(Item unit, std::vector<std::size_t> open, bool is_writer) {
    Enclosure enclosure(runner_, transfer_, unit * unit_size_);
    bool complete = false;
    while (!open.empty() && !complete && enclosure.steps < max_steps_of_unit &&
           steps_ + enclosure.steps < max_steps_) {
      const std::optional<Path> path = enclosure.next_path();
      complete = !path;
      if (path)
        std::erase_if(open, [&](std::size_t i) { return weigh(*path, i, is_writer) <= Standing::inside; });
    }
    steps_ += enclosure.steps;
    if (!complete || enclosure.has_lost_paths)
      for (const std::size_t i : open) cases[i].improve(Standing::undecided);
  }

  Standing weigh(const Path& path, std::size_t index, bool is_writer) {
    const auto& [place, scalar, bits] = mismatches_[index];
    Case& known = cases[index];
    if (path.end != Path::End::cleanly) {
      known.improve(path.end == Path::End::undefined ? Standing::unbounded : Standing::undecided);
    } else if (is_writer || path.memory.has_written(place)) {
      const Possible value = path.memory.load(place, 0, scalar.type);
      if (value.admits(bits[1])) known.improve(value.is_unbounded() ? Standing::unbounded : Standing::inside);
      const ir::Range range = value.as(scalar.type).fact.range;
      known.range =
          bounds::hull(known.range, ir::is_float(scalar.type) ? range : bounds::values_as(scalar, range));
    }
    return known.standing;
  }

  LaunchRunner& runner_;
  const std::vector<Mismatch>& mismatches_;
  std::uint64_t max_steps_;
  bounds::Transfer transfer_;
  Item unit_size_;
  ValueSet moved_;
  std::uint64_t steps_ = 0;
};

// The IR leaves out the store of a lane or a member that was never set. A device stores something.
bool may_be_unset(const LaunchRunner& runner, ir::Place place) {
  const ir::Layout& layout = runner.model.kernel.objects[place.object].layout;
  const std::uint64_t size = layout.fields.size() == 1 ? 4 * layout.size : layout.size;  // as vstore4 writes
  bool is_beside_store = false;
  for (std::uint64_t at = 0; at < size; ++at)
    is_beside_store |= runner.written_at({place.object, place.offset - place.offset % size + at}) != nullptr;
  return runner.model.kernel.stores_undefined && is_beside_store && runner.written_at(place) == nullptr;
}

std::string reason_for(const LaunchRunner& runner, const Mismatch& mismatch, const Case& known) {
  if (known.standing == Standing::unbounded) return "OpenCL sets no bound on an operation that it depends on";
  if (known.standing == Standing::undecided)
    return "it has more paths than the budget allows, or uses what is not modelled";
  const ir::Scalar scalar = mismatch.scalar;
  const bool is_written = runner.written_at(mismatch.place) != nullptr;
  if (!is_written && bounds::is_empty(known.range)) return "no platform writes there";
  if (bounds::is_empty(known.range) || bounds::is_point(known.range))
    return "every platform leaves " + scalar.show(mismatch.bits[0]);
  return fmt::format("every platform leaves a value from {} to {}{}",
                     scalar.show(scalar.bits(known.range.low)), scalar.show(scalar.bits(known.range.high)),
                     known.range.contains(scalar.value(mismatch.bits[1])) ? ", but none this one" : "");
}

}  // namespace

Judgement judge(LaunchRunner& runner, const Contents& observed, std::uint64_t max_steps) {
  Judgement judgement{.mismatches = runner.mismatches(runner.contents(), observed)};
  if (runner.ending() != executor::Ending::cleanly) {
    const bool unknown = runner.ending() >= executor::Ending::steps_spent;
    judgement.standing = unknown ? Standing::undecided : Standing::unbounded;
    judgement.reason = fmt::format("as written, the launch ends in '{}'", name_of(runner.ending()));
    return judgement;
  }
  if (judgement.mismatches.empty()) return judgement;
  const Dependence dependence(runner.model, Dormant::counted);
  Judge judge(runner, judgement.mismatches, max_steps);
  const auto is_exposed = [&](ValueId write) { return std::ranges::count(dependence.stores, write) != 0; };
  const bool ordered = runner.model.kernel.contains(ir::Opcode::atomic) ||
                       runner.model.kernel.contains(ir::Opcode::collective);
  if (!ordered) judge.run(dependence);
  for (std::size_t i = 0; i < judge.cases.size(); ++i) {
    const Mismatch& mismatch = judgement.mismatches[i];
    Case& known = judge.cases[i];
    if (ordered && std::ranges::any_of(runner.model.flow.writers[mismatch.place.object], is_exposed))
      known.improve(Standing::undecided);
    const bool is_unset = known.standing == Standing::outside && may_be_unset(runner, mismatch.place);
    if (is_unset) known.improve(Standing::unbounded);
    if (mismatch.scalar.value(mismatch.bits[0]) == mismatch.scalar.value(mismatch.bits[1]))
      known.improve(Standing::inside);
    judgement.outside_count += known.standing == Standing::outside ? 1 : 0;
    if (known.standing <= judgement.standing) continue;
    judgement.standing = known.standing;
    judgement.worst = mismatch;
    if (known.standing != Standing::inside) judgement.reason = reason_for(runner, mismatch, known);
    if (is_unset) judgement.reason = "the kernel stores an uninitialised value";
    if (ordered && known.standing == Standing::undecided)
      judgement.reason = "it depends on the order of work-items, for which no bound is computed";
  }
  return judgement;
}

}  // namespace cldrift::checker
