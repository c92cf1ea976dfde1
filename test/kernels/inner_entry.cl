// rules: invariant-choice
// Whether the inner loop runs at all diverges, and the outer loop does not change it.
kernel void k(global uint *out, global const uint *in)
{
    size_t id = get_global_id(0);
    uint mark = 4, rounds = in[id] & 3, sum = in[id + 512];
    do {
        for (uint i = 0; i < rounds; i++) {
            mark = 21;
            out[id + 512] += in[i];
        }
        sum >>= 9;
    } while (sum);
    out[id] = mark;
}
