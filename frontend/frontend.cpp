#include "frontend/frontend.h"

#include <fmt/core.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include "frontend/codegen.h"
#include "frontend/flatten.h"
#include "frontend/fragments.h"
#include "frontend/lowering.h"
#include "ir/question.h"

namespace cldrift::frontend {

namespace {

void annotate(ir::Kernel& kernel, const KernelFacts& facts) {
  for (const Annotation& annotation : facts.annotations)
    ir::parse_annotation(annotation.text, annotation.line, kernel.annotations);
  for (const auto& [name, shape] : kernel.annotations.shapes)
    for (ir::Object& object : kernel.objects)
      object.is_scratch |=
          shape == ir::Shape::scratch && object.is_argument() && object.name == name.argument;
}

Contents contents_of(const ir::SourceFile& source, const Generated& generated) {
  if (generated.says_kernel || std::ranges::any_of(generated.errors, &Error::hides_text) ||
      mentions_kernels(source.text) || source.text.find('\0') != std::string::npos)
    return Contents::kernels;
  std::set<std::string> broken;
  for (const Error& error : generated.errors) broken.insert(error.file);
  const bool is_shown = std::ranges::all_of(broken, [&](const std::string& file) {
    return defines_no_kernel(look_up(file).empty() || file == source.path ? source.text : read_source(file));
  });
  return is_shown && (broken.empty() || defines_no_kernel(source.text)) ? Contents::fragment
                                                                        : Contents::unclear;
}

}  // namespace

Error error_at(const std::string& file, unsigned line, const std::string& message) {
  return {message, file, line, line != 0 ? 1U : 0U,
          fmt::format("{}{}: error: {}\n", file, line != 0 ? fmt::format(":{}:1", line) : "", message)};
}

struct Translation::State {
  ir::SourceFile source;
  BuildOptions options;
  llvm::LLVMContext context;
  Generated generated;
  std::optional<Outliner> outliner;
};

Translation::Translation(const ir::SourceFile& source, const BuildOptions& options)
    : doubles(options.doubles.value_or(Doubles::available)), state_(new State{source, options}) {
  Generated& generated = state_->generated;
  generated = generate(state_->context, source, options, doubles);
  lookups = generated.lookups;
  // `fmax(x, 0.0)` and `float4 * 0.1` compile only on a device without doubles, so that is the one meant.
  if (!generated.module && !options.doubles && !generated.facts.says_double &&
      std::ranges::none_of(generated.errors, &Error::hides_text)) {
    Generated single = generate(state_->context, source, options, Doubles::absent);
    lookups.insert(single.lookups.begin(), single.lookups.end());
    if (single.module) {
      generated = std::move(single);
      doubles = Doubles::absent;
    }
  }
  contents = contents_of(source, generated);
  errors = std::move(generated.errors);
  if (!generated.module) return;
  std::erase_if(generated.facts.kernels, [&](const KernelFacts& facts) {
    const llvm::Function* function = generated.module->getFunction(facts.symbol);
    return function == nullptr || function->isDeclaration();
  });
  const Outliner& outliner =
      state_->outliner.emplace(std::exchange(generated.tokens, {}), generated.facts, source.text);
  for (const KernelFacts& kernel : generated.facts.kernels) kernels.push_back(outliner.outline(kernel));
  for (const Annotation& loose : generated.facts.loose_annotations)
    errors.push_back(error_at(
        loose.file, loose.line,
        loose.fault.empty() ? "this annotation belongs to no kernel; put it just before one, or inside it"
                            : loose.fault));
}

Excerpt Translation::excerpt(std::size_t index) const {
  return state_->outliner.value().excerpt(state_->generated.facts.kernels.at(index), state_->source);
}

Translation::~Translation() = default;

std::variant<ir::Kernel, Error> Translation::lower(std::size_t index) {
  const Generated& generated = state_->generated;
  const KernelFacts& facts = generated.facts.kernels.at(index);
  try {
    ir::Kernel kernel =
        frontend::lower(flatten(*generated.module->getFunction(facts.symbol)), facts, generated.facts);
    kernel.options = state_->options.math;
    kernel.unoptimised = state_->options.unoptimised;
    kernel.language_version = state_->options.language_version;
    annotate(kernel, facts);
    return kernel;
  } catch (const ir::InputError& error) {
    if (error.line != 0) return error_at(facts.span.file->path, error.line, error.what());
    return error_at(facts.span.file->path, facts.span.line,
                    fmt::format("kernel '{}' {}", facts.name, error.what()));
  }
}

Program compile(const ir::SourceFile& source, const BuildOptions& options) {
  Translation translation(source, options);
  Program program{.errors = translation.errors};
  for (std::size_t i = 0; i < translation.kernels.size(); ++i) {
    std::variant<ir::Kernel, Error> lowered = translation.lower(i);
    if (auto* kernel = std::get_if<ir::Kernel>(&lowered))
      program.kernels.push_back(std::move(*kernel));
    else
      program.errors.push_back(std::get<Error>(lowered));
  }
  return program;
}

}  // namespace cldrift::frontend
