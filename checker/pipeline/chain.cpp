#include "checker/pipeline/chain.h"

#include <algorithm>

#include <fmt/core.h>

#include "checker/engines.h"
#include "checker/pipeline/pipeline_search.h"
#include "checker/summary.h"

namespace cldrift::checker {
namespace {

using ir::Range;

// One range for all of an argument, if each of its fields has one.
std::optional<Range> stated_range(const ir::Question& question, const ir::Object& object, ir::ObjectId id) {
  Range all = bounds::nothing;
  for (const ir::Field& field : object.layout.fields) {
    const std::optional<Range> range = question.range(id, field);
    if (!range) return std::nullopt;
    all = bounds::hull(all, *range);
  }
  return all;
}

// A range of nearly everything says nothing, and would make extreme inputs look intended.
bool is_telling(Range range, ir::Scalar scalar) {
  return !bounds::is_empty(range) &&
         (!ir::is_float(scalar.type) ? bounds::width(range) < scalar.highest()
                                     : bounds::largest(range) < scalar.highest() / 4);
}

// Takes out all that is stated of an argument's values.
void forget(ir::Request& request, const std::string& name) {
  const auto is_it = [&](const ir::Name& other) { return other.argument == name; };
  std::erase_if(request.ranges, [&](const ir::RangeRequest& range) { return is_it(range.name); });
  std::erase_if(request.shapes, [&](const ir::ShapeRequest& shape) {
    return is_it(shape.name) && shape.shape != ir::Shape::scratch;
  });
  std::erase_if(request.relations, [&](const ir::RelationRequest& relation) {
    return is_it(relation.left) || is_it(relation.right.value_or(relation.left));
  });
  std::erase_if(request.launch_relations, [&](const ir::LaunchRelationRequest& relation) {
    return std::ranges::any_of(relation.names(), is_it);
  });
  std::erase_if(request.element_relations, [&](const ir::ElementRelationRequest& relation) {
    return std::ranges::any_of(relation.names(), is_it);
  });
}

// Moves a kernel's annotations on values into a request, in which its own ranges win.
void move_values(ir::Request& annotations, ir::Request& request) {
  for (ir::RangeRequest& range : std::exchange(annotations.ranges, {}))
    if (std::ranges::none_of(request.ranges, [&](const ir::RangeRequest& other) {
          return other.name.line == 0 && other.name.text() == range.name.text();
        }))
      request.ranges.push_back(std::move(range));
  std::ranges::copy(std::exchange(annotations.shapes, {}), std::back_inserter(request.shapes));
  std::ranges::copy(std::exchange(annotations.relations, {}), std::back_inserter(request.relations));
  std::ranges::copy(std::exchange(annotations.launch_relations, {}),
                    std::back_inserter(request.launch_relations));
  std::ranges::copy(std::exchange(annotations.element_relations, {}),
                    std::back_inserter(request.element_relations));
}

void add_range(ir::Request& request, const std::string& name, Range range) {
  request.ranges.push_back({{name}, fmt::format("{:a}", range.low), fmt::format("{:a}", range.high)});
}

std::string text_of(Range range, ir::Scalar scalar) {
  return fmt::format("[{}, {}]", scalar.show(scalar.bits(range.low)), scalar.show(scalar.bits(range.high)));
}

}  // namespace

// One input of a stage, and what is known of the elements that its feeder wrote and of the others.
struct Chain::Feed {
  ir::ObjectId input{};
  Carried written;
  std::string feeder;
  std::optional<Range> stated;      // at this kernel
  std::optional<Range> left_alone;  // what the feeder was given there, if that has a range
  bool keeps_any = true;            // the host surely has values of its own there
  bool keeps_nonfinite = false;

  // Nothing shows that a feeder writes every element that is read, so the range of those that it writes is a
  // condition.
  bool is_supposed(ir::Scalar scalar) const {
    return !stated && !left_alone && !keeps_any && !written.nan && is_telling(written.range, scalar);
  }
  // All that a platform can find there. A stated range holds on one platform, and the others are within the
  // gap.
  std::optional<Range> range(ir::Scalar scalar) const {
    if (stated && written.gap == 0) return stated;
    if (stated && std::isfinite(written.gap))
      return bounds::hull(*stated, bounds::meet(written.range, bounds::widened(*stated, written.gap)));
    if (written.may_be_nonfinite()) return std::nullopt;
    if (stated || left_alone) return bounds::hull(written.range, stated ? *stated : *left_alone);
    return is_supposed(scalar) ? std::optional(written.range) : std::nullopt;
  }

  std::string words(const ir::Object& object) const {
    const ir::Scalar scalar = object.layout.fields[0].scalar;
    std::string gap = fmt::format("a gap of at most {:.3g}", static_cast<double>(written.gap * 1.005L));
    if (written.gap == 0 || std::isinf(written.gap))
      gap = written.gap == 0 ? "no gap" : "no bound on the gap";
    const bool has_range = is_telling(written.range, scalar) && !written.nan;
    const bool waits = std::isfinite(written.gap) && !written.doubts.empty();
    return fmt::format("fed '{}' by '{}', with {}{}{}", object.name, feeder, gap,
                       has_range ? ", in " + text_of(written.range, scalar) : "",
                       waits ? ", given the conditions of its feeders" : "");
  }
};

Chain::Checked::Checked(const Model& model, const ir::Request& proved, const ir::Request& searched,
                        const Settings& settings)
    : covered(model.kernel, proved),
      tried(model.kernel, searched),
      for_provers(model, covered, settings),
      for_searches(model, tried, settings),
      verdicts(for_provers) {}

// A feeder is checked for its bounds alone; it has its own place in the report.
Chain::Chain(std::vector<PipelineStage> stages, const Supposed& supposed, const Settings& settings, Work work)
    : stages_(std::move(stages)), brief_(settings) {
  if (settings.effort == Effort::normal) brief_.effort = Effort::quick;
  for (std::size_t i = 0; i < stages_.size(); ++i)
    check(i, feeds_of(i, supposed), i + 1 == stages_.size() ? settings : brief_, work);
  if (work == Work::all && settings.engines != Engines::bounds) search_pipeline(stages_, searches_);
}

Carried Chain::left_by(std::size_t stage, ir::ObjectId output) const {
  const Checked& feeder = checked_[stage];
  return carried_out(feeder.for_provers, feeder.verdicts, output, stages_[stage].key, feeder.inherited);
}

Carried Chain::arriving_at(const PipelineStage& stage, const Cut& cut) const {
  const ir::Scalar wanted = stage.model.kernel.objects[cut.input].layout.fields[0].scalar;
  const auto is_wanted = [&](const ir::Field& field) {
    return field.scalar.type == wanted.type && field.scalar.is_signed == wanted.is_signed;
  };
  std::optional<Carried> all;
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    const ir::Kernel& kernel = stages_[i].model.kernel;
    for (const ir::ObjectId id : kernel.objects.ids()) {
      const ir::Object& object = kernel.objects[id];
      if (stages_[i].key != cut.feeder || !object.is_argument() || object.name != cut.output) continue;
      if (object.layout.fields.empty() || !std::ranges::all_of(object.layout.fields, is_wanted))
        return Carried::anything();
      (all ? *all : all.emplace()).include(left_by(i, id));
      // What it leaves alone comes round too.
      if (const auto kept = checked_[i].fed.find(id); kept != checked_[i].fed.end())
        all->include(kept->second);
    }
  }
  return all.value_or(Carried::anything());
}

std::vector<Chain::Feed> Chain::feeds_of(std::size_t stage, const Supposed& supposed) {
  const PipelineStage& own = stages_[stage];
  std::vector<Feed> feeds;
  for (const Link& link : own.links) {
    const Model& feeder = stages_[link.stage].model;
    const ir::Question& given = checked_[link.stage].covered;
    Feed& feed = feeds.emplace_back(Feed{link.input, left_by(link.stage, link.output), feeder.kernel.name});
    feed.left_alone = stated_range(given, feeder.kernel.objects[link.output], link.output);
    const bool is_in_place = !feeder.flow.readers[link.output].empty();
    feed.keeps_any = is_in_place || !supposed.ranges;
    feed.keeps_nonfinite = !feed.left_alone && is_in_place && given.nonfinite_inputs;
    // What the feeder leaves alone may come from its own feeder.
    for (const Feed& earlier : feeds_of(link.stage, supposed)) {
      if (earlier.input != link.output) continue;
      if (earlier.is_supposed(feeder.kernel.objects[link.output].layout.fields[0].scalar))
        feed.left_alone.reset();
      feed.written.include(earlier.written);
      feed.keeps_any |= earlier.keeps_any;
      feed.keeps_nonfinite |= earlier.keeps_nonfinite;
    }
  }
  for (const Cut& cut : own.cuts)
    feeds.push_back({cut.input, supposed.cuts.at({stage, cut.input}), cut.name});
  const ir::Question stated(own.model.kernel, own.request);
  for (Feed& feed : feeds)
    feed.stated = stated_range(stated, own.model.kernel.objects[feed.input], feed.input);
  return feeds;
}

void Chain::check(std::size_t stage, const std::vector<Feed>& feeds, const Settings& settings, Work work) {
  Model& model = stages_[stage].model;
  const bool is_last = stage + 1 == stages_.size();
  move_values(model.kernel.annotations, stages_[stage].request);
  ir::Request searched = stages_[stage].request;
  ir::Request proved = searched;
  bool is_nonfinite = false;
  for (const Feed& feed : feeds) {
    const ir::Object& object = model.kernel.objects[feed.input];
    const ir::Scalar scalar = object.layout.fields[0].scalar;
    const std::optional<Range> range = feed.range(scalar);
    mark_fed(model, feed.input, feed.written);
    if (feed.written.gap > 0) forget(proved, object.name);
    if (range && (feed.stated ? feed.written.gap > 0 : is_telling(*range, scalar)))
      add_range(proved, object.name, *range);
    if (range && !feed.stated && is_telling(*range, scalar)) add_range(searched, object.name, *range);
    is_nonfinite |= !range && (feed.written.may_be_nonfinite() || feed.keeps_nonfinite);
    if (is_last) hints_.push_back(feed.words(object));
  }
  Checked& own = checked_.emplace_back(model, proved, searched, settings);
  own.covered.nonfinite_inputs |= is_nonfinite;
  for (const Feed& feed : feeds) {
    own.fed[feed.input] = feed.written;
    add_hazards(stage, feed);
  }
  SearchState proving(own.for_provers, own.verdicts);
  SearchState& searching = searches_.emplace_back(own.for_searches, own.verdicts);
  for (const Step& step : steps_for(settings)) {
    if (std::holds_alternative<Prover>(step.work))
      step.take(proving);
    else if (work == Work::all)
      step.take(searching);
  }
}

// Only its own conditions can be stated at the last kernel. Earlier stages carry all of them on.
void Chain::add_hazards(std::size_t stage, const Feed& feed) {
  Checked& own = checked_[stage];
  const Model& model = stages_[stage].model;
  const std::vector<ValueId>& reads = model.flow.readers[feed.input];
  if (reads.empty()) return;
  for (const auto& [message, doubt] : feed.written.doubts) {
    const bool can_state = stage + 1 < stages_.size() || doubt.owner == stages_[stage].key;
    own.inherited[message] = doubt;
    own.verdicts.add({reads[0],
                      {doubt.reason, message},
                      reads,
                      can_state ? doubt.conditions : std::vector<std::string>{}});
  }
  const ir::Object& object = model.kernel.objects[feed.input];
  const ir::Scalar scalar = object.layout.fields[0].scalar;
  if (!feed.is_supposed(scalar)) return;
  supposes_a_range_ = true;
  own.verdicts.add({reads[0],
                    {report::Reason::condition,
                     fmt::format("the elements of '{}' that '{}' does not write may hold anything",
                                 object.name, feed.feeder)},
                    reads,
                    {fmt::format("range {} {}", object.name, text_of(feed.written.range, scalar))}});
}

report::Kernel Chain::report() const {
  report::Kernel kernel = summarise(searches_.back());
  std::ranges::copy(hints_, std::back_inserter(kernel.hints));
  for (std::size_t i = 0; i + 1 < searches_.size() && !kernel.assumes.empty(); ++i)
    for (std::string& name : summarise(searches_[i]).assumes)
      if (std::ranges::count(kernel.assumes, name) == 0) kernel.assumes.push_back(std::move(name));
  return kernel;
}

}  // namespace cldrift::checker
