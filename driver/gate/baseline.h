// The findings and verdicts that a project has accepted. docs/ci.md describes the file.
#pragma once

#include <map>
#include <tuple>

#include "report/report.h"
#include "support/paths.h"

namespace cldrift::driver {

class Baseline {
 public:
  struct Finding {
    std::string check;
    report::Severity severity = report::Severity::low;
  };
  struct Entry {
    report::Control control = report::Control::undecided;
    report::Results results = report::Results::undecided;
    std::map<std::string, Finding> findings;  // by id
  };
  enum class IfAbsent : std::uint8_t { refuse, start_empty };

  // Throws ir::InputError.
  Baseline(std::string path, IfAbsent if_absent);

  const Entry* find(const report::File& file, const report::Kernel& kernel) const;
  // Forgets a file's kernels: those that it still has are about to be recorded.
  void forget(const report::File& file);
  // Replaces the entries of the report's kernels, drops those of files that are gone, and writes the file.
  void record(const report::Report& report);

 private:
  using Key = std::tuple<std::string, std::string, std::string>;  // file, variant and kernel
  Key key_of(const report::File& file, const std::string& kernel) const;

  std::string path_;
  support::Path folder_;
  std::map<Key, Entry> entries_;
};

}  // namespace cldrift::driver
