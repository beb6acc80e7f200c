// What a user states about inputs, launches and results, as written: on the command line, or beside a kernel.
#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ir/number.h"
#include "ir/polynomial.h"

namespace cldrift::ir {

// A mistake in what the user wrote. Its message names the cause.
struct InputError : std::runtime_error {
  explicit InputError(const std::string& message, unsigned at = 0) : std::runtime_error(message), line(at) {}
  unsigned line;  // of the annotation at fault, if it is one
};

// `x`, `params[3]` or `s.dt`.
struct Name {
  std::string argument;
  std::string path;
  unsigned line = 0;

  std::string text() const { return argument + path; }
  bool is_of_launch() const { return argument.find('-') != std::string::npos; }  // `global-size.x`
  auto operator<=>(const Name&) const = default;
};

// Its decimals stay text until the type that they are rounded to is known.
struct RangeRequest {
  Name name;
  std::string low;
  std::string high;
};

// `lo < hi`, or `n > 0`.
struct RelationRequest {
  Name left;
  std::uint8_t relations = 0;  // a mask of ir::Relation
  std::optional<Name> right;
  std::string number;  // in its place
};

// `pitch >= 4 * global-size.x`, as its left side less its right one; or `n % local-size.x == 0`.
struct LaunchRelationRequest {
  Polynomial<Name> difference;
  std::uint8_t relations = 0;
  std::optional<Polynomial<Name>> modulus;
  unsigned line = 0;

  std::vector<Name> names() const;  // of arguments
};

// `pressure <= 1.2 * density`, as a multiple of its left side less its right one.
struct ElementRelationRequest {
  struct Term {
    Real factor = 0;
    std::vector<Name> factors;
  };
  std::vector<Term> terms;
  std::uint8_t relations = 0;
  unsigned line = 0;

  std::vector<Name> names() const;
};

// What the channels of an image hold.
enum class ImageFormat : std::uint8_t { float32, half, unorm8, unorm16, snorm8, snorm16 };
std::string_view name_of(ImageFormat format);
struct FormatRequest {
  Name image;
  ImageFormat format = ImageFormat::float32;
};

enum class Shape : std::uint8_t { any, unit, increasing, distinct, scratch };
struct ShapeRequest {
  Name name;
  Shape shape = Shape::any;
};

struct Tolerance {
  enum class Kind : std::uint8_t { abs, rel, ulp };

  Kind kind = Kind::abs;
  Real amount = 0;

  bool accepts(Scalar scalar, Bits a, Bits b) const;
};
struct ToleranceRequest {
  Name buffer;  // every buffer, if its argument is empty
  Tolerance tolerance;
};

// How far a function that OpenCL does not bound may be from its true value.
struct AccuracyRequest {
  std::string function;
  Tolerance error;
  unsigned line = 0;
};

using Extent = std::array<std::uint64_t, 3>;
struct Size {
  unsigned dimensions = 1;
  Extent extent{1, 1, 1};
};

struct Request {
  std::vector<RangeRequest> ranges;
  std::vector<RelationRequest> relations;
  std::vector<LaunchRelationRequest> launch_relations;
  std::vector<ElementRelationRequest> element_relations;
  std::vector<ShapeRequest> shapes;
  std::vector<FormatRequest> formats;
  std::vector<ToleranceRequest> tolerances;
  std::optional<Size> local_size;
  std::optional<Size> global_size;
  std::vector<unsigned> sub_group_sizes;
  std::vector<AccuracyRequest> accuracies;

  std::vector<Name> names() const;
};

// The words that an annotation can start with.
inline constexpr auto annotation_verbs = std::to_array<std::string_view>(
    {"range", "assume", "tolerance", "local-size", "global-size", "sub-group-size", "unit", "increasing",
     "distinct", "format", "scratch", "accuracy"});

// These throw InputError.
RangeRequest parse_range(std::string_view text);                     // x=[0,1] or n=64
Size parse_size(std::string_view text);                              // 64 or 16x16
ToleranceRequest parse_tolerance(std::string_view text);             // abs:1e-6, out=ulp:4 or 0
AccuracyRequest parse_accuracy(std::string_view text);               // native_sin=abs:1e-6
FormatRequest parse_format(std::string_view text);                   // in=float
std::vector<unsigned> parse_sub_group_sizes(std::string_view text);  // 32,64
// Adds what follows "cldrift:" in a comment.
void parse_annotation(std::string_view text, unsigned line, Request& request);

}  // namespace cldrift::ir
