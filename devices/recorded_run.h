// Starts a program with the capture layer loaded.
#pragma once

#include <csignal>
#include <map>
#include <string>
#include <vector>

namespace cldrift::devices {

struct RecordedRun {
  std::vector<std::string> command;
  std::map<std::string, std::string> settings;  // the layer's variables; its others are cleared
  std::string input;                            // files in place of this process's own streams, if any
  std::string output;
};

struct Ended {
  int status = 0;        // as a shell would give it
  int signal = 0;        // that ended the program
  int interruption = 0;  // a signal that this process got meanwhile
};

// While it exists, the signals that end a program wait until they are taken.
struct HeldSignals {
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  // Zero if none has come.
  int take() const;

  sigset_t held{};
  sigset_t before{};
};

// Throws ir::InputError.
Ended run_recorded(const RecordedRun& run, const HeldSignals& signals = {});

}  // namespace cldrift::devices
