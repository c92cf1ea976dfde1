"""An OpenCL C kernel that Intel's CPU runtime gets wrong: see the rule `negation`."""

import sys

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void butterfly(global float2 *points, global const float *factors)
{
    size_t i = get_local_id(0);
    float2 p = points[i];
    float c = factors[i];
    p = (float2)(fma(c, p.y, p.x), fma(-c, p.y, p.x));
    barrier(CLK_LOCAL_MEM_FENCE);
    points[i] = (float2)(fma(c, p.y, p.x), fma(-c, p.y, p.x));
}"""

factors = np.arange(64, dtype=np.float32)
points = np.ones((64, 2), dtype=np.float32)
expected = points
for _ in range(2):
    x, y = expected.T
    expected = np.stack([x + factors * y, x - factors * y], axis=1)

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in (points, factors)]
cl.Program(context, SOURCE).build().butterfly(queue, (64,), (64,), *buffers)
cl.enqueue_copy(queue, points, buffers[0])

wrong = int((points != expected).sum())
print(f"{wrong} of {points.size} wrong")
sys.exit(wrong != 0)
