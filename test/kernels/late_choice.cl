// rules: invariant-choice
// A divergent condition that no iteration changes also picks a uniform value after the loop.
kernel void k(global uint *out, global const uint *in)
{
    size_t id = get_global_id(0);
    uint sum = in[id];
    uint is_odd = get_local_id(0) & 1;
    for (uint i = 0; i < in[0] % 3 + 2; i++) {
        if (is_odd)
            out[id + 512] += sum;
        sum = sum * 3 + i;
    }
    out[id] = sum + (is_odd ? 21 : 5);
}
