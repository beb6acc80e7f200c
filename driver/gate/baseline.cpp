#include "driver/gate/baseline.h"

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

#include "support/files.h"
#include "support/stored.h"

namespace cldrift::driver {
namespace {

namespace json = llvm::json;

constexpr int baseline_version = 1;

// Reads the members of an object. Each throws ir::InputError if it is absent or of another kind.
struct Reader {
  const json::Value& value;

  const json::Value& at(const char* key) const {
    const json::Value* member = value.getAsObject() != nullptr ? value.getAsObject()->get(key) : nullptr;
    if (member == nullptr) refuse(key);
    return *member;
  }
  std::string text(const char* key) const {
    if (!at(key).getAsString()) refuse(key);
    return at(key).getAsString()->str();
  }
  const json::Array& array(const char* key) const {
    if (at(key).getAsArray() == nullptr) refuse(key);
    return *at(key).getAsArray();
  }
  template <class Enum>
  Enum named(const char* key) const {
    const std::optional<Enum> known = report::named<Enum>(text(key));
    if (!known) refuse(key);
    return *known;
  }
  [[noreturn]] static void refuse(const char* key) {
    throw ir::InputError(fmt::format("'{}' is missing or wrong", key));
  }
};

}  // namespace

Baseline::Baseline(std::string path, IfAbsent if_absent)
    : path_(std::move(path)), folder_(support::full_path(path_).parent_path()) {
  if (std::uint64_t size = 0;
      if_absent == IfAbsent::start_empty && (llvm::sys::fs::file_size(path_, size) || size == 0))
    return;
  if (!llvm::sys::fs::exists(path_))
    throw ir::InputError(
        fmt::format("the baseline {0} does not exist; --write-baseline {0} makes it", path_));
  llvm::Expected<json::Value> parsed = json::parse(support::read_text(path_));
  try {
    if (!parsed) throw ir::InputError(llvm::toString(parsed.takeError()));
    const Reader root{*parsed};
    if (const std::int64_t version = root.at("cldrift-baseline").getAsInteger().value_or(0);
        version != baseline_version)
      throw ir::InputError(
          fmt::format("it has version {}, and this cldrift reads version {}", version, baseline_version));
    for (const json::Value& item : root.array("kernels")) {
      const Reader kernel{item};
      Entry& entry = entries_[{kernel.text("file"), kernel.text("variant"), kernel.text("kernel")}];
      entry = {kernel.named<report::Control>("control"), kernel.named<report::Results>("results")};
      for (const json::Value& finding : kernel.array("findings"))
        entry.findings[Reader{finding}.text("id")] = {Reader{finding}.text("check"),
                                                      Reader{finding}.named<report::Severity>("severity")};
    }
  } catch (const ir::InputError& error) {
    throw ir::InputError(fmt::format("cannot read {} as a baseline: {}", path_, error.what()));
  }
}

Baseline::Key Baseline::key_of(const report::File& file, const std::string& kernel) const {
  const std::string path = support::full_path(file.path).lexically_relative(folder_);
  return {json::isUTF8(path) ? path : json::fixUTF8(path), file.variant, kernel};
}

const Baseline::Entry* Baseline::find(const report::File& file, const report::Kernel& kernel) const {
  const auto found = entries_.find(key_of(file, kernel.name));
  return found != entries_.end() ? &found->second : nullptr;
}

void Baseline::forget(const report::File& file) {
  entries_.erase(entries_.lower_bound(key_of(file, "")), entries_.lower_bound(key_of(file, "\xff")));
}

// One line for each kernel and finding, in a fixed order, so that changes merge and review well.
void Baseline::record(const report::Report& report) {
  std::erase_if(entries_, [&](const auto& entry) {
    return !llvm::sys::fs::exists((folder_ / std::get<0>(entry.first)).string());
  });
  for (const report::File& file : report.files) {
    for (const report::Kernel& kernel : file.kernels) {
      Entry& entry = entries_[key_of(file, kernel.name)] = {kernel.control, kernel.results};
      for (const report::Finding& finding : kernel.findings)
        if (finding.silenced.value_or(report::Silence::baseline) == report::Silence::baseline)
          entry.findings[finding.id] = {std::string(name_of(finding.check)), finding.severity};
    }
  }
  std::string text;
  for (const auto& [key, entry] : entries_) {
    std::string findings;
    for (const auto& [id, finding] : entry.findings)
      findings += fmt::format(R"({}{}{{"id": {}, "check": {}, "severity": "{}"}})",
                              findings.empty() ? "" : ",", "\n  ", support::json_literal(id),
                              support::json_literal(finding.check), name_of(finding.severity));
    const auto& [file, variant, kernel] = key;
    text += fmt::format(
        R"({}{}{{"file": {}, "variant": {}, "kernel": {}, "control": "{}", "results": "{}", "findings": [{}]}})",
        text.empty() ? "" : ",", "\n ", support::json_literal(file), support::json_literal(variant),
        support::json_literal(kernel), name_of(entry.control), name_of(entry.results), findings);
  }
  support::write_file(
      path_, fmt::format("{{\"cldrift-baseline\": {}, \"kernels\": [{}\n]}}\n", baseline_version, text));
}

}  // namespace cldrift::driver
