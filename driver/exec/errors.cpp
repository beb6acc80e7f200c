// What becomes of a unit that gives no kernel: an error, or a word on why it is skipped.
#include <fmt/core.h>

#include "driver/exec/scheduler.h"
#include "frontend/embedded/other_languages.h"
#include "frontend/names.h"

namespace cldrift::driver {
namespace {

namespace embedded = frontend::embedded;
using embedded::Use;

constexpr std::string_view to_capture = "`cldrift capture -- PROGRAM` records it as the host builds it";

const char* in_words(Use use) {
  switch (use) {
    case Use::joined: return "the host joins it with other text";
    case Use::conditional: return "the host's preprocessor picks its parts";
    case Use::ambiguous: return "hosts read its trigraph or NUL in different ways";
    case Use::stringified: return "a macro makes it";
    default: return "the host fills it in";
  }
}

report::Place start_of(const embedded::Program& program) {
  const embedded::Host& host = *program.host;
  const unsigned line = embedded::line_at(host.lines, program.start);
  return {host.file.path, line, program.start - host.lines[line - 1] + 1};
}

// A string that does not compile may be a part of a program, unless the user has named it or annotated it.
std::optional<std::string> why_unchecked(const Unit& unit, const Outline& outline) {
  const embedded::Program& program = *unit.program;
  const bool is_broken = outline.kernels.empty() && !outline.errors.empty();
  if (unit.is_template() ||
      (is_broken && (program.use != Use::as_written || embedded::has_fields(program.source.text))))
    return fmt::format("this kernel is a template and is not checked, since {}; {}", in_words(program.use),
                       to_capture);
  if (!is_broken || unit.was_named || program.source.text.find("cldrift:") != std::string::npos)
    return std::nullopt;
  return fmt::format(
      "this kernel is not checked, since its string does not compile alone ({}); `cldrift init` looks for "
      "what it lacks, and {}",
      outline.errors[0].message, to_capture);
}

// Clang's errors would only mislead about a file that is no OpenCL C at all.
std::optional<std::string> why_foreign(const Project& project, const Unit& unit) {
  try {
    const ir::SourceFile file{unit.path, project.text_of(unit)};
    if (std::optional<std::string> other = embedded::other_language_in(file)) return other;
    const std::optional<embedded::Language> language = embedded::language_of(unit.path);
    const bool may_be_opencl = unit.path.ends_with(".h") || unit.path.ends_with(".inc") ||
                               !frontend::kernel_heads_in(file.text).empty() ||
                               frontend::mentions(file.text, "get_global_id");
    if (language == embedded::Language::python || (language && !may_be_opencl))
      return "this host program has no OpenCL kernel in its strings; name the kernels' own files, or let "
             "`cldrift capture -- PROGRAM` record what it builds";
  } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): the outline has its own errors
  }
  return std::nullopt;
}

}  // namespace

void take_errors(const Project& project, const Unit& unit, Checked& checked) {
  const Outline& outline = checked.outline;
  report::File& file = checked.file;
  const report::Place top{unit.path, 1, 1};
  if (const std::optional<std::string> why = unit.program ? why_unchecked(unit, outline) : std::nullopt) {
    file.notices.push_back({start_of(*unit.program), *why});
    file.skipped.push_back(file.notices.back());
  } else if (outline.errors.empty()
                 ? outline.contents == frontend::Contents::fragment
                 : !unit.was_named && !unit.program && project.is_fragment(unit, outline.contents)) {
    file.skipped.push_back(
        {top, outline.errors.empty()
                  ? "this file has no kernel"
                  : "this file has no kernel, and does not compile alone: " + outline.errors[0].message});
  } else if (const std::optional<std::string> foreign = outline.kernels.empty() && !outline.errors.empty()
                                                            ? why_foreign(project, unit)
                                                            : std::nullopt) {
    file.errors.push_back(to_report(frontend::error_at(unit.path, 0, *foreign)));
  } else {
    std::ranges::transform(outline.errors, std::back_inserter(file.errors), to_report);
  }
  if (unit.program && unit.program->use == Use::joined && !outline.kernels.empty())
    file.notices.push_back(
        {start_of(*unit.program),
         fmt::format("this string is checked without the text that the host joins it with; {}", to_capture)});
}

}  // namespace cldrift::driver
