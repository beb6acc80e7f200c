#include "devices/compare/rewrites.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/files.h"

namespace cldrift::devices {
namespace {

using fp_models::Alternative;
using fp_models::Choice;
using fp_models::Freedom;

constexpr std::array rewriting{Manner::as_written, Manner::fused, Manner::approximate};

bool fuses(const ir::Kernel& kernel, const Choice& choice, const Alternative& alternative) {
  return (choice.freedom == Freedom::contraction || choice.freedom == Freedom::builtin) &&
         alternative.formula && !alternative.formula->guarded &&
         kernel[alternative.formula->result].code == ir::Opcode::fma;
}

// A device cannot hold a formula against the true value, so only those count that are inside the envelope by
// their form.
bool approximates(const ir::Kernel& kernel, const Choice& choice, const Alternative& alternative) {
  if (choice.freedom == Freedom::reassociation) return alternative.formula && !alternative.formula->guarded;
  const fp_models::Builtin* builtin = fp_models::builtin_of(kernel[choice.ops[0]]);
  const fp_models::Accuracy& accuracy = choice.envelope.accuracy;
  if (builtin == nullptr || (accuracy.ulps < 2 && accuracy.absolute == 0 && !accuracy.is_unbounded()))
    return false;
  if (builtin->has(fp_models::quotient)) return alternative.formula.has_value();
  return alternative.behaviour.ulps == 1 &&
         (accuracy.is_unbounded() || is_known_closely(kernel[choice.ops[0]]));
}

}  // namespace

fp_models::Platform platform_for(const fp_models::Model& model, Manner manner) {
  fp_models::Platform platform = fp_models::ieee(model);
  for (const fp_models::ChoiceId id : model.choices.ids()) {
    const Choice& choice = model.choices[id];
    if (manner == Manner::as_written || choice.dormant || choice.ops.size() != 1 ||
        model.kernel[choice.ops[0]].type == ir::Type::f16)
      continue;
    const auto found = std::ranges::find_if(choice.alternatives, [&](const Alternative& each) {
      return each.sane && !(each.formula && each.formula->needs_narrow) &&
             (manner == Manner::fused ? fuses : approximates)(model.kernel, choice, each);
    });
    if (found != choice.alternatives.end()) platform[id] = found - choice.alternatives.begin();
  }
  return platform;
}

std::string_view name_of(Manner manner) {
  constexpr std::array names{"as written", "fused", "approximate", "as built"};
  return names.at(static_cast<std::size_t>(manner));
}

Rewrites::Rewrites(const Catalog& catalog, std::filesystem::path folder) : folder_(std::move(folder)) {
  Files files;
  for (const auto& [key, known] : catalog.kernels) {
    if (known.code == nullptr) {
      unwritten[key] = known.source == nullptr
                           ? "it comes from a binary; if the program keeps a cache of them, empty it"
                           : "cldrift cannot compile it";
      continue;
    }
    if (const auto others = known.source->other_builds.find(key.name);
        others != known.source->other_builds.end()) {
      unwritten[key] = fmt::format(
          "it may be other code {}, and this device's macros are not known; state them with -D or -U in the "
          "program's build options, or use two devices",
          others->second.example);
      continue;
    }
    try {
      add(known, files);
    } catch (const Unwritable& what) {
      unwritten[key] = fmt::format("it has {}", what.what());
    }
  }
  for (const auto& [path, stand_ins] : files) support::write_file(path, source_of(stand_ins));
}

// A device builds one file for each manner and program, and so keeps it in its cache while the pinned kernels
// change.
void Rewrites::add(const KnownKernel& known, Files& files) {
  const fp_models::Model model = fp_models::mark(*known.code, {});
  Words types;
  for (const KnownKernel::Parameter& parameter : known.parameters) types.push_back(parameter.type);
  // The IR does not keep that word, and code that counts on lock step needs it.
  const bool is_volatile = known.source->file.text.find("volatile") != std::string::npos;
  std::map<Manner, StandIn> texts;
  for (const Manner manner : rewriting)
    texts[manner] = stand_in_for(model, platform_for(model, manner), types, is_volatile);
  const unsigned version = std::clamp(known.code->language_version, 120U, 300U);
  for (const Manner manner : rewriting) {
    const bool is_own = manner == Manner::as_written || texts[manner] != texts[Manner::as_written];
    const std::string path = folder_ / fmt::format("{}-{}-{}.cl", known.key.program, version,
                                                   is_own ? static_cast<int>(manner) : 0);
    lines_[known.key][manner] = fmt::format("{} {} -cl-std=CL{}.{} {}\n", known.key.program, known.key.name,
                                            version / 100, version / 10 % 10, path);
    if (is_own) files[path].push_back(texts[manner]);
    if (is_own) changing_.insert(manner);
  }
  written.insert(known.key);
  for (const Choice& choice : model.choices) {
    const ir::Op& op = model.kernel[choice.ops.empty() ? ir::ValueId{} : choice.ops[0]];
    if (choice.freedom == Freedom::builtin && op.code == ir::Opcode::call &&
        choice.envelope.accuracy.is_in_ulps() && !is_known_closely(op))
      unmoved.insert(fmt::format("'{}' of {}", op.name, op.type == ir::Type::f64 ? "doubles" : "halves"));
    if (choice.freedom == Freedom::sampling)
      unmoved.insert(fmt::format("the sampling in '{}'", known.key.name));
  }
  if (!std::ranges::all_of(model.choices, &Choice::dormant)) with_choices.insert(known.key);
}

Rewrites::Plan Rewrites::plan(Manner manner, const KernelKeys& pinned) const {
  Plan plan{folder_ / "plan"};
  std::string text;
  for (const auto& [key, lines] : lines_) {
    if (manner == Manner::as_built && !pinned.contains(key)) continue;
    text += lines.at(pinned.contains(key) ? Manner::as_written : manner);
    plan.replaced.insert(key);
  }
  support::write_file(plan.path, text);
  return plan;
}

}  // namespace cldrift::devices
