// run: f32 2097152 256
// The guard of every broadcast in Julia's GPU arrays: an index from 1, with both bounds.
kernel void k(global float *out, global const float *in)
{
    long n = get_global_size(0) - (long)in[0];
    long i = get_local_id(0) + 1 + get_group_id(0) * get_local_size(0);
    if (i < 1 || i > n)
        return;
    out[i - 1] = 2 * in[i - 1] + in[i - 1 + n];
}
