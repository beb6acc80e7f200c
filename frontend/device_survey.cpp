#include "frontend/device_survey.h"

#include <algorithm>

#include "frontend/device_kinds.h"
#include "support/digest.h"

namespace cldrift::frontend {
namespace {

constexpr std::size_t max_devices = 20'000;
constexpr std::size_t max_traces = 256;
constexpr std::size_t max_builds = 32;

// The kind that knows what this build lacks.
std::string_view vendor_needed(const Build& build) {
  for (const Error& error : build.generated.errors)
    if (const std::string_view vendor = vendor_of(error.missing_name);
        !vendor.empty() && vendor != build.options.device.kind)
      return vendor;
  return {};
}

bool is_answered_alike(const MacroUse& use, const Device& asked, const Device& other) {
  const std::optional<std::string> value = value_on(other, use.name);
  if (value == value_on(asked, use.name)) return true;
  return value &&
         (use.tests_value || use.is_in_code ? *value == use.value : value->empty() == use.value.empty());
}

// Such a device's compiler knows nothing that Clang does not.
bool only_lacks_features(const Device& device) {
  return device.kind.empty() && std::ranges::all_of(device.macros, [](const auto& macro) {
           const auto& [name, value] = macro;
           return value.empty() && (name.starts_with("cl_") || name.starts_with("__opencl_c_") ||
                                    name == "__IMAGE_SUPPORT__" || extension_behind(name));
         });
}

void ask_also(std::vector<MacroUse>& questions, const std::string& name, const std::string& value) {
  if (!questions.empty() && std::ranges::count(questions, name, &MacroUse::name) == 0)
    questions.push_back({name, value, questions[0].span, true});
}

bool fail_alike(const Build& a, const Build& b) {
  return std::ranges::equal(a.generated.errors, b.generated.errors, {}, &Error::rendered, &Error::rendered);
}

}  // namespace

DeviceSurvey::DeviceSurvey(const ir::SourceFile& source, BuildOptions options)
    : source_(source), options_(std::move(options)) {
  compile_first();
  const Entry& first = entries_[0];
  traces_.push_back(trace_of(options_.device, first.build->generated.macros, false));
  // Any other error is the user's to see.
  if (first.is_refused || (first.build->compiles() && !traces_[0].questions.empty())) explore();
}

void DeviceSurvey::compile_first() {
  const auto build_with = [&](Doubles doubles) {
    BuildOptions options = options_;
    if (doubles == Doubles::absent) options.device.macros[doubles_macro] = "";
    auto build = std::make_unique<Build>(source_, std::move(options), doubles);
    lookups.insert(build->generated.lookups.begin(), build->generated.lookups.end());
    return build;
  };
  std::unique_ptr<Build> first = build_with(options_.doubles.value_or(Doubles::available));
  // `fmax(x, 0.0)` and `float4 * 0.1` compile only on a device without doubles, so that is the one meant.
  if (!first->compiles() && !options_.doubles && !first->generated.facts.says_double &&
      std::ranges::none_of(first->generated.errors, &Error::hides_text))
    if (std::unique_ptr<Build> single = build_with(Doubles::absent); single->compiles())
      first = std::move(single);
  options_.device = first->options.device;
  const bool refuses = is_refused(*first);
  entries_.push_back({std::move(first), false, refuses});
}

// Breadth first, so that a build is known by the plainest device that gives it. Supposed ones come last.
void DeviceSurvey::explore() {
  std::array<std::deque<Device>, 2> queues{{{options_.device}}};
  for (Device& device : vendors_devices())
    queues[0].push_back({std::move(device.kind), options_.device.macros});
  std::set<Device> seen;
  while (!queues[0].empty() || !queues[1].empty()) {
    const bool is_supposed = queues[0].empty();
    std::deque<Device>& queue = queues[is_supposed ? 1 : 0];
    const Device device = std::move(queue.front());
    queue.pop_front();
    if (!seen.insert(device).second) continue;
    const Trace* trace = trace_for(device);
    if (trace == nullptr) trace = add_trace(device, is_supposed);
    is_complete = trace != nullptr && seen.size() < max_devices;
    if (!is_complete) return;
    for (const MacroUse& use : trace->questions) {
      for (const MacroValue& other : values_for(use, device, options_)) {
        Device next = device;
        next.macros[use.name] = other.value;
        if (!is_answered_alike(use, device, next))
          queues[is_supposed || other.is_supposed ? 1 : 0].push_back(std::move(next));
      }
    }
  }
}

const DeviceSurvey::Trace* DeviceSurvey::trace_for(const Device& device) const {
  const auto found = std::ranges::find_if(traces_, [&](const Trace& trace) {
    const std::string_view vendor = vendor_needed(*entries_[trace.entry].build);
    return (vendor.empty() || vendor != device.kind) &&
           std::ranges::all_of(trace.questions, [&](const MacroUse& use) {
             return is_answered_alike(use, trace.device, device);
           });
  });
  return found != traces_.end() ? &*found : nullptr;
}

const DeviceSurvey::Trace* DeviceSurvey::add_trace(const Device& device, bool is_supposed) {
  if (traces_.size() == max_traces) return nullptr;
  BuildOptions options = options_;
  options.device = device;
  const Generated read = preprocess(source_, options, doubles_on(device));
  lookups.insert(read.lookups.begin(), read.lookups.end());
  Trace trace = trace_of(device, read.macros, is_supposed);
  // Whether a function is declared hangs on more than the text.
  const auto same = std::ranges::find_if(traces_, [&](const Trace& other) {
    const std::vector<Error>& errors = entries_[other.entry].build->generated.errors;
    return other.arms == trace.arms && std::ranges::none_of(errors, [](const Error& error) {
             return error.missing == Error::Missing::function || !vendor_of(error.missing_name).empty();
           });
  });
  if (same == traces_.end() && entries_.size() == max_builds) return nullptr;
  trace.entry = same != traces_.end() ? same->entry : entries_.size();
  if (same == traces_.end()) compile(trace, is_supposed);
  // An arm that enables a vendor's doubles is for a device that has them, though it does not test for them.
  for (const char* name : vendors_doubles_macros)
    if (doubles_on(device) == Doubles::absent &&
        entries_[trace.entry].build->generated.macros.enabled.contains(name))
      ask_also(trace.questions, name, "");
  return &traces_.emplace_back(std::move(trace));
}

DeviceSurvey::Trace DeviceSurvey::trace_of(const Device& device, const MacroLog& log, bool is_supposed) {
  Trace trace{device};
  for (const MacroUse& use : log.uses) {
    tests_math_options |= use.name == "__FAST_RELAXED_MATH__" || use.name == "__FINITE_MATH_ONLY__";
    const Definer definer = definer_of(use, options_);
    if (definer == Definer::host && !is_supposed &&
        std::ranges::count(host_names, use.name, &MacroUse::name) == 0)
      host_names.push_back(use);
    // A name that this device took away is still a question where the source then defines it.
    if (definer != Definer::device && !(use.is_defined_later && device.lacks(use.name))) continue;
    trace.questions.push_back(use);
    if (const std::optional<std::string> extension = extension_behind(use.name);
        extension && !use.value.empty() && log.find(*extension) == nullptr)
      trace.questions.push_back({*extension, "1", use.span, true});
  }
  support::Digest arms;
  if (const std::optional<std::string> extension = vendors_doubles_on(device)) {
    ask_also(trace.questions, *extension, "1");
    arms.add(*extension);
  }
  for (const auto& [span, is_taken] : log.conditionals)
    arms.add(span.file->path).add(span.point).add(is_taken ? 1 : 0);
  for (const MacroUse& use : trace.questions)
    if (use.is_in_code || use.name == doubles_macro || use.name == halves_macro)
      arms.add(use.name).add(use.value);
  trace.arms = arms.hex();
  return trace;
}

// The build stands for every device that answers alike, so it lacks nothing that was not asked about.
void DeviceSurvey::compile(const Trace& trace, bool is_supposed) {
  BuildOptions options = options_;
  options.device.kind = trace.device.kind;
  for (const MacroUse& use : trace.questions)
    if (trace.device.macros.contains(use.name) || extension_behind(use.name))
      options.device.macros[use.name] = value_on(trace.device, use.name).value_or(use.value);
  const Doubles doubles = doubles_on(options.device);
  auto build = std::make_unique<Build>(source_, std::move(options), doubles);
  const bool refuses = is_refused(*build);
  entries_.push_back({std::move(build), is_supposed, refuses});
}

// Any other error may be Clang's alone, so the device's own compiler may build the file.
bool DeviceSurvey::is_refused(const Build& build) const {
  const Device& device = build.options.device;
  const Generated& generated = build.generated;
  for (const char* extension : {doubles_macro, halves_macro})
    if (device.lacks(extension) && !options_.device.lacks(extension) &&
        requires_extension(generated.macros, extension))
      return true;
  if (build.compiles()) return false;
  // The host may give such a device more than it gives the others.
  const auto asks_host = [&](const Error& error) {
    return error.missing == Error::Missing::header ||
           (error.missing == Error::Missing::macro &&
            definer_of({error.missing_name}, options_) == Definer::host);
  };
  const auto is_refusal = [&](const Error& error) { return error.is_deliberate && !asks_host(error); };
  if (std::ranges::any_of(generated.errors, is_refusal) || !vendor_needed(build).empty()) return true;
  if (entries_.empty()) return false;
  if (build.doubles == Doubles::absent && generated.facts.says_double) return true;
  if (std::ranges::any_of(generated.errors, asks_host)) return false;
  return only_lacks_features(device) || std::ranges::any_of(entries_, [&](const Entry& entry) {
           return entry.is_refused && vendor_needed(*entry.build).empty() && fail_alike(*entry.build, build);
         });
}

const Build* DeviceSurvey::build_for(const Device& device) const {
  const Trace* trace = trace_for(device);
  return trace != nullptr ? entries_[trace->entry].build.get() : nullptr;
}

std::optional<ir::Span> DeviceSurvey::first_question() const {
  return traces_[0].questions.empty() ? std::nullopt : std::optional(traces_[0].questions[0].span);
}

}  // namespace cldrift::frontend
