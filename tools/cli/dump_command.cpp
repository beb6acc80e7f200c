// `cldrift dump`.
#include <fmt/core.h>

#include "checker/dump.h"
#include "ir/print.h"
#include "tools/cli/job_options.h"

namespace cldrift::cli {
namespace {

std::string freedoms_at(const fp_models::Model& model, ir::ValueId op) {
  std::string text;
  for (const fp_models::ChoiceId id : model.choices_at[op])
    if (!model.choices[id].dormant) text += fmt::format(" [{}]", name_of(model.choices[id].freedom));
  return text;
}

struct Dump {
  JobOptions what;
  std::string form;
  std::string output;

  std::string text_of(const ir::Kernel& kernel, const driver::KernelTask& task) const {
    const fp_models::Model model = fp_models::mark(kernel, task.overrides);
    if (form == "symmetry")
      return checker::symmetry_text(model, ir::Question(kernel, task.request), task.settings);
    if (form == "smt") return checker::proof_queries(model, ir::Question(kernel, task.request));
    return ir::print(model.kernel, [&](ir::ValueId op) { return freedoms_at(model, op); });
  }

  int run() const {
    const driver::Job job = what.job();
    refuse_to_overwrite(job, output);
    std::string text;
    driver::for_each_kernel(driver::Project(job), [&](const driver::UnitKernel& of) {
      const ir::Kernel& kernel = of.kernel;
      const driver::KernelTask& task = of.task;
      text += (text.empty() ? "" : "\n") + text_of(kernel, task);
    });
    write(text, output);
    return exit_ran;
  }
};

}  // namespace

Command dump_command() {
  const auto dump = std::make_shared<Dump>();
  Command command{"dump",
                  "Show an intermediate form",
                  {{"form", &dump->form, "ir|symmetry|smt",
                    "The transition system, the parametric model, or the solvers' queries", true},
                   {"-o", &dump->output, "FILE", "Write to this file instead of standard output"}},
                  [dump] { return dump->run(); }};
  dump->what.declare_question(command);
  dump->what.declare_effort(command);
  return command;
}

}  // namespace cldrift::cli
