// The findings and verdicts that a project has accepted. docs/ci.md describes the file.
#pragma once

#include <map>
#include <tuple>

#include "report/report.h"
#include "support/paths.h"

namespace cldrift::driver {

class Baseline {
 public:
  // All that the gate compares of one kernel in one build.
  struct Entry {
    support::Path file;  // absolute, with the links among its folders resolved
    std::string variant;
    std::string kernel;
    report::Control control = report::Control::undecided;
    report::Results results = report::Results::undecided;
    std::optional<report::Conditional> conditional;
    std::vector<report::Occurrence> findings;
    // The rest is known only of an entry that has a fingerprint.
    std::string fingerprint;
    std::string signature;
    std::vector<std::string> options;  // those that bear on arithmetic
    bool is_unsupported = false;
    std::vector<report::Output> outputs;
    std::optional<std::vector<std::string>> open_races;

    bool is_detailed() const { return !fingerprint.empty(); }
  };
  using Key = std::tuple<support::Path, std::string, std::string>;  // file, variant and kernel
  enum class IfAbsent : std::uint8_t { refuse, start_empty };

  // Throws ir::InputError.
  Baseline(std::string path, IfAbsent if_absent);

  static support::Path file_key(const support::Path& file);
  // Without its findings.
  static Entry entry_for(const report::File& file, const report::Kernel& kernel);
  const std::map<Key, Entry>& entries() const { return entries_; }
  std::vector<const Entry*> entries_of(const support::Path& key, const std::string& variant) const;

  // Forgets a file's kernels: those that it still has are about to be recorded.
  void forget(const report::File& file);
  // Replaces the entries of the report's kernels, drops those of files that are gone, and writes the file.
  void record(const report::Report& report);

 private:
  void add(Entry entry);

  std::string path_;
  support::Path folder_;
  std::map<Key, Entry> entries_;
};

}  // namespace cldrift::driver
