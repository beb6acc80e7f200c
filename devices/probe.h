// Measures what a device does in each situation that a profile knows.
#pragma once

#include "devices/bundle.h"
#include "driver/inputs/profiles.h"

namespace cldrift::devices {

// One expression whose last choice of a freedom is measured. It has inputs of its own, so that a compiler can
// share nothing between two forms.
struct Form {
  fp_models::Freedom freedom;
  std::string expression;
  std::string before;  // statements
  std::string after;
};

// The forms of one program.
struct Suite {
  std::string type;
  Words options;
  std::string preamble;
  unsigned samples = 0;
  std::vector<Form> forms;
};
// A suite may rest on what those before it have measured.
std::vector<Suite> probe_suites();

class Probe {
 public:
  Probe();

  const Bundle& bundle() const { return bundle_; }
  struct Measured {
    driver::ProfileFile file;
    Words left_out;  // the suites that did not run, and why
  };
  // Throws ir::InputError if nothing ran.
  Measured measure(const Results& results) const;

 private:
  struct Part {
    Suite suite;
    ir::Kernel kernel;
    std::vector<unsigned> lines;  // of each form's expression
    Stage stage;
    std::string launch;
  };
  struct Tally;
  static void count(const Part& part, const Result& result, const fp_models::Profile& known,
                    std::map<std::string, Tally>& tallies);

  void find_departures(const Results& results, Measured& measured) const;

  Bundle bundle_;
  std::vector<Part> parts_;
  std::map<std::string, Words> prescribed_;  // for each type, the launches that ask for its prescribed values
};

// A line for each freedom: whether the device takes it, and how. Then the departures.
std::string summary_of(const driver::ProfileFile& file);

}  // namespace cldrift::devices
