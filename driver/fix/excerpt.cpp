#include "driver/fix/excerpt.h"

#include <algorithm>

namespace cldrift::driver {

// Another value of a macro may need any part of the file.
KernelExcerpt::KernelExcerpt(const UnitKernel& of)
    : compiled_(of.compiled),
      kernel_(of.kernel),
      identity_(frontend::identity_of(of.task.source.path)),
      excerpt_(of.task.vary.empty() ? compiled_.translation.excerpt(of.index)
                                    : frontend::Excerpt{of.task.source}),
      task_(of.task) {
  task_.source = excerpt_.source;
  task_.translation = compiled_.task.translation;
  task_.doubles = compiled_.translation.doubles;
}

repair::Plan KernelExcerpt::own_part(const repair::Plan& plan) const {
  repair::Plan own;
  std::ranges::copy_if(plan.steps, std::back_inserter(own.steps), [&](const repair::Step& step) {
    return !step.rewrite || step.rewrite->text.file != identity_ || excerpt_.keeps(step.rewrite->text.begin);
  });
  return own;
}

KernelExcerpt::Edited KernelExcerpt::edit(repair::Files files, const repair::Plan& plan) const {
  const repair::Plan own = own_part(plan);
  const auto attempt = [&](const ir::SourceFile& source) {
    files[identity_] = source;
    Edited result{{files, own}, task_};
    result.task.source = source;
    result.task = edited(std::move(result.task), result.draft.files);
    result.task.build_options = own.options_from(task_.build_options);
    return result;
  };
  Edited result = attempt(excerpt_.source);
  const ir::MathOptions options = options_of(result.task).math;
  const bool has_same_macros = defines_same_macros(options, kernel_.options);
  if (has_same_macros) result.task.other_builds.reset();
  const auto compile_edited = [&] {
    result.task.translation = translate(result.task);
    result.kernel = compile(result.task);
  };
  if (has_same_macros && result.draft.files.empty())
    result.kernel = kernel_;
  else
    compile_edited();
  if (!result.kernel && !has_same_macros) {  // another arm may call what the excerpt lacks
    result = attempt(compiled_.task.source);
    compile_edited();
  }
  if (!result.kernel) return result;
  result.kernel->options = options;
  result.kernel->says_double |= kernel_.says_double;
  return result;
}

KernelTask edited(KernelTask task, const repair::Files& files) {
  const std::string own = frontend::identity_of(task.source.path);
  for (const auto& [identity, file] : files) {
    if (identity == own)
      task.source.text = file.text;
    else
      task.edited_headers.push_back(file);
  }
  return task;
}

}  // namespace cldrift::driver
