// rules: open-arms
// Only some groups wait, and their work-items then loop apart.
kernel void k(global uint *out, global const uint *in)
{
    size_t g = get_global_id(0), group = get_group_id(0);
    uint u = in[g];
    if (in[group + 4] & 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!(in[g + 640] & 2)) {
            for (uint i = 0; i < in[g + 320] % 4; i++)
                u = u * 3 + 10;
        }
    }
    out[g] = u;
}
