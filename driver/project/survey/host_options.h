// Reads build options out of one host program or build file.
#pragma once

#include "driver/project/survey/offers.h"

namespace cldrift::driver {

// The numbers and words that names stand for. A name that is set in two ways has no value.
using Constants = std::map<std::string, std::optional<std::string>>;

void add_constants(const ir::SourceFile& host, frontend::embedded::Language language, Constants& constants);

// From `-D` and `-cl-` options and `#define` lines in its strings. `elsewhere` serves for the names that it
// does not set itself.
std::vector<Offer> options_in_host(const ir::SourceFile& host, frontend::embedded::Language language,
                                   const Constants& elsewhere);

bool is_build_file(const support::Path& path);
std::vector<Offer> options_in_build_file(const ir::SourceFile& file);

}  // namespace cldrift::driver
