// A profile: the platforms that one real device can be, from what it was measured to do in each situation.
#pragma once

#include <map>
#include <string>

#include "fp_models/platform.h"

namespace cldrift::fp_models {

struct Habit {
  std::string way;  // the alternative that gave the device's result most often
  double share = 0;
  std::uint64_t ulps = 0;  // the furthest that the device was from `ieee`
};

struct Device {
  std::string name;
  std::string platform;
  std::string driver;
};

struct Profile {
  std::string name;
  std::optional<Device> device;  // without one it is `ieee`, which needs no measuring
  std::map<std::string, Habit> habits;
};

// All about a choice that a compiler goes by, such as "contraction: earlier product + value".
std::string situation_of(const Model& model, const Choice& choice);
// The name of an alternative in a profile.
std::string way_of(const Model& model, const Choice& choice, std::size_t alternative);

// The alternatives that a device may take at one choice, the likeliest first.
struct Ways {
  std::vector<std::uint8_t> alternatives;
  bool certain = false;  // it does exactly what the first does, on every input
};
Ways ways_at(const Model& model, const Choice& choice, const Profile& profile);
Platform likeliest_platform(const Model& model, const Profile& profile);

// Drops the choices at which two devices are certain to agree, and sets the `sides` of the others. Those keep
// their envelopes.
void confine(Model& model, const Profile& first, const Profile& second);

}  // namespace cldrift::fp_models
