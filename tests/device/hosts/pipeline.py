"""A PyOpenCL program: a generated kernel, then two kernels over one stream. It prints every result."""
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = """
#include "gain.h"
typedef struct { int count; float level; } Limits;

kernel void amplify(global const float *signal, global const float *bias, global float *louder)
{
    size_t i = get_global_id(0);
    louder[i] = GAIN * signal[i] + bias[i];
}

kernel void detect(global const float *sample, global int *alarm, Limits limits)
{
    size_t i = get_global_id(0);
    if (i < limits.count) alarm[i] = sample[i] > limits.level ? 100 : 0;
}

kernel void never_launched(global float *x) { x[0] = sqrt(x[1] * x[1] - x[2] * x[2]); }

kernel void brighten(read_only image2d_t picture, sampler_t sampler, global float *out)
{
    out[get_global_id(0)] = read_imagef(picture, sampler, (int2)(get_global_id(0), 0)).x * 3.0f;
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
program = cl.Program(context, SOURCE).build(["-I", "include", "-D", "STEPS=3"])
flags = cl.mem_flags

ramp = cl.array.to_device(queue, np.linspace(1, 2, 64, dtype=np.float32))
print((ramp * np.float32(0.3) + ramp).get().tobytes().hex())

signal = cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=np.linspace(0.5, 1.5, 64, dtype=np.float32))
bias = cl.Buffer(context, flags.COPY_HOST_PTR | flags.HOST_NO_ACCESS, hostbuf=np.linspace(-1, 0.25, 64, dtype="f4"))
stream, alarm = cl.Buffer(context, flags.READ_WRITE, 256), cl.Buffer(context, flags.READ_WRITE, 256)
# The first launch waits for the host, so a layer that waited for the launch would hang.
gate = cl.UserEvent(context)
done = program.amplify(queue, (64,), (16,), signal, bias, stream, wait_for=[gate])
for level in 0.25, 0.75:
    limits = np.array((64, level), dtype=[("count", "i4"), ("level", "f4")])
    done = program.detect(queue, (64,), (16,), stream, alarm, limits, wait_for=[done])
gate.set_status(cl.command_execution_status.COMPLETE)
alarms = np.empty(64, np.int32)
cl.enqueue_copy(queue, alarms, alarm, wait_for=[done])
print(alarms.tobytes().hex())

picture = cl.Image(context, flags.COPY_HOST_PTR, cl.ImageFormat(cl.channel_order.BGRA, cl.channel_type.UNORM_INT8),
                   shape=(2, 1), hostbuf=np.array([0, 0, 51, 255, 0, 0, 255, 255], np.uint8))
sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
program.brighten(queue, (2,), None, picture, sampler, stream).wait()
sys.exit(int(sys.argv[1]))
