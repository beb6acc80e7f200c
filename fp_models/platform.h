// A platform: one alternative for every choice.
#pragma once

#include "fp_models/model.h"

namespace cldrift::fp_models {

using Platform = ir::IndexVector<ChoiceId, std::uint8_t>;

inline Platform ieee(const Model& model) { return Platform(model.choices.size()); }

// Wherever a side cannot take the platform's alternative, it gets its likeliest. Without sides nothing
// changes.
Platform moved_to_side(const Model& model, Platform platform, std::size_t side);
// The platform that a search holds fixed: `ieee`, unless two profiles are compared.
Platform first_side(const Model& model);

// The choices at which a platform is not `ieee`.
std::vector<ChoiceId> departures(const Platform& platform);

Schedule schedule_of(const Model& model, const Platform& platform);

// What a platform does at one operation.
struct Evaluation {
  Behaviour behaviour;
  const Formula* formula = nullptr;  // its steps take the behaviour too
};

class Evaluations {
 public:
  Evaluations(const Model& model, const Platform& platform);
  Evaluation at(ValueId op) const;

 private:
  const Model& model_;
  const Platform& platform_;
  bool narrow_ = false;
};

}  // namespace cldrift::fp_models
