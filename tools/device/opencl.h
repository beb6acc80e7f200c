// Runs launches through the OpenCL API, in this process.
#pragma once

#include <functional>
#include <memory>

#include <CL/cl.h>

#include "bundle.h"

namespace cldrift::device {

std::vector<cl_device_id> all_devices();
Identity identity_of(cl_device_id device);

class Session {
 public:
  Session(cl_device_id device, const std::vector<Program>& programs);

  // `built` is called between building the launch's programs and running them.
  Result run(const Launch& launch, const std::function<void()>& built);

 private:
  struct Built {
    std::shared_ptr<_cl_program> program;
    std::string errors;
  };

  const Built& build(std::size_t program);
  Result run(const Stage& stage, const std::vector<Outputs>& earlier);
  std::shared_ptr<void> make_object(const Argument& argument, Bytes& bytes) const;
  void read_back(cl_mem memory, const Argument& argument, Bytes& bytes) const;

  cl_device_id device_;
  const std::vector<Program>& programs_;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
  std::map<std::size_t, Built> built_;
};

}  // namespace cldrift::device
