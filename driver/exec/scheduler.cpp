// A worker compiles one unit, sends its outline, and then checks the kernels that it is asked for, one by
// one. When no unit is left to start, more workers join the units with the most kernels to go.
#include "driver/exec/scheduler.h"

#include <deque>

#include <llvm/Support/MemoryBuffer.h>

#include "driver/check_kernel.h"
#include "driver/exec/cache.h"
#include "driver/exec/cache_relocation.h"
#include "driver/exec/process_pool.h"
#include "driver/inputs/pipelines.h"
#include "report/json.h"

namespace cldrift::driver {
namespace {

report::File failure(const std::string& file, unsigned line, const std::string& message) {
  return {.errors = {to_report(frontend::error_at(file, line, message))}};
}

report::File unchecked(const frontend::KernelOutline& kernel, const std::string& why) {
  return failure(kernel.file, kernel.line, fmt::format("kernel '{}' was not checked: {}", kernel.name, why));
}

std::string label_of(const Unit& unit, const std::string& kernel) {
  return fmt::format("{}{}: {}", unit.file(), unit.build().empty() ? "" : " (" + unit.build() + ")", kernel);
}

// Gives the kernel's report, or one error, and fills in the rest of the result.
report::File check_kernel(const Project& project, MeaningGuard& guard, CompiledUnit& compiled,
                          std::size_t index, KernelResult& result) {
  const frontend::KernelOutline& outline = compiled.translation.kernels.at(index);
  try {
    const std::variant<ir::Kernel, frontend::Error> lowered = compiled.translation.lower(index);
    if (const auto* error = std::get_if<frontend::Error>(&lowered)) return {.errors = {to_report(*error)}};
    const auto& kernel = std::get<ir::Kernel>(lowered);
    KernelTask of_file = compiled.task;
    of_file.other_builds = std::make_shared<OtherBuilds>();
    KernelTask task = project.task_for(compiled.unit, of_file, kernel);
    task.settings.observer = [&](const checker::EngineRun& run) {
      project.job.log(label_of(compiled.unit, kernel.name), result.runs.emplace_back(run));
    };
    report::File file{.kernels = {examine({compiled, index, kernel, task}, guard)}};
    result.other_builds = *task.other_builds;
    return file;
  } catch (const ir::InputError& error) {  // what was asked does not fit this kernel
    return failure(outline.file, error.line != 0 ? error.line : outline.line, error.what());
  } catch (const std::exception& error) {
    return unchecked(outline, error.what());
  }
}

// Far above what the effort's budget comes to, so that it ends only a hang.
unsigned seconds_for(const Job& job, const checker::Settings& settings) {
  if (job.seconds != 0) return job.seconds;
  if (settings.effort == checker::Effort::deep || settings.engines == checker::Engines::smt) return 24 * 3600;
  return settings.effort == checker::Effort::quick ? 120 : 900;
}

// The engines count by what comes of all statements, since an editor always names the default ones.
void add_statements(support::Digest& key, const Statements& statements) {
  for (const auto& [stated, words] : statements) {
    if (stated->scope == Setting::Scope::policy || stated->key == "engine") continue;
    key.add(stated->key).add(stated->option).add_all(words);
    for (const std::string& word : stated->names_files ? words : Words())
      if (const auto file = llvm::MemoryBuffer::getFile(word.substr(word.find('=') + 1)))
        key.add(XXH3_64bits((*file)->getBufferStart(), (*file)->getBufferSize()));
  }
  key.add("");
}

class Scheduler {
 public:
  Scheduler(const Project& project, const std::function<void(const std::vector<Checked>&)>& outlined)
      : project_(project),
        job_(project.job),
        outlined_(outlined),
        workers_(job_.megabytes),
        cache_(job_),
        checked_(project.units.size()) {
    progress_.files = project.units.size();
  }

  std::vector<Checked> run() {
    if (project_.units.empty()) outlined_(checked_);
    for (start_workers(); !duties_.empty(); start_workers()) {
      show_progress();
      if (const std::optional<ProcessPool::Event> event = workers_.next()) handle(*event);
    }
    show_progress();
    cache_.finish();
    return std::move(checked_);
  }

 private:
  // A unit that is being worked on.
  struct Open {
    KernelTask task;
    std::string key;
    std::optional<std::string> outline;  // packed
    std::string whole;                   // a digest of all the text that it reads
    std::deque<std::size_t> waiting;
    std::map<std::size_t, report::File> results;
    unsigned workers = 0;
  };
  struct Duty {
    std::size_t unit = 0;
    std::optional<std::size_t> kernel;  // none while it compiles
    std::size_t serial = 0;             // the order in which duties began
  };

  void start_workers() {
    while (duties_.size() < job_.workers) {
      workers_.notice_signals();
      if (next_ < project_.units.size()) {
        open(next_++);
        continue;
      }
      // Joining costs a compilation, which only pays if each worker has a few kernels ahead.
      const auto need = [](const auto& entry) {
        return entry.second.waiting.size() / (2.0 * entry.second.workers + 0.5);
      };
      const auto most = std::ranges::max_element(open_, {}, need);
      if (most == open_.end() || need(*most) < 1) return;
      start_worker(most->first);
    }
  }

  void open(std::size_t index) {
    const Unit& unit = project_.units[index];
    Open& state = open_[index];
    state.task = project_.resolve(unit).task;
    checked_[index].file = {
        .path = unit.file(), .variant = unit.build(), .build_options = state.task.build_options};
    try {
      options_of(state.task);
      state.task.source.text = project_.text_of(unit);
    } catch (const ir::InputError& error) {
      return give_up(index, error.what());
    }
    state.key =
        cache_.new_key().add(unit.path).add_all(state.task.build_options).add(state.task.source.text).hex();
    if (const std::optional<std::string> outline = cache_.get(state.key);
        outline && is_current(unpack_outline(*outline).lookups))
      take_outline(index, *outline);
    if (!close_if_done(index)) start_worker(index);
  }

  bool is_current(const frontend::Lookups& lookups) {
    return std::ranges::all_of(lookups, [&](const auto& lookup) {
      if (!on_disk_.contains(lookup.first)) on_disk_[lookup.first] = frontend::look_up(lookup.first);
      return on_disk_[lookup.first] == lookup.second;
    });
  }

  void start_worker(std::size_t index) {
    Open& state = open_.at(index);
    const auto serve = [&](Channel& channel) {
      const auto compiled = std::make_shared<CompiledUnit>(project_.units[index], state.task);
      guard_.remember(compiled);
      channel.send(pack(outline_of(compiled->translation)));
      while (const std::optional<std::string> kernel = channel.receive()) {
        KernelResult result;
        result.report = report::to_json(
            {.files = {check_kernel(project_, guard_, *compiled, std::stoul(*kernel), result)}});
        channel.send(pack(result));
      }
    };
    duties_[workers_.start(serve, seconds_for(job_, {checker::Effort::quick}))] = {.unit = index,
                                                                                   .serial = ++duties_begun_};
    ++state.workers;
  }

  std::string key_of(std::size_t index, const frontend::KernelOutline& kernel) const {
    const Unit& unit = project_.units[index];
    const KernelTask& task = open_.at(index).task;
    support::Digest key = cache_.new_key()
                              .add(kernel.digest)
                              .add(unit.path)
                              .add_all(task.build_options)
                              .add(task.config)
                              .add(unit.variant);
    if (unit.program) key.add(unit.program->changed_by);
    // A fix is held against the file's other variants.
    for (const std::string& variant : unit.config ? unit.config->variants_of(unit.file()) : Words())
      for (const Section* section : variant != unit.variant ? unit.config->sections_for(unit.file(), variant)
                                                            : std::vector<const Section*>())
        add_statements(key, section->statements);
    add_statements(key, unit.statements(kernel.name));
    add_statements(key, job_.statements);
    const KernelTask own = project_.resolve(unit, kernel.name).task;
    key.add(static_cast<std::uint64_t>(own.settings.engines));
    for_each_feeder(own, job_, [&](const Unit& of, const KernelTask& feeder) {
      key.add(static_cast<std::uint64_t>(feeder.settings.engines));
      key.add(of.path).add(of.variant).add(feeder.kernel).add_all(feeder.build_options);
      if (of.program) key.add(of.program->source.text).add(of.program->changed_by);
      add_statements(key, of.statements(feeder.kernel));
    });
    return key.hex();
  }

  std::optional<report::Report> cached(std::size_t index, const frontend::KernelOutline& kernel) {
    const std::optional<std::string> entry = cache_.get(key_of(index, kernel));
    if (!entry) return std::nullopt;
    const KernelResult result = unpack_result(*entry);
    const Open& state = open_.at(index);
    if (!is_current(result.other_builds.lookups)) return std::nullopt;
    for (const auto& [path, readers] : result.other_builds.readers)
      if (guard_.builds_that_read(path) != readers) return std::nullopt;
    if (result.unit == state.whole ||
        (result.unit.starts_with(state.whole) && result.unit == state.whole + all_units()))
      return report::from_json(result.report);
    // The kernel's digest speaks of one build, so a report that rests on others needs the very same text.
    if (!result.other_builds.sources.empty()) return std::nullopt;
    return relocate(result.report, result.whereabouts,
                    whereabouts_of(kernel, result.whereabouts.edited, checked_[index].outline.kernels,
                                   state.task.source));
  }

  // Of all that decides which builds read a header, and how.
  const std::string& all_units() {
    if (!all_units_.empty()) return all_units_;
    support::Digest digest;
    for (const Unit& unit : project_.all_units) {
      digest.add(unit.path).add(unit.variant).add_all(unit.database_options);
      digest.add(unit.program ? unit.program->source.text : frontend::look_up(unit.path));
      for (const std::string& header : project_.includes_of(unit).files)
        digest.add(frontend::look_up(header));
      for (const Config* config = unit.config.get(); config != nullptr; config = config->outer.get())
        digest.add(frontend::look_up(config->path));
    }
    return all_units_ = digest.add(project_.stdin_text).hex();
  }

  // Of other files, the key knows only those of the kernels that feed this one. A report that rests on more,
  // as a fix in a shared header does, holds only while all units stay as they are.
  void store(std::size_t index, const frontend::KernelOutline& kernel, KernelResult result) {
    const Unit& unit = project_.units[index];
    std::set<std::string> others = result.other_builds.sources;
    others.erase(unit.path);
    for_each_feeder(project_.resolve(unit, kernel.name).task, job_,
                    [&](const Unit& of, const KernelTask&) { others.erase(of.path); });
    result.unit = open_.at(index).whole + (others.empty() ? "" : all_units());
    std::vector<std::size_t> edited;
    for (const frontend::Region& region : result.other_builds.edited)
      if (const auto own = std::ranges::find(kernel.regions, region); own != kernel.regions.end())
        edited.push_back(own - kernel.regions.begin());
      else
        result.other_builds.sources.insert(unit.path);
    result.whereabouts = whereabouts_of(kernel, std::move(edited), checked_[index].outline.kernels,
                                        open_.at(index).task.source);
    cache_.put(key_of(index, kernel), pack(result));
  }

  void take_outline(std::size_t index, const std::string& packed) {
    Open& state = open_.at(index);
    state.outline = packed;
    state.whole = support::Digest().add(state.key).add(packed).hex();
    const Outline& outline = checked_[index].outline = unpack_outline(packed);
    take_errors(project_, project_.units[index], checked_[index]);
    count_outline();
    for (std::size_t i = 0; i < outline.kernels.size() && !job_.only_compiles; ++i) {
      if (!project_.wants(project_.units[index], outline.kernels[i].name)) continue;
      std::optional<report::Report> report = cached(index, outline.kernels[i]);
      progress_.kernels_cached += report ? 1 : 0;
      if (report)
        take_result(index, i, std::move(report->files.at(0)));
      else
        state.waiting.push_back(i);
    }
  }

  void count_outline() {
    if (++outlines_ == checked_.size()) outlined_(checked_);
  }

  void take_result(std::size_t index, std::size_t kernel, report::File result) {
    open_.at(index).results[kernel] = std::move(result);
    ++progress_.kernels_done;
  }

  // The unit cannot be compiled, so what is left of it stays unchecked.
  void give_up(std::size_t index, const std::string& why) {
    Open& state = open_.at(index);
    for (const std::size_t kernel : std::exchange(state.waiting, {}))
      take_result(index, kernel, unchecked(checked_[index].outline.kernels[kernel], why));
    if (!state.outline) {
      state.outline = "";
      checked_[index].file.errors = failure(project_.units[index].path, 0, why).errors;
      count_outline();
    }
    close_if_done(index);
  }

  void handle(const ProcessPool::Event& event) {
    const auto [index, kernel, serial] = duties_.at(event.worker);
    Open& state = open_.at(index);
    const std::vector<frontend::KernelOutline>& kernels = checked_[index].outline.kernels;
    const bool has_changed = event.message && !kernel && state.outline && *state.outline != *event.message;
    if (!event.message || has_changed) {
      if (has_changed) workers_.stop(event.worker);
      release(event.worker);
      if (!kernel)
        return give_up(index, has_changed ? "a header changed during the run"
                                          : "the worker that compiled this file " + event.ending);
      take_result(index, *kernel, unchecked(kernels[*kernel], "its worker " + event.ending));
    } else if (kernel) {
      KernelResult result = unpack_result(*event.message);
      for (const checker::EngineRun& run : std::exchange(result.runs, {})) {
        checker::EngineRun& total = progress_.by_engine[run.engine];
        total = {run.engine, "", total.proved + run.proved, total.witnessed + run.witnessed,
                 total.seconds + run.seconds};
      }
      report::File file = std::move(report::from_json(result.report).files.at(0));
      if (file.errors.empty()) store(index, kernels[*kernel], std::move(result));
      take_result(index, *kernel, std::move(file));
      assign(event.worker);
    } else {
      if (!state.outline) {
        cache_.put(state.key, *event.message);
        take_outline(index, *event.message);
      }
      assign(event.worker);
    }
    close_if_done(index);
  }

  void assign(ProcessPool::Id worker) {
    Duty& duty = duties_.at(worker);
    std::deque<std::size_t>& waiting = open_.at(duty.unit).waiting;
    if (waiting.empty()) {
      workers_.stop(worker);
      return release(worker);
    }
    duty.kernel = waiting.front();
    duty.serial = ++duties_begun_;
    waiting.pop_front();
    const KernelTask task =
        project_.resolve(project_.units[duty.unit], checked_[duty.unit].outline.kernels[*duty.kernel].name)
            .task;
    workers_.send(worker, std::to_string(*duty.kernel), seconds_for(job_, task.settings));
  }

  void release(ProcessPool::Id worker) {
    --open_.at(duties_.at(worker).unit).workers;
    duties_.erase(worker);
  }

  bool close_if_done(std::size_t index) {
    Open& state = open_.at(index);
    const bool is_done = state.outline && state.waiting.empty() && state.workers == 0;
    if (is_done) {
      for (auto& [kernel, result] : state.results) {
        std::ranges::move(result.errors, std::back_inserter(checked_[index].file.errors));
        std::ranges::move(result.kernels, std::back_inserter(checked_[index].file.kernels));
      }
      open_.erase(index);
      ++progress_.files_done;
    }
    return is_done;
  }

  void show_progress() {
    if (const auto oldest =
            std::ranges::min_element(duties_, {}, [](const auto& entry) { return entry.second.serial; });
        oldest != duties_.end()) {
      const Duty& duty = oldest->second;
      const Unit& unit = project_.units[duty.unit];
      progress_.current =
          duty.kernel ? label_of(unit, checked_[duty.unit].outline.kernels[*duty.kernel].name) : unit.file();
    }
    job_.progress(progress_);
  }

  const Project& project_;
  const Job& job_;
  const std::function<void(const std::vector<Checked>&)>& outlined_;
  ProcessPool workers_;
  Cache cache_;
  std::vector<Checked> checked_;
  std::map<std::size_t, Open> open_;
  std::map<ProcessPool::Id, Duty> duties_;
  frontend::Lookups on_disk_;
  std::string all_units_;
  MeaningGuard guard_{project_};
  std::size_t next_ = 0;
  std::size_t outlines_ = 0;
  std::size_t duties_begun_ = 0;
  Progress progress_;
};

}  // namespace

std::vector<Checked> check_units(const Project& project,
                                 const std::function<void(const std::vector<Checked>&)>& outlined) {
  return Scheduler(project, outlined).run();
}

}  // namespace cldrift::driver
