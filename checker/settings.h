// How a kernel is to be checked.
#pragma once

#include <functional>

#include "fp_models/model.h"
#include "report/names.h"

namespace cldrift::checker {

enum class Effort : std::uint8_t { quick, normal, deep };

// With `bounds`, nothing searches, so no witness can hide a wrong proof. With `smt`, only the solvers settle
// exposed sites.
enum class Engines : std::uint8_t { all, bounds, smt };

// What one step of a check has done.
struct EngineRun {
  std::string engine;
  std::string task;
  unsigned proved = 0;  // operations, so the lanes of a vector count one by one
  unsigned witnessed = 0;
  double seconds = 0;
};

struct Settings {
  Effort effort = Effort::normal;
  Engines engines = Engines::all;
  bool symmetry = true;   // otherwise proofs expand every work-item
  bool is_trial = false;  // of an edit or an option: nobody will read the witnesses or the assumptions
  std::vector<report::Engine> solvers{report::Engine::z3,
                                      report::Engine::cvc5};  // they take turns in this order
  std::function<void(const EngineRun&)> observer;             // it hears nothing of a trial
};

// The same kernel, with the same arguments, built with other values of macros or for another local size.
struct Variant {
  std::string setting;  // "TILE=16, local-size=16x16"
  fp_models::Model model;
  std::optional<ir::Extent> local_size;
};
struct Variation {
  std::string parameters;  // "TILE or the local size"
  std::string own_setting;
  std::vector<Variant> others;
};

}  // namespace cldrift::checker
