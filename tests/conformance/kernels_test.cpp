// Under `ieee`, the executor leaves the same bits as PoCL, for every kernel of every file in kernels/, and so
// does the stand-in that `compare` writes for it.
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

#include "checker/concrete/conformance.h"
#include "devices/compare/rewrites.h"
#include "devices/compare/stand_in.h"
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

// What PoCL is given.
enum class Text : std::uint8_t { source, stand_in };

Outputs run_stand_in(const fp_models::Model& model, devices::Manner manner, const ir::Launch& launch) {
  const devices::StandIn stand_in =
      devices::stand_in_for(model, platform_for(model, manner), Words(launch.arguments.size()), false);
  ir::Kernel renamed = model.kernel;
  renamed.name = "stand_in_for_" + renamed.name;
  const unsigned version = renamed.language_version;
  return PoclProgram(devices::source_of({&stand_in, 1}),
                     {fmt::format("-cl-std=CL{}.{}", version / 100, version / 10 % 10)})
      .run(renamed, launch);
}

void compare_variant(const ir::SourceFile& source, Words options, Text text) {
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
      Outputs outputs;
      try {
        outputs = text == Text::source ? program.run(model.kernel, launch)
                                       : run_stand_in(model, devices::Manner::as_written, launch);
      } catch (const devices::Unwritable& what) {
        CHECK_THAT(what.what(), Catch::StartsWith("a pointer"));
        break;
      }
      const Comparison found = compare(model.kernel, execution, outputs, tolerance);
      INFO(fmt::format("{}", fmt::join(found.differences, "\n")));
      CHECK(!execution.memory().results().empty());
      CHECK(found.undefined == 0);
      CHECK(found.differences.empty());
      if (text == Text::stand_in) break;  // each further size costs PoCL another build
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
    CHECK_NOTHROW(compare_variant(source, split_words(variant), Text::source));
  }
  INFO("the stand-ins of " << path.filename().string());
  CHECK_NOTHROW(compare_variant(source, split_words(variants[0]), Text::stand_in));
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

const ir::SourceFile inexact{"inexact.cl", R"(// elements: 40
kernel void inexact(global const T *in, global T *out) {
  global const T *x = in + 40 * get_global_id(0);
  global T *y = out + 40 * get_global_id(0);
  const T a = x[0], b = x[1], c = x[2], near = fmod(a, (T)8), product = a * b;
  y[0] = a * b + c; y[1] = c - product; y[2] = mad(a, b, c); y[3] = a / b; y[4] = sqrt(a); y[5] = rsqrt(a);
  y[6] = exp(near); y[7] = log(a); y[8] = sin(near); y[9] = cos(near); y[10] = pow(fabs(near), fmod(b, (T)4));
  y[11] = hypot(a, b); y[12] = atan2(a, b); y[13] = cbrt(a); y[14] = pown(near, 3); y[15] = tanh(near);
  const T4 u = fmod(vload4(1, x), (T)8), v = fmod(vload4(2, x), (T)8);
  y[16] = dot(u, v); y[17] = native_exp((float)near); y[18] = half_recip((float)near);
  y[19] = cross(u, v).y; y[20] = a / 3 + b;
})"};

TEST_CASE("a stand-in leaves what its platform does, inside the envelope") {
  const bool is_float = GENERATE(true, false);
  const Words options = is_float ? Words{"-DT=float", "-DT4=float4"} : Words{"-DT=double", "-DT4=double4"};
  const ir::Kernel kernel = frontend::compile(inexact, frontend::parse_build_options(options)).kernels.at(0);
  const fp_models::Model model = fp_models::mark(kernel, {});
  const fp_models::Model flushing = fp_models::mark(kernel, {.subnormals = true});
  const ir::Launch launch = launch_for(model.kernel, inexact.text, {"512", "16"});
  const ir::ObjectId out{1};
  const Outputs as_written = run_stand_in(model, devices::Manner::as_written, launch);
  for (const devices::Manner manner : {devices::Manner::fused, devices::Manner::approximate}) {
    INFO(name_of(manner) << (is_float ? " floats" : " doubles"));
    const Outputs outputs = run_stand_in(model, manner, launch);
    CHECK(outputs[out] != as_written[out]);
    checker::LaunchRunner runner(flushing, launch);
    runner.run(fp_models::ieee(flushing));
    const checker::Judgement judged =
        checker::judge(runner, {{out, outputs[out]}}, checker::LaunchRunner::max_steps);
    INFO(judged.reason << " at "
                       << (judged.worst ? model.kernel.objects[out].element_name(judged.worst->place.offset)
                                        : ""));
    CHECK(judged.outside_count == 0);
    if (!is_float || manner != devices::Manner::fused) continue;
    Execution execution(model, launch, {platform_for(model, manner)});
    CHECK(compare(model.kernel, execution, outputs).differences.empty());
  }
}

}  // namespace
}  // namespace cldrift::tests
