// rules: id-guard
// No work-item reaches a lower bound that has its top bit set.
kernel void k(global uint *out, global const uint *in)
{
    ulong start = (ulong)(in[0] | (uint)(in[1] != in[2]) << 31) << 32;
    size_t id = get_global_id(0);
    if (id >= start)
        out[id] = 1;
}
