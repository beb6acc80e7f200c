// A repair as a list of steps, and the source that comes of taking them.
#pragma once

#include <variant>

#include "frontend/syntax.h"
#include "report/report.h"

namespace cldrift::repair {

using frontend::Point;
using frontend::Stretch;
using frontend::Syntax;
using Words = std::vector<std::string>;
using Files = std::map<std::string, ir::SourceFile>;  // by identity

// New text, or old text that is kept together with the rewrites inside it.
using Part = std::variant<std::string, Stretch>;
using Parts = std::vector<Part>;

// Every position in a plan is one of the unedited source, so steps can be taken in any combination.
struct Rewrite {
  Stretch text;
  Parts parts;
  unsigned anchor = 0;  // the offset that the new text stands for
  unsigned depth = 0;   // of two rewrites of the same text, the deeper is inside the other
};

struct Step {
  std::string message;
  std::optional<Rewrite> rewrite;
  Words add_options;
  Words drop_options;
  bool keeps_arithmetic = false;  // its rewrite only takes latitude away, or renews the math library
  Words sections;                 // of the math library, which its rewrite needs
  bool includes_math = false;     // by the header's name, and not by a copy of them
  bool clamps =
      false;  // so it changes every value outside a domain, and not only those that rounding put there
};

struct Plan {
  std::vector<Step> steps;

  // Leaves out each step that it has already, or whose text another step rewrites. False if that is all. A
  // call of the math library may still follow a lesser edit of its text, and then takes that one's place.
  bool add(const std::vector<Step>& more);
  // The steps with a rewrite whose place no other has taken.
  std::vector<const Step*> edits() const;
  // An option that one step adds and another drops is dropped.
  Words options_from(const Words& given) const;
};

// The files that a plan edits, once it is carried out.
class Draft {
 public:
  Draft(const Files& originals, const Plan& plan);

  Files files;
  std::vector<report::Edit> edits;

  // Where a byte of the edited source came from.
  Point origin(const Point& edited) const;

 private:
  struct Piece {
    unsigned start;
    unsigned origin;
    bool is_kept;
  };
  class Writer;
  std::map<std::string, std::vector<Piece>> pieces_;
};

// Lines end as Clang ends them, and lines and columns count from 1.
unsigned offset_of(std::string_view text, unsigned line, unsigned column);
report::Place place_at(const ir::SourceFile& file, unsigned offset);

// What the steps do, in one sentence, and where the first of them is.
report::Fix describe(const Files& originals, const Words& options, const Plan& plan);

}  // namespace cldrift::repair
