// Finds every way in which a device may build a file.
//
// Preprocessing is a function of the answers to the names that it asks about. So a device that answers as an
// earlier one did costs nothing, and one that takes the same arms costs no compilation.
#pragma once

#include <deque>

#include "frontend/build.h"

namespace cldrift::frontend {

class DeviceSurvey {
 public:
  struct Entry {
    std::unique_ptr<Build> build;
    bool is_supposed = false;  // only a compiler that is in no table builds the file so
    bool is_refused = false;   // the file is not for such a device
  };

  // The source must outlive it.
  DeviceSurvey(const ir::SourceFile& source, BuildOptions options);

  // The first is that of Clang's own macros.
  const std::vector<Entry>& entries() const { return entries_; }
  const Build* build_for(const Device& device) const;
  // The first use of a device's macro, if there is any.
  std::optional<ir::Span> first_question() const;

  Lookups lookups;
  std::vector<MacroUse> host_names;
  bool tests_math_options = false;
  bool is_complete = true;  // otherwise there were too many combinations

 private:
  // One run of the preprocessor.
  struct Trace {
    Device device;
    std::vector<MacroUse> questions;
    std::string arms;  // a digest of all that decides the text
    std::size_t entry = 0;
  };

  void compile_first();
  void explore();
  const Trace* trace_for(const Device& device) const;
  const Trace* add_trace(const Device& device, bool is_supposed);
  Trace trace_of(const Device& device, const MacroLog& log, bool is_supposed);
  void compile(const Trace& trace, bool is_supposed);
  bool is_refused(const Build& build) const;

  const ir::SourceFile& source_;
  BuildOptions options_;  // with the device of the first build
  std::vector<Entry> entries_;
  std::deque<Trace> traces_;
};

}  // namespace cldrift::frontend
