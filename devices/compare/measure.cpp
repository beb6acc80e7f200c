#include "devices/compare/measure.h"

#include <algorithm>

#include <fmt/format.h>

#include "devices/compare/buffer_gap.h"
#include "driver/inputs/npy.h"
#include "ir/texel.h"
#include "report/summary.h"

namespace cldrift::devices {
namespace {

using Kind = TracedArgument::Kind;
using report::Gap;
using report::Moment;

struct Walk {
  const Run& run;
  Trace::Cursor cursor{*run.trace};
  bool has_ended = false;
  report::Bytes bytes;

  const TracedArgument& argument(std::size_t index) const { return cursor.launch.arguments[index]; }
  std::string doing() const {
    return fmt::format("'{}' {}", run.name,
                       has_ended ? "ends" : fmt::format("launches '{}'", cursor.launch.kernel->key.name));
  }
};
using Walks = std::vector<Walk*>;

// The padding of a struct may hold anything.
bool are_same_value(const report::Bytes& a, const report::Bytes& b, const ir::Layout& layout) {
  if (a == b || a.size() != b.size() || layout.fields.empty()) return a == b;
  return !gap_between(std::array{&a, &b}, 1, layout, {}).gap.differs;
}

class Measurer {
 public:
  Measurer(const Measuring& measuring, const Catalog& catalog) : asked_(measuring), catalog_(catalog) {
    for (const Run& run : asked_.runs) platforms_.push_back(&walks_.emplace_back(run));
    if (asked_.repeat) twins_ = {platforms_[asked_.repeated], &walks_.emplace_back(*asked_.repeat)};
  }

  Measured run() {
    for (; result_.launches < asked_.horizon && advance(); ++result_.launches) {
      add_launch();
      if (asked_.stops_when_beyond && result_.first_beyond) break;
    }
    return std::move(result_);
  }

 private:
  const TracedLaunch& first() const { return walks_[0].cursor.launch; }
  Moment moment(std::string what) const {
    return {result_.launches, step_, walks_[0].has_ended ? "" : first().kernel->key.name, std::move(what)};
  }

  // Empty if the two can be compared. A host may fit its sizes to the device.
  std::string how_apart(const Walk& a, const Walk& b) {
    const TracedLaunch& one = a.cursor.launch;
    const TracedLaunch& other = b.cursor.launch;
    if (a.has_ended && b.has_ended) return "";
    if (a.has_ended || b.has_ended || one.kernel->key.name != other.kernel->key.name)
      return fmt::format("where run {} and run {}", a.doing(), b.doing());
    const std::string& name = one.kernel->key.name;
    const auto shape = [](const TracedArgument& argument) {
      const std::uint64_t size = argument.after ? argument.after->size : 0;
      return std::tuple(argument.kind, size, argument.kind == Kind::memory ? argument.shape : "");
    };
    const auto are_alike = [&](const TracedArgument& x, const TracedArgument& y) {
      return x.kind == y.kind && (!x.after || !y.after || shape(x) == shape(y));
    };
    if (!std::ranges::equal(one.arguments, other.arguments, are_alike))
      return fmt::format("where '{}' gets buffers of other sizes in run '{}' than in run '{}'", name,
                         a.run.name, b.run.name);
    if (one.sizes.global == other.sizes.global && one.sizes.offset == other.sizes.offset) return "";
    std::string sizes = fmt::format(
        "where '{}' has {} work-items{} in run '{}', and {}{} in run '{}'", name, one.sizes.global,
        one.sizes.offset.empty() ? "" : " from " + one.sizes.offset, a.run.name, other.sizes.global,
        other.sizes.offset.empty() ? "" : " from " + other.sizes.offset, b.run.name);
    if (a.run.trace->devices == b.run.trace->devices) return sizes;
    if (!result_.other_sizes) result_.other_sizes = moment(sizes);
    return "";
  }

  // False once the runs end or part.
  bool advance() {
    for (Walk& walk : walks_) walk.has_ended = !walk.cursor.advance();
    if (const std::string how = twins_.empty() ? "" : how_apart(*twins_[0], *twins_[1]); !how.empty()) {
      result_.parting = moment(how);
      if (!result_.first_self_difference) result_.first_self_difference = result_.parting;
      if (!result_.first_self_beyond) result_.first_self_beyond = result_.parting;
    }
    for (const Walk* other : std::span(platforms_).subspan(1))
      if (const std::string how = result_.parting ? "" : how_apart(walks_[0], *other); !how.empty())
        result_.parting = moment(how);
    return !result_.parting && !walks_[0].has_ended;
  }

  std::vector<ir::Tolerance> tolerances_for(const std::string& buffer) const {
    std::vector<ir::Tolerance> own;
    for (const std::string& name : {buffer, std::string()}) {
      for (const ir::ToleranceRequest& request : asked_.tolerances)
        if (request.buffer.argument == name) own.push_back(request.tolerance);
      if (!own.empty()) break;
    }
    return own;
  }

  MeasuredGap gap_in(const Walks& walks, std::size_t index, const KnownKernel::Parameter& parameter) const {
    Walks distinct;
    for (Walk* walk : walks)
      if (std::ranges::none_of(distinct, [&](const Walk* other) {
            return other->argument(index).after->digest == walk->argument(index).after->digest;
          }))
        distinct.push_back(walk);
    if (distinct.size() < 2) return {};
    const MeasuredGap unknown{{.differs = true, .measured = Gap::Measured::nothing}};
    const TracedArgument& model = distinct[0]->argument(index);
    if (parameter.layout.fields.empty() || model.channel_type == "raw") return unknown;
    std::vector<const report::Bytes*> sides;
    for (Walk* walk : distinct) {
      const Contents& contents = *walk->argument(index).after;
      if (contents.stride != model.after->stride || !walk->cursor.read(contents, walk->bytes)) return unknown;
      sides.push_back(&walk->bytes);
    }
    return gap_between(sides, model.after->stride, parameter.layout, tolerances_for(parameter.name),
                       parameter.exact);
  }

  // A device may take arms that cldrift has not compiled, so whatever has changed was written.
  bool is_result(std::size_t index, const KnownKernel::Parameter& parameter) const {
    const TracedArgument& own = first().arguments[index];
    if (own.kind != Kind::memory && own.kind != Kind::unseen) return false;
    return parameter.is_written.value_or(own.kind == Kind::unseen || own.is_result) ||
           (!own.is_shared && std::ranges::any_of(walks_, [&](const Walk& walk) {
             const TracedArgument& each = walk.argument(index);
             return each.before && each.after && each.before->digest != each.after->digest;
           }));
  }

  bool is_recorded(std::size_t index) const {
    return std::ranges::all_of(walks_,
                               [&](const Walk& walk) { return walk.argument(index).after.has_value(); });
  }

  // Whether it is asked for, and every run has it.
  bool is_comparable(std::size_t index, const KnownKernel::Parameter& parameter) {
    const TracedArgument& own = first().arguments[index];
    result_.results.insert(parameter.name);
    if (!asked_.buffers.empty() && std::ranges::count(asked_.buffers, parameter.name) == 0) return false;
    if (is_recorded(index)) return true;
    const bool is_const = std::ranges::any_of(walks_, [&](const Walk& walk) {
      return walk.argument(index).kind == Kind::memory && !walk.argument(index).is_result;
    });
    result_.lacks_const_results |= is_const;
    result_.blind_spots.insert(
        fmt::format("'{}' of '{}' was not recorded: {}", parameter.name, first().kernel->key.name,
                    is_const ? "it is declared const; record with CLDRIFT_TRACE_ALL=1"
                             : (own.kind == Kind::unseen ? "it is shared virtual memory"
                                                         : "the driver did not give its contents")));
    return false;
  }

  Moment described(const KnownKernel::Parameter& parameter, const MeasuredGap& measured) const {
    const Gap& gap = measured.gap;
    std::string what = fmt::format("where '{}' leaves ", first().kernel->key.name);
    if (gap.elements == 0) return moment(what + fmt::format("other bytes in '{}'", parameter.name));
    const ir::Object object{.name = parameter.name, .role = ir::Role::buffer, .layout = parameter.layout};
    const std::string element = object.element_name(measured.widest_at);
    if (gap.lone_nans > 0)
      return moment(what + fmt::format("{} in '{}' that another run lacks",
                                       report::counted(gap.lone_nans, "NaN"), parameter.name));
    return moment(what + fmt::format("{} of '{}' apart, as {}: by up to {:.3g}, or a relative {:.3g}",
                                     report::counted(gap.elements, "element"), parameter.name, element,
                                     gap.absolute, gap.relative));
  }

  void add_buffer(std::size_t index, const KnownKernel::Parameter& parameter, report::LaunchGaps& gaps) {
    const MeasuredGap gap = gap_in(platforms_, index, parameter);
    const MeasuredGap noise = gap_in(twins_, index, parameter);
    gaps.buffers.push_back({parameter.name, gap.gap, noise.gap});
    const auto note = [&](std::optional<Moment>& first, bool is_so, const MeasuredGap& measured) {
      if (is_so && !first) first = described(parameter, measured);
    };
    // Without a tolerance, any difference is too much.
    const auto is_beyond = [&](const Gap& each) {
      return asked_.tolerances.empty() ? each.differs : each.is_beyond;
    };
    note(result_.first_difference, gap.gap.differs, gap);
    note(result_.first_self_difference, noise.gap.differs, noise);
    note(result_.first_self_beyond, is_beyond(noise.gap), noise);
    for (const MeasuredGap* each : {&gap, &noise}) {
      note(result_.first_beyond, is_beyond(each->gap), *each);
      note(result_.first_lone_nan, each->gap.lone_nans > 0, *each);
    }
    if ((gap.gap.differs || noise.gap.differs) &&
        (parameter.layout.fields.empty() || first().arguments[index].channel_type == "raw"))
      result_.blind_spots.insert(fmt::format(
          "'{}' of '{}' differs, but the type of its elements is not known", parameter.name, gaps.kernel));
    else if (gap.gap.measured != Gap::Measured::whole || noise.gap.measured != Gap::Measured::whole)
      is_unmeasured_ = true;
  }

  void add_launch() {
    const KnownKernel& known = catalog_.kernels.at(first().kernel->key);
    step_ += known.key.name == asked_.step_kernel ? 1 : 0;
    report::LaunchGaps gaps{result_.launches, step_, known.key.name};
    is_unmeasured_ = false;
    if (known.follows_host_pointer)
      result_.blind_spots.insert(fmt::format(
          "'{}' follows a pointer that the host has stored, and what it writes there was not recorded",
          known.key.name));
    for (std::size_t index = 0; index < known.parameters.size(); ++index)
      if (is_result(index, known.parameters[index]) && is_comparable(index, known.parameters[index]))
        add_buffer(index, known.parameters[index], gaps);
    result_.unmeasured += is_unmeasured_ ? 1 : 0;
    for (const Walk& walk : walks_)
      if (const Records::KernelKey& own = walk.cursor.launch.kernel->key;
          !walk.cursor.launch.had_stand_in &&
          (walk.run.replaced.contains(own) || walk.run.replaced.contains(known.key)))
        result_.unreplaced.insert(own.name);
    if (std::ranges::count(result_.starts, known.key, &Start::kernel) == 0 && had_same_inputs(known) &&
        platforms_part(known))
      add_start(known);
    asked_.each(gaps);
  }

  // In any result, also one that is not asked for.
  bool platforms_part(const KnownKernel& known) const {
    for (std::size_t index = 0; index < known.parameters.size(); ++index)
      if (const KnownKernel::Parameter& parameter = known.parameters[index];
          is_result(index, parameter) && is_recorded(index) &&
          gap_in(platforms_, index, parameter).gap.differs && !gap_in(twins_, index, parameter).gap.differs)
        return true;
    return false;
  }

  // What a kernel does not overwrite counts too.
  bool had_same_inputs(const KnownKernel& known) const {
    for (std::size_t index = 0; index < known.parameters.size(); ++index) {
      const KnownKernel::Parameter& parameter = known.parameters[index];
      const TracedArgument& own = first().arguments[index];
      if (!parameter.is_read && parameter.is_written == false) continue;
      for (const Walk* walk : platforms_) {
        const TracedArgument& other = walk->argument(index);
        if (own.kind == Kind::memory
                ? !own.before || !other.before || own.before->digest != other.before->digest
                : !are_same_value(own.value, other.value, parameter.layout))
          return false;
      }
    }
    return true;
  }

  void add_start(const KnownKernel& known) {
    Start& start = result_.starts.emplace_back(Start{known.key, result_.launches});
    if (!asked_.keeps(known.key)) return;
    for (Walk* walk : platforms_)
      if (std::optional<Records::Kept> kept = kept_of(*walk)) start.kept[walk->run.name] = std::move(*kept);
  }

  static std::optional<Records::Kept> kept_of(Walk& walk) {
    const TracedLaunch& launch = walk.cursor.launch;
    Records::Kept kept{launch.kernel->key, launch.sizes};
    std::uint64_t size = 0;
    const auto read = [&](const Contents& contents, report::Bytes& bytes) {
      return contents.stride == 1 && size <= driver::max_launch_bytes && walk.cursor.read(contents, bytes);
    };
    for (unsigned index = 0; index < launch.arguments.size(); ++index) {
      const TracedArgument& argument = launch.arguments[index];
      if (argument.is_shared || argument.kind == Kind::unseen || argument.kind == Kind::null)
        return std::nullopt;
      Records::KeptArgument& held =
          kept.arguments[index] = {argument.shape, argument.exact_channels, argument.value};
      held.format = ir::format_of_channel_type(argument.channel_type);
      if (argument.kind != Kind::memory) continue;
      if (!argument.before) return std::nullopt;
      size += argument.before->size;
      if (!read(*argument.before, held.before) ||
          (argument.after && !read(*argument.after, held.after.emplace())))
        return std::nullopt;
    }
    return kept;
  }

  const Measuring& asked_;
  const Catalog& catalog_;
  std::deque<Walk> walks_;
  Walks platforms_;
  Walks twins_;
  std::uint64_t step_ = 0;
  bool is_unmeasured_ = false;
  Measured result_;
};

}  // namespace

Measured measure(const Measuring& measuring, const Catalog& catalog) {
  return Measurer(measuring, catalog).run();
}

}  // namespace cldrift::devices
