// The bytes that a device gets for an image are those that the executor reads from it.
#include "ir/texel.h"

#include <cstring>

#include <catch2/catch.hpp>

#include "ir/launch.h"

namespace cldrift::tests {

TEST_CASE("a finite number beyond half stays finite in an image of halves") {
  ir::Object image{.role = ir::Role::image, .layout = {4, {{0, {ir::Type::f32}}}}};
  image.image.format = ir::ImageFormat::half;
  const float given = -1e30F;
  std::vector<std::uint8_t> bytes(sizeof given);
  std::memcpy(bytes.data(), &given, sizeof given);
  const ir::Argument stored{ir::stored_bytes(image, bytes)};
  CHECK(ir::float_value(ir::Type::f16, stored.read(0, ir::Type::f16)) ==
        ir::held_value(ir::ImageFormat::half, given));
}

}  // namespace cldrift::tests
