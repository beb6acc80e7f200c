"""Launches a stencil on the inner cells of a row, with a global offset that skips its halo.

With `tiles`, it launches a quarter of them at a time.
"""
import sys

import numpy
import pyopencl

SOURCE = """
kernel void smooth(global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] = x[i - 2] * x[i + 2] + x[i];
}
"""
context = pyopencl.create_some_context(interactive=False)
queue = pyopencl.CommandQueue(context)
row = numpy.linspace(0.5, 1.7, 68, dtype=numpy.float32)
flags = pyopencl.mem_flags.COPY_HOST_PTR
x, y = pyopencl.Buffer(context, flags, hostbuf=row), pyopencl.Buffer(context, flags, hostbuf=0 * row)
smooth = pyopencl.Program(context, SOURCE).build().smooth
width = 16 if "tiles" in sys.argv else 64
for first in range(2, 66, width):
    smooth(queue, (width,), (16,), x, y, global_offset=(first,))
pyopencl.enqueue_copy(queue, row, y)
print(row.sum())
