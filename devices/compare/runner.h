// Runs the program under the layer, as often as it is asked to, and keeps each trace for as long as it is
// used.
#pragma once

#include "devices/compare/measure.h"
#include "devices/compare/rewrites.h"
#include "devices/recorded_run.h"
#include "support/files.h"

namespace cldrift::devices {

// What one run is to be.
struct Setup {
  std::string name;
  std::string device;  // the program's own choice, if empty
  Manner manner = Manner::as_built;
};

struct Outcome {
  Run run;
  std::string failure;  // empty if the program ended with status 0 and its trace is whole
};

// The full name of the one device with this text in its own. Throws ir::InputError.
std::string device_named(const std::string& text);

class Runner {
 public:
  // `mebibytes` may be 0 for the default. `announce` hears of each run before it starts.
  Runner(Words command, unsigned mebibytes, std::function<void(const std::string&)> announce);

  // Throws ir::InputError if the program cannot be started.
  Outcome run(const Setup& setup, const Rewrites::Plan& plan = {});
  // The signal that told this process to stop, once one has come.
  int interruption();

  bool takes_const_results = false;
  unsigned count() const { return count_; }
  const std::filesystem::path& scratch() const { return scratch_.path; }

 private:
  std::string failure_of(const Run& run, const Ended& ended) const;

  HeldSignals signals_;  // they wait until the folder is gone
  support::TemporaryFolder scratch_;
  Words command_;
  std::uint64_t mebibytes_;
  std::function<void(const std::string&)> announce_;
  unsigned count_ = 0;
  int interruption_ = 0;
};

}  // namespace cldrift::devices
