// run: f32 4194304 256
// A five-point stencil behind the everyday guard.
kernel void k(global float *out, global const float *in)
{
    int i = get_global_id(0), n = get_global_size(0);
    if (i >= 2048 && i < n - 2048)
        out[i] = in[i - 2048] + in[i - 1] - 4 * in[i] + in[i + 1] + in[i + 2048];
}
