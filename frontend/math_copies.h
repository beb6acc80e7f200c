// Finds the sections of cldrift_math.h in a text, whatever its layout and comments.
#pragma once

#include "frontend/raw_tokens.h"
#include "math/library.h"

namespace cldrift::frontend {

struct MathCopy {
  const math::Section* section = nullptr;
  unsigned begin = 0;
  unsigned end = 0;
  bool is_altered = false;  // it has the guard of the section but other text: of another release, or edited
};

// In order.
std::vector<MathCopy> math_copies_in(std::string_view text);

// Of its tokens and the letters in its comments, so that it survives a formatter.
std::uint32_t checksum_of(std::string_view section);

// Whether the section calls this function, or names this part of the library.
bool relies_on(const math::Section& section, std::string_view name);

}  // namespace cldrift::frontend
