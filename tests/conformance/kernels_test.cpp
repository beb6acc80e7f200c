// Under `ieee`, the executor leaves the same bits as PoCL, for every kernel of every file in kernels/.
//
//   // launch: 8x4 2x2          global and local size; there may be several such lines
//   // elements: 16             in each buffer, for each work-item
//   // variant: -DT=int         build options; the file is built once for each such line
//   // executor-only: -DX       build options that PoCL is not given
//   // sampler: 0x12            the bits of every sampler argument
//   // tolerance: 1e-4          instead of the same bits
//
// Every argument is filled with special and random values. The texels of a float image lie in [-1, 1].
#include <algorithm>
#include <sstream>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "frontend/includes.h"
#include "ir/question.h"
#include "tests/conformance/pocl.h"

namespace cldrift::tests {
namespace {

Words each_directive(const std::string& text, const std::string& name) {
  Words found;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    if (const std::string value = directive(line, name); !value.empty()) found.push_back(value);
  return found;
}

ir::Argument filled(const ir::Object& object, std::uint64_t elements, Values& values) {
  ir::Argument argument;
  if (object.role == ir::Role::value) elements = 1;
  if (object.role == ir::Role::image) {
    constexpr ir::Extent sizes{8, 5, 3};
    std::copy_n(sizes.begin(), object.image.dimensions + (object.image.is_array ? 1 : 0),
                argument.extent.begin());
    elements = argument.extent[0] * argument.extent[1] * argument.extent[2];
  }
  argument.size = elements * object.layout.size;
  argument.bytes.resize(argument.size);
  for (std::uint64_t start = 0; start < argument.size; start += object.layout.size) {
    for (const ir::Field& field : object.layout.fields) {
      const Type type = field.scalar.type;
      const bool texel = object.role == ir::Role::image && ir::is_float(type);
      const Bits bits = texel ? ir::round_to(type, values.between(-1, 1)) : values.next(type);
      std::memcpy(&argument.bytes[start + field.offset], &bits, ir::size_of(type));
    }
  }
  return argument;
}

ir::Launch launch_for(const ir::Kernel& kernel, const std::string& text, const Words& sizes) {
  const ir::Size global = ir::parse_size(sizes.at(0));
  ir::Launch launch{{global.dimensions, global.extent, ir::parse_size(sizes.at(1)).extent}};
  const std::uint64_t elements = launch.geometry.items() * std::stoul(directive(text, "elements"));
  Values values;
  for (const ir::Object& object : kernel.objects) {
    if (object.role == ir::Role::sampler)
      launch.arguments.add(argument_of<int>({std::stoi(directive(text, "sampler"), nullptr, 0)}));
    else if (object.is_argument())
      launch.arguments.add(filled(object, elements, values));
  }
  return launch;
}

void compare_variant(const ir::SourceFile& source, Words options) {
  const PoclProgram program(frontend::inline_includes(source, {}).text, options);
  std::ranges::copy(split_words(directive(source.text, "executor-only")), std::back_inserter(options));
  const std::vector<fp_models::Model> models = models_of(source, options);
  CHECK(!models.empty());
  const Real tolerance = std::stold("0" + directive(source.text, "tolerance"));
  for (const fp_models::Model& model : models) {
    for (const std::string& sizes : each_directive(source.text, "launch")) {
      const ir::Launch launch = launch_for(model.kernel, source.text, split_words(sizes));
      Execution execution(model, launch);
      INFO(model.kernel.name << " on " << sizes);
      if (execution.ending() != "cleanly") {
        const ir::ValueId last = execution.outcome().ended_at;
        FAIL_CHECK("line " << model.kernel.span_of(last).line << ": " << execution.ending() << " "
                           << model.kernel[last].name);
        continue;
      }
      const Comparison found = compare(model.kernel, execution, program.run(model.kernel, launch), tolerance);
      INFO(fmt::format("{}", fmt::join(found.differences, "\n")));
      CHECK(!execution.memory().results().empty());
      CHECK(found.undefined == 0);
      CHECK(found.differences.empty());
    }
  }
}

void compare_file(const std::filesystem::path& path) {
  const ir::SourceFile source{path, read_file(path)};
  REQUIRE(!directive(source.text, "launch").empty());
  Words variants = each_directive(source.text, "variant");
  variants.resize(std::max<std::size_t>(variants.size(), 1));
  for (const std::string& variant : variants) {
    INFO(path.filename().string() << " " << variant);
    CHECK_NOTHROW(compare_variant(source, split_words(variant)));
  }
}

TEST_CASE("the executor agrees with PoCL") {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry :
       std::filesystem::directory_iterator(CLDRIFT_SOURCE_DIR "/tests/conformance/kernels"))
    paths.push_back(entry.path());
  std::ranges::sort(paths);
  REQUIRE(!paths.empty());
  for (const std::filesystem::path& path : paths) {
    DYNAMIC_SECTION(path.stem().string()) { compare_file(path); }
  }
}

}  // namespace
}  // namespace cldrift::tests
