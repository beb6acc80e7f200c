// Applies the NOLINT comments of a project to its findings, and lists those that have no use.
#pragma once

#include "driver/exec/scheduler.h"
#include "driver/gate/nolint.h"

namespace cldrift::driver {

class Silencer {
 public:
  explicit Silencer(const Project& project) : project_(project) {}

  // Empty if it cannot be read.
  const ir::SourceFile& source_at(const Unit& unit, const std::string& path);
  // A comment may stand at the place itself, at one of the finding's causes, or at a call that leads there.
  bool silences(const Unit& unit, const report::Finding& finding, const report::Occurrence& occurrence);
  // Ends the work on a unit.
  void list_nolints(const Unit& unit, Checked& checked);

 private:
  const std::vector<Nolint>& nolints_in(const Unit& unit, const std::string& path);

  const Project& project_;
  std::map<std::string, ir::SourceFile> sources_;
  std::map<std::string, std::vector<Nolint>> nolints_;
  std::set<const Nolint*> used_;  // by the unit at hand
};

}  // namespace cldrift::driver
