// Finds annotations in comments. Whatever looks meant as one is read or refused, and never passed over.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cldrift::frontend {

// What follows "cldrift:" on a line of a comment.
struct Annotation {
  std::string text;
  std::string fault;   // why it cannot stand, if it cannot
  unsigned begin = 0;  // the bytes of its marker and its text
  unsigned end = 0;
  std::string file;
  unsigned line = 0;
};

// Without their files and lines, and with offsets into the comment.
std::vector<Annotation> annotations_in(std::string_view comment);

// A kernel that stands in a text as a comment, as an arm that is not compiled, or as a prototype.
struct HiddenKernel {
  std::string name;
  unsigned end = 0;
};
std::vector<HiddenKernel> kernels_hidden_in(std::string_view text);

}  // namespace cldrift::frontend
