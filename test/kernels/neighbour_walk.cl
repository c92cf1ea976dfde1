// rules: uniform-loop divergent-join filled-table
// Each work-item walks as far as its data says, in steps that all of a group take alike.
kernel void k(global uint *out, global const uint *in)
{
    uint g = get_global_id(0), state = in[g], hops = 0, kind;
    uint weights[4] = {0};
    weights[3] = state;
    do {
        for (uint i = 0; i < in[get_group_id(0)] % 4; i++)
            state = state * 3 + in[i];
    } while (hops++ < in[g + 512] % 3);

    if (in[g + 1024] & 2) {
        uint i = 0;
        do
            state = state * 5 + 1;
        while (i++ < in[1] % 3);
        kind = 1;
    } else {
        for (uint i = 0; i < in[2] % 4; i++)
            out[g + 1024] += state;
        state *= hops;
        kind = 5;
    }
    out[g] = state + weights[state % 4];
    out[g + 512] += kind;
}
