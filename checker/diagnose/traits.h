// What a kernel and each of its findings compute, whatever their names, their places and their files.
#pragma once

#include "fp_models/model.h"
#include "report/report.h"

namespace cldrift::checker {

// Gives the kernel its fingerprint and its signature, and each finding its fingerprint, shape and freedoms.
void add_traits(const fp_models::Model& model, report::Kernel& kernel);

}  // namespace cldrift::checker
