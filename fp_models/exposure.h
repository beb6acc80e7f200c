// What the choices can reach. The dependence engine works it out, and the other engines build on it.
#pragma once

#include <vector>

#include "fp_models/model.h"

namespace cldrift::fp_models {

// How far two platforms' values can be apart, given that all earlier decisions agreed.
enum class Taint : std::uint8_t { none, zero_sign, value };

// A decision is an operation with a discrete result: a comparison, a conversion to integer, an address, a
// texel. Two runs can part nowhere else, so each is a site, and what follows it may assume that it agreed.
struct Exposure {
  ir::IndexVector<ValueId, bool> is_decision;  // and exposed
  // Of a decision's result, it is `none`; of a store, it is that of what it leaves in memory.
  ir::IndexVector<ValueId, Taint> taint;
  ir::IndexVector<ValueId, std::vector<ValueId>> earlier_writes;
};

// Whether the sign of a zero in this argument can change more than the sign of a zero result.
bool shows_zero_sign(const Model& model, ValueId id, std::size_t arg);

// What an image read may give outside the image. The border is black, and its alpha is 1 in formats such as
// CL_R, which have none (OpenCL C, "Determining the Border Color or Value").
std::vector<Bits> border_values(const ir::Op& read);

}  // namespace cldrift::fp_models
