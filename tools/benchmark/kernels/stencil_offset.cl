// run: f32 4194304 256
// The same, guarded by the id plus a run-time offset, a sum that clang may not mark as safe.
kernel void k(global float *out, global const float *in)
{
    int i = (int)get_global_id(0) + (int)in[0] + 2048, n = get_global_size(0);
    if (i < n - 2048)
        out[i] = in[i - 2048] + in[i - 1] - 4 * in[i] + in[i + 1] + in[i + 2048];
}
