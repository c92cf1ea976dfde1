// run: f32 2097152 256
// The sum and the least element of each work-group, as a struct.
typedef struct { float sum, least; uint where; } Summary;

static Summary merge(Summary a, Summary b)
{
    a.sum += b.sum;
    return b.least < a.least ? (Summary){a.sum, b.least, b.where} : a;
}

kernel void k(global Summary *out, global const float *in)
{
    local Summary partial[256];
    uint g = get_global_id(0), l = get_local_id(0);
    partial[l] = (Summary){in[g], in[g], g};
    for (uint span = get_local_size(0) / 2; span; span /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < span)
            partial[l] = merge(partial[l], partial[l + span]);
    }
    if (l == 0)
        out[get_group_id(0)] = partial[0];
}
