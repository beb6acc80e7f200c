#include "driver/inputs/pipelines.h"

#include <deque>

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "checker/pipeline/check_pipeline.h"
#include "frontend/names.h"
#include "ir/texel.h"
#include "report/conditional.h"

namespace cldrift::driver {
namespace {

// Of what comes from further up, nothing is known.
constexpr std::size_t max_stages = 8;

std::string key_of(const KernelTask& task) {
  return fmt::format("{}:{}", support::full_path(task.file()).string(), task.kernel);
}

// `resolve` gives its source to each feeder that it follows.
bool is_followed(const KernelTask& feeder) { return !feeder.source.text.empty(); }

ir::Kernel feeder_kernel(const KernelTask& task) {
  std::optional<ir::Kernel> kernel = compile(task);
  if (!kernel)
    throw ir::InputError(fmt::format("fed-by names the kernel '{}', which {} lacks or does not compile",
                                     task.kernel, task.file()));
  return std::move(*kernel);
}

// The file of a feeder, with its settings.
struct FeederFile {
  Job job;
  Project project{job};

  FeederFile(const std::string& path, const Job& whole) : job(job_for(path, whole)) {
    std::erase_if(project.units, [&](const Unit& unit) { return unit.file() != path; });
    if (project.units.empty()) throw ir::InputError(fmt::format("fed-by names {}, which is excluded", path));
  }

  const Unit& unit_for(const KernelTask& fed, const std::string& kernel) const {
    return *std::ranges::max_element(project.units, {}, [&](const Unit& unit) {
      return std::tuple(unit.program && frontend::mentions(unit.program->source.text, kernel),
                        unit.variant == fed.variant, unit.path == fed.source.path);
    });
  }

  static Job job_for(const std::string& path, Job own) {
    if (!std::filesystem::is_regular_file(path))
      throw ir::InputError(fmt::format("fed-by names {}, which is no file", path));
    own.shard.reset();
    // Another file of the job may change a host's string.
    std::erase_if(own.paths, [&](const std::string& each) {
      return each == "-" || !frontend::embedded::language_of(path);
    });
    own.paths.insert(own.paths.begin(), path);
    return own;
  }
};

void resolve(KernelTask& task, const Job& job, Words& path, std::size_t& stages) {
  path.push_back(key_of(task));
  for (auto feeder = task.feeders.begin(); feeder != task.feeders.end();) {
    const std::string key = key_of(feeder->task);
    const auto same = std::find_if(task.feeders.begin(), feeder,
                                   [&](const Feeder& other) { return key_of(other.task) == key; });
    if (same != feeder) {
      feeder++->task = same->task;
      continue;
    }
    if (stages == max_stages || std::ranges::count(path, key) > (key == path[0] ? 1 : 0)) {
      ++feeder;
      continue;
    }
    ++stages;
    const FeederFile file(feeder->task.source.path, job);
    const Unit& unit = file.unit_for(task, feeder->task.kernel);
    KernelTask earlier = file.project.resolve(unit, feeder->task.kernel).task;
    earlier.source.text = file.project.text_of(unit);
    earlier.other_builds = task.other_builds;
    earlier.translation = task.translation;
    earlier.translation = translate(earlier);
    if (task.other_builds)
      task.other_builds->add(earlier.source.path,
                             {{earlier.source.path, frontend::look_up(earlier.source.path)}});
    feeder->task = file.project.resolve(unit, earlier.kernel, feeder_kernel(earlier).annotations).task;
    feeder->task.source = earlier.source;
    feeder->task.other_builds = earlier.other_builds;
    feeder->task.translation = earlier.translation;
    feeder->task.platforms = task.platforms;
    resolve(feeder++->task, job, path, stages);
  }
  path.pop_back();
}

ir::ObjectId argument_named(const ir::Kernel& kernel, const std::string& name) {
  for (const ir::ObjectId id : kernel.objects.ids())
    if (kernel.objects[id].is_argument() && kernel.objects[id].name == name) return id;
  throw ir::InputError(
      fmt::format("fed-by names '{}', which is no argument of kernel '{}'", name, kernel.name));
}

// An image has one format, whichever of two kernels states it.
void share_format(ir::Object& image, const ir::Object& other) {
  if (image.role != ir::Role::image || !other.image.format) return;
  if (image.image.format && image.image.format != other.image.format)
    throw ir::InputError(fmt::format("'{}' and '{}' are one image, so they cannot have the formats {} and {}",
                                     other.name, image.name, name_of(*other.image.format),
                                     name_of(*image.image.format)));
  image.image.format = other.image.format;
}

void take_in_formats(ir::Kernel& kernel, const KernelTask& task) {
  for (ir::Object& object : kernel.objects)
    object.image.format = ir::stated_format(kernel, object, task.overrides.formats);
}

bool has_range(const ir::Kernel& kernel, const KernelTask& task, const std::string& argument) {
  const ir::ObjectId id = argument_named(kernel, argument);
  const ir::Question question(kernel, task.request);
  return std::ranges::all_of(kernel.objects[id].layout.fields,
                             [&](const ir::Field& field) { return question.range(id, field).has_value(); });
}

// A fed argument without a range takes that of the feeder's own argument for the elements which the feeder
// leaves alone. An observed range covers only what the feeder read, so it must not be there to take.
KernelTask as_feeder_of(KernelTask earlier, const ir::Kernel& kernel, const KernelTask& task) {
  for (const Feeder& each : task.feeders)
    if (earlier.has_observed_ranges && key_of(each.task) == key_of(earlier) &&
        !has_range(kernel, task, each.argument))
      std::erase_if(earlier.request.ranges,
                    [&](const ir::RangeRequest& range) { return range.name.argument == each.output; });
  return earlier;
}

// Adds a kernel after all that feed it.
void add_stage(ir::Kernel kernel, const KernelTask& task, std::vector<checker::PipelineStage>& stages) {
  std::map<std::string, std::size_t> added;
  std::vector<checker::Link> links;
  std::vector<checker::Cut> cuts;
  take_in_formats(kernel, task);
  for (const auto& [argument, output, earlier] : task.feeders) {
    if (!is_followed(earlier)) {
      const ir::ObjectId input = argument_named(kernel, argument);
      if (!can_feed(kernel.objects[input], kernel.objects[input]))
        throw ir::InputError(
            fmt::format("'{}' cannot be fed: it is no buffer or image of one type of number", argument));
      cuts.push_back({input, key_of(earlier), earlier.kernel, output});
      continue;
    }
    if (!added.contains(key_of(earlier))) {
      ir::Kernel feeder = feeder_kernel(earlier);
      for (ir::Object& object : feeder.objects) object.is_scratch = false;
      take_in_formats(feeder, earlier);
      for (const Feeder& each : task.feeders)
        if (key_of(each.task) == key_of(earlier))
          share_format(feeder.objects[argument_named(feeder, each.output)],
                       kernel.objects[argument_named(kernel, each.argument)]);
      add_stage(std::move(feeder), as_feeder_of(earlier, kernel, task), stages);
      added[key_of(earlier)] = stages.size() - 1;
    }
    const std::size_t stage = added[key_of(earlier)];
    const fp_models::Model& model = stages[stage].model;
    const checker::Link& link = links.emplace_back(
        checker::Link{argument_named(kernel, argument), stage, argument_named(model.kernel, output)});
    if (model.flow.writers[link.output].empty())
      throw ir::InputError(
          fmt::format("fed-by names '{}', which kernel '{}' never writes", output, earlier.kernel));
    if (!can_feed(model.kernel.objects[link.output], kernel.objects[link.input]))
      throw ir::InputError(fmt::format(
          "'{}' of '{}' cannot feed '{}': both have to be buffers, or images, of numbers of one type", output,
          earlier.kernel, argument));
    share_format(kernel.objects[link.input], model.kernel.objects[link.output]);
  }
  stages.push_back({model_of(kernel, task),
                    task.request,
                    std::move(links),
                    {task.source.path, task.build_options, kernel.name},
                    key_of(task),
                    std::move(cuts)});
}

}  // namespace

bool can_feed(const ir::Object& output, const ir::Object& input) {
  const std::vector<ir::Field>& fields = output.layout.fields;
  const auto is_alike = [&](const ir::Field& field) {
    return field.scalar.type == fields[0].scalar.type && field.scalar.is_signed == fields[0].scalar.is_signed;
  };
  const bool same_kind =
      output.role == ir::Role::buffer ||
      (output.role == ir::Role::image && output.layout.size == input.layout.size &&
       output.image.dimensions == input.image.dimensions && output.image.is_array == input.image.is_array);
  return output.role == input.role && same_kind && !fields.empty() && !input.layout.fields.empty() &&
         std::ranges::all_of(fields, is_alike) && std::ranges::all_of(input.layout.fields, is_alike);
}

void state_feeders(KernelTask& task, const Words& words) {
  for (const llvm::StringRef word : words) {
    const auto [argument, source] = word.split('=');
    const auto [path, result] = source.rsplit(':');
    const auto [kernel, output] = result.split('.');
    if (argument.empty() || path.empty() || kernel.empty() || output.empty())
      throw ir::InputError("write a feeder as fed-by.ARGUMENT = \"FILE:KERNEL.RESULT\"");
    std::erase_if(task.feeders,
                  [name = argument](const Feeder& earlier) { return earlier.argument == name; });
    task.feeders.push_back({argument.str(), output.str(), {.source = {path.str()}, .kernel = kernel.str()}});
  }
}

void resolve_feeders(KernelTask& task, const Job& job) {
  Words path;
  std::size_t stages = 1;
  if (!task.feeders.empty()) resolve(task, job, path, stages);
}

void for_each_feeder(const KernelTask& task, const Job& job,
                     const std::function<void(const Unit&, const KernelTask&)>& visit) {
  std::map<std::string, FeederFile> files;
  std::set<std::string> seen;
  for (std::deque work{task}; !work.empty(); work.pop_front()) {
    for (const Feeder& feeder : work.front().feeders) {
      const std::string& path = feeder.task.source.path;
      try {
        const FeederFile& file = files.try_emplace(path, path, job).first->second;
        const Unit& unit = file.unit_for(work.front(), feeder.task.kernel);
        if (seen.insert(key_of(feeder.task) + ":" + unit.variant).second)
          visit(unit, work.emplace_back(file.project.resolve(unit, feeder.task.kernel).task));
      } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): `resolve_feeders` says what is wrong
      }
    }
  }
}

std::optional<std::string> unmodelled_input(const KernelTask& task) {
  if (!task.overlapping.empty())
    return fmt::format("'{}' of '{}' share memory that is written, and proofs take buffers to be apart",
                       fmt::join(task.overlapping, "' and '"), task.kernel);
  if (task.program && !task.program->changed_by.empty())
    return fmt::format(
        "{} may change this string, which is checked as it is written; `cldrift capture -- PROGRAM` records "
        "it as the host builds it",
        task.program->changed_by);
  if (task.has_launch()) return std::nullopt;
  if (!task.also_fed.empty())
    return fmt::format(
        "'{}' of '{}' may hold results of kernels that fed-by does not name; --no-chains takes each kernel "
        "by itself",
        fmt::join(task.also_fed, "' and '"), task.kernel);
  for (const Feeder& feeder : task.feeders)
    if (std::optional<std::string> why = unmodelled_input(feeder.task)) return why;
  return std::nullopt;
}

report::Kernel check_pipeline(const ir::Kernel& kernel, const KernelTask& task) {
  std::vector<checker::PipelineStage> stages;
  add_stage(kernel, task, stages);
  report::Kernel chained = checker::check_pipeline(stages, task.settings);
  if (results_if_stated(chained) == report::Results::undecided)
    chained.hints.emplace_back(
        "checked behind the kernels that feed it; --no-chains bounds one launch by itself");
  if (control_if_stated(chained) == report::Control::stable) return chained;
  KernelTask alone = task;
  alone.feeders.clear();
  if (const report::Kernel own = check_build(kernel, alone);
      control_if_stated(own) == report::Control::stable)
    chained.hints.push_back("stable alone, on inputs that are the same on both platforms" +
                            proviso_of_control(own));
  return chained;
}

}  // namespace cldrift::driver
