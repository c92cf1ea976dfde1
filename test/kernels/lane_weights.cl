// rules: invariant-choice
// Raises each value to a power, and gives some lanes a smaller weight.
kernel void k(global uint *out, global const uint *in)
{
    size_t id = get_global_id(0);
    uint base = in[id], power = 3, weight = 4;
    for (uint i = 0; i < in[0] % 3 + 1; i++) {
        power *= base;
        weight = get_local_id(0) & 2 ? 2 : weight;
    }
    out[id] = base + weight;
    out[id + 512] = power;
}
