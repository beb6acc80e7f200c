#include "driver/driver.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>

#include "driver/examine.h"
#include "frontend/frontend.h"

namespace cldrift::driver {
namespace {

struct Compiled {
  report::File file;
  Task task;
  std::vector<ir::Kernel> kernels;  // those that the job asks for
};

void add_error(report::File& file, const frontend::Error& error) {
  file.errors.push_back({error.message, error.file, error.line, error.column, error.rendered});
}

Compiled compile(const std::string& path, const Job& job) {
  const frontend::BuildOptions options = frontend::parse_build_options(job.build_options);
  Resolved resolved{{.build_options = job.build_options}};
  driver::apply(job.statements, resolved);
  Compiled compiled{{.path = path, .build_options = job.build_options}, resolved.task};
  const auto contents = llvm::MemoryBuffer::getFile(path);
  if (!contents) {
    add_error(compiled.file,
              frontend::error_at(path, 0, "cannot read this file: " + contents.getError().message()));
    return compiled;
  }
  llvm::StringRef text = (*contents)->getBuffer();
  text.consume_front("\xef\xbb\xbf");  // Clang takes a byte-order mark too, but counts it as three columns
  compiled.task.source = {path, text.str()};
  frontend::Program program = frontend::compile(compiled.task.source, options);
  for (const frontend::Error& error : program.errors) add_error(compiled.file, error);
  compiled.kernels = std::move(program.kernels);
  std::erase_if(compiled.kernels, [&](const ir::Kernel& kernel) {
    return !job.kernels.empty() && std::ranges::count(job.kernels, kernel.name) == 0;
  });
  return compiled;
}

// A misspelt name would otherwise check something else than was meant, without a word.
void verify_names(const Job& job, const std::vector<Compiled>& all) {
  std::set<std::string> kernels;
  std::set<std::string> arguments;
  for (const Compiled& compiled : all) {
    if (!compiled.file.errors.empty()) return;  // the name may be in there
    for (const ir::Kernel& kernel : compiled.kernels) {
      kernels.insert(kernel.name);
      for (const ir::Object& object : kernel.objects)
        if (object.is_argument()) arguments.insert(object.name);
    }
  }
  for (const std::string& name : job.kernels)
    if (!kernels.contains(name)) throw ir::InputError(fmt::format("no kernel is named '{}'", name));
  for (const ir::Name& name : all.at(0).task.request.names())
    if (!arguments.contains(name.argument))
      throw ir::InputError(fmt::format("no kernel has an argument '{}'; there are {}", name.argument,
                                       fmt::join(arguments, ", ")));
}

std::vector<Compiled> compile_all(const Job& job) {
  std::vector<Compiled> all;
  all.reserve(job.paths.size());
  for (const std::string& path : job.paths) all.push_back(compile(path, job));
  verify_names(job, all);
  return all;
}

}  // namespace

report::Report check(const Job& job) {
  report::Report report{job.build_options};
  for (Compiled& compiled : compile_all(job)) {
    for (const ir::Kernel& kernel : compiled.kernels) {
      try {
        compiled.task.kernel = kernel.name;
        compiled.file.kernels.push_back(examine(kernel, compiled.task));
      } catch (const ir::InputError& error) {  // what was asked does not fit this kernel
        const ir::Span& span = kernel.spans[kernel.span];
        add_error(compiled.file, frontend::error_at(span.file->path, error.line != 0 ? error.line : span.line,
                                                    error.what()));
      }
    }
    report.files.push_back(std::move(compiled.file));
  }
  return report;
}

void for_each_kernel(const Job& job, const std::function<void(const ir::Kernel&, const Task&)>& visit) {
  for (Compiled& compiled : compile_all(job)) {
    std::string errors;
    for (const report::Error& error : compiled.file.errors)
      errors += "\n" + error.rendered.substr(0, error.rendered.size() - 1);
    if (!errors.empty()) throw ir::InputError(fmt::format("cannot compile {}{}", compiled.file.path, errors));
    for (const ir::Kernel& kernel : compiled.kernels) {
      compiled.task.kernel = kernel.name;
      visit(kernel, compiled.task);
    }
  }
}

}  // namespace cldrift::driver
