// rules: barrier-tail
// Only some groups, and some rounds, have work that needs a barrier.
kernel void k(global uint *out, global const uint *in)
{
    SHARED uint tile[32];
    uint g = get_global_id(0), l = get_local_id(0), sum = 0;
    for (uint round = 0; round < in[0] % 3 + 2; round++) {
        if (in[get_group_id(0) + round] % 4 == 0) {
            barrier(CLK_LOCAL_MEM_FENCE);
            tile[l] = in[g + round];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (in[g] & 1)
                sum += tile[31 - l];
        }
    }
    if (in[get_group_id(0)] % 3) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l & 1)
            out[g + 512] = 1;
    } else {
        out[g + 1024] = 2;
    }
    out[g] = sum;
}
