"""A PyOpenCL program whose kernels are free of races only for some arguments. With `break`, one launch has others."""
import sys

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void rows(global int *out, int pitch)
{
    out[get_global_id(1) * pitch + get_global_id(0)] = get_global_id(1);
}

kernel void scatter(global const int *order, global int *out)
{
    out[order[get_global_id(0)]] = get_global_id(0);
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 1 << 16)
for width, pitch in (8, 8), (16, 20), (32, 24 if "break" in sys.argv else 32):
    program.rows(queue, (width, 4), None, out, np.int32(pitch))
for count in 2000, 3000:
    order = np.arange(count, dtype=np.int32)[::-1].copy()
    if "break" in sys.argv and count == 3000:
        order[-1] = order[0]
    program.scatter(queue, (count,), None, cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=order), out)
queue.finish()
print("done")
