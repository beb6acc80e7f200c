// Makes the commands of cl_khr_command_buffer visible, by enqueuing them one by one through the layer.
#pragma once

namespace cldrift::layer {

void watch_command_buffers();

}  // namespace cldrift::layer
