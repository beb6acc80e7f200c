// `cldrift manual`.
#include <fmt/core.h>

#include "tools/cli/command.h"

namespace cldrift::cli {
namespace {

constexpr const char* ending = R"(.SH EXIT STATUS
.TP
0
The check ran, with or without warnings.
.TP
1
The gate failed.
.TP
2
The call was wrong, a file or kernel could not be checked, or there was nothing to check.
.SH ENVIRONMENT
.TP
.B CLDRIFT_CACHE_DIR
The folder of the cache. If it is empty, nothing is cached.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I cldrift.toml
Settings for the files in its folder and below.
.TP
.IR compile_commands.json ", " compile_flags.txt
Build options, as for clangd.
.SH SEE ALSO
.BR cldrift\-clangd " \-\-help, " cldrift\-device " \-\-help,"
and the pages in
.I share/doc/cldrift
of the installation.
)";

std::string roff(const std::string& text) {
  std::string escaped = "\\&";  // so that no line starts with a dot or a quote
  for (const char byte : text) {
    if (byte == '-') escaped += '\\';
    escaped += byte == '\\' ? "\\e" : (byte == '\'' ? "\\(aq" : std::string(1, byte == '\n' ? ' ' : byte));
  }
  return escaped;
}

std::string section_for(const Command& command) {
  std::string text =
      fmt::format(".SS cldrift {}\n{}.\n{}\n", roff(command.name), roff(command.help), roff(command.footer));
  for (const Option& option : command.options)
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(option.is_positional() ? "" : option.name),
                        roff(option.value_text()), roff(option.help));
  return text;
}

}  // namespace

Command manual_command() {
  return {"manual", "Print the man page", {}, [] {
            std::string text = fmt::format(
                ".TH CLDRIFT 1 \"\" \"cldrift {}\"\n.SH NAME\ncldrift \\- check that OpenCL kernels are "
                "portable\n"
                ".SH SYNOPSIS\n.B cldrift\n.IR COMMAND \" [\" OPTIONS ]\n.SH DESCRIPTION\n{}\n.SH COMMANDS\n",
                CLDRIFT_VERSION, roff(summary));
            for (const Command& command : all_commands()) text += section_for(command);
            write(text + ending);
            return exit_ran;
          }};
}

}  // namespace cldrift::cli
