// One launch, described by a few numbers: each input value is made on demand from a seed and its place.
#pragma once

#include <map>

#include "checker/generate/input_hints.h"
#include "checker/generate/input_roles.h"
#include "checker/generate/random.h"
#include "executor/run.h"
#include "ir/question.h"

namespace cldrift::checker {

using executor::Place;
using ir::Bits;
using ir::Real;

// clang-format off
enum class Style : std::uint8_t {
  unit, positive, mixed, hundreds, spread,  // random: [0, 1], [0.1, 2], [-10, 10], [0, 256], 2^-12 to 2^12
  plain, repeated, parallel,                // plain: apart; equal and opposite; vectors along one line
  extreme,                                  // the whole range of the type
};
// clang-format on
constexpr bool is_plain(Style style) { return style >= Style::plain && style <= Style::parallel; }

inline constexpr std::uint64_t largest_group = 1024;  // that devices have

// All that a kernel is checked against, shared by its samples.
struct Subject {
  const fp_models::Model& model;
  const ir::Question& question;
  InputHints hints{model};
  InputRoles roles{model};

  // What the question allows at a place; for a float without a range, every finite value.
  ir::Range range_at(Place place, ir::Scalar scalar) const;
  bool has_range_at(Place place) const { return question.range_at(place).has_value(); }
};

class Sample : public executor::Inputs {
 public:
  explicit Sample(const Subject& subject) : subject_(&subject) {}

  ir::Geometry shape;
  ir::Extent focus{};            // the position of the work-item that a search watches
  bool whole = false;            // it watches all of them instead
  std::uint64_t width = 1;       // what a host would pass as a size
  std::uint64_t setting = 0;     // seeds the integers passed by value
  std::uint64_t seed = 0;        // and this all other values
  std::uint64_t float_salt = 0;  // changes the floats alone
  bool blank = false;  // floats of buffers and images that are not pinned are zero, where they may be
  Style style = Style::positive;
  std::map<Place, Bits> pinned;
  std::map<Place, Bits> levels;  // by the place within an element: the value of that field in all the others

  const ir::Geometry& geometry() const override { return shape; }
  std::uint64_t size(ir::ObjectId buffer) const override;
  ir::Extent extent(ir::ObjectId image) const override;
  Bits value(Place place, ir::Scalar scalar) const override;
  bool is_untyped(ir::ObjectId buffer) const override { return !subject_->question.restricts(buffer); }

  // Before the relations between elements have moved it. Those move even a pinned value, if they must.
  Bits drawn_value(Place place, ir::Scalar scalar) const;

  bool meets(const ir::LaunchRelation& relation) const;
  bool meets_relations() const;
  // Changes sizes and integer arguments until the question's relations with the launch hold, if it can.
  bool settle();

  // The same arguments in the smallest launch that still holds the focus.
  Sample trimmed() const;

 private:
  Bits free_value(Place place, ir::Scalar scalar, std::uint64_t attempt) const;
  Bits fitting_value(Place place, ir::Scalar scalar) const;
  Bits related_value(const ir::ElementSystem& system, Place place) const;
  Bits constrained_value(Place place) const;
  Real unit_value(Place place) const;
  Real distinct_value(Place place, ir::Scalar scalar) const;
  Real increasing_value(Place place, ir::Scalar scalar) const;
  Real float_value(Place place, ir::Type type, Random& random) const;
  Real plain_float(Random& random) const;
  Real integer_argument(Place place, ir::Scalar scalar, Random& random) const;
  Real integer_element(Place place, ir::Scalar scalar, Random& random) const;

  const Subject* subject_;
};

// Draws launches that look like a real host's. Those of a low `round` are small.
Sample draw_sample(const Subject& subject, Random& random, unsigned round);
void draw_focus(Sample& sample, Random& random);

// A launch of so many groups of about this size, as far as the question leaves that open. Its integer
// arguments are the likeliest, in four variants.
struct Groups {
  std::uint64_t size;
  std::uint64_t count;
};
Sample sample_of_groups(const Subject& subject, Random& random, Groups groups, unsigned variant);

}  // namespace cldrift::checker
