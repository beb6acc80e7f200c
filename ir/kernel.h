// One kernel as a transition system: locations, guarded edges, and SSA operations on typed memory objects.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/index.h"
#include "ir/op.h"
#include "ir/request.h"

namespace cldrift::ir {

enum class LocationId : std::uint32_t {};
enum class ObjectId : std::uint32_t {};

struct SourceFile {
  std::string path;
  std::string text;
};

struct Span {
  std::shared_ptr<const SourceFile> file;
  unsigned line = 0;  // line and column are those of the operator or the callee
  unsigned column = 0;
  unsigned point = 0;  // the same place, and the whole expression, as byte offsets
  unsigned begin = 0;
  unsigned end = 0;
  std::string function;
  std::optional<SpanId> caller;  // where `function` was inlined

  std::string_view text() const;
};

struct Field {
  std::uint32_t offset = 0;
  Scalar scalar;
  std::string suffix;        // ".x", ".dt" or ".m[2]"; empty for a lone scalar
  bool is_in_union = false;  // so its bytes may hold another member
};

// One element of a buffer, or one value. Fields are sorted and do not overlap; padding has none.
struct Layout {
  std::uint32_t size = 1;
  std::vector<Field> fields;

  // The field that covers this offset into an array of such elements.
  const Field* field_at(std::uint64_t offset) const;
};

enum class Space : std::uint8_t { private_memory, global, constant, local };
inline constexpr std::uint8_t any_space = 4;
enum class Role : std::uint8_t { variable, value, buffer, local_buffer, image, sampler };

struct ImageKind {
  std::uint8_t dimensions = 2;
  bool is_array = false;
  std::optional<ImageFormat> format;  // once marking has found it stated
};

// A kernel argument or a declared variable. An argument passed by value is an object too, read by loads.
struct Object {
  std::string name;
  Role role = Role::variable;
  Space space = Space::private_memory;
  std::uint64_t size = 0;  // zero where the launch decides
  Layout layout;           // of an image, its texel
  ImageKind image;
  std::optional<std::vector<std::uint8_t>> initial;
  bool is_scratch = false;
  bool folds_otherwise = false;  // `initial` holds other numbers on a device without doubles

  bool is_argument() const { return role != Role::variable; }
  bool is_input() const { return is_argument() && role != Role::local_buffer; }
  bool is_result() const { return space == Space::global && !is_scratch; }
  // "in[3].x", or "scale".
  std::string element_name(std::uint64_t offset) const;
};

// A pointer is its object in the top 16 bits and a biased offset below, so it compares and subtracts as
// usual.
inline constexpr unsigned pointer_shift = 48;
inline constexpr std::size_t max_objects = 0xfffe;
constexpr Bits address_of(ObjectId object) {
  return (Bits{index_of(object) + 1} << pointer_shift) + (Bits{1} << (pointer_shift - 1));
}
constexpr ObjectId object_at(Bits pointer) {
  return ObjectId{static_cast<std::uint32_t>(pointer >> pointer_shift) - 1};
}

struct Edge {
  std::optional<ValueId> guard;
  LocationId target{};
  std::vector<ValueId> values;  // one for each phi of the target
};

// The first edge whose guard holds is taken, and the last has no guard. Without edges, the work-item ends.
struct Location {
  std::vector<ValueId> phis;
  std::vector<ValueId> ops;
  std::vector<Edge> edges;
  bool unreachable = false;  // arriving at its end is undefined
};

// The build options that bear on arithmetic, as given: none has been made to imply another.
struct MathOptions {
  bool mad_enable = false;
  bool no_signed_zeros = false;
  bool unsafe_math = false;
  bool finite_math = false;
  bool fast_relaxed_math = false;
  bool denorms_are_zero = false;
  bool correctly_rounded = false;

  bool operator==(const MathOptions&) const = default;
};

// One scalar of an object.
struct Place {
  ObjectId object{};
  std::uint64_t offset = 0;

  auto operator<=>(const Place&) const = default;
};

struct Kernel {
  std::string name;
  SpanId span{};
  IndexVector<ObjectId, Object> objects;  // the arguments come first, in order
  IndexVector<ValueId, Op> ops;           // constants and `undefined` stand in no location
  IndexVector<LocationId, Location> locations;
  IndexVector<SpanId, Span> spans;
  std::optional<Extent> required_local_size;
  std::optional<unsigned> required_sub_group_size;
  std::vector<unsigned> sub_group_sizes;  // of the user's devices, once marking has found them stated
  MathOptions options;
  Request annotations;
  unsigned language_version = 120;
  bool unoptimised = false;  // that permits nothing new, but no profile measures it
  bool says_double = false;
  bool has_foreign_pragmas = false;  // on arithmetic, and not OpenCL's own: only some compilers heed them
  bool stores_undefined = false;     // such a store is left out
  bool has_partial_integer_ops =
      false;  // signed arithmetic, or a clamp: some operands give no defined result
  bool asks_linear_id = false;

  static constexpr LocationId entry{0};

  const Op& operator[](ValueId id) const { return ops[id]; }
  const Span& span_of(ValueId id) const { return spans[ops[id].span]; }
  std::optional<Bits> constant(ValueId id) const;
  // Reading a private `volatile` is a `select` of one value by a constant.
  bool is_volatile_read(ValueId id) const {
    return ops[id].code == Opcode::select && ops[id].internal && constant(ops[id].args[0]);
  }
  // The type that a load, store, atomic or image operation moves.
  Type access_type(const Op& op) const;
  // Every phi and operation that stands in a location.
  std::vector<ValueId> placed() const;
  bool contains(Opcode code) const;
  // Whether the kernel can tell the size of the launch along a dimension from 1.
  bool asks_about(unsigned dimension) const;
  // Whether it calls isnan, isinf or the like, or compares a value with itself or with an infinity.
  bool tests_for_nonfinite() const;
  bool is_test_for_nonfinite(const Op& op) const;
};

// Removes the operations whose results nothing uses, and numbers the rest densely, in an order that does not
// depend on the order of the kernel's parameters.
void prune(Kernel& kernel);

}  // namespace cldrift::ir
