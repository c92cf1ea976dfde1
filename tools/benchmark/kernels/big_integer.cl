// run: bits 262144 64
// The low 256 bits of a product. PLAIN finds the carries without the overflow built-in.
static uint add_carry(uint a, uint b, uint *sum)
{
#ifdef PLAIN
    *sum = a + b;
    return ((a & b) | ((a | b) & ~*sum)) >> 31;
#else
    return __builtin_add_overflow(a, b, sum);
#endif
}

kernel void k(global uint *out, global const uint *in)
{
    size_t g = get_global_id(0), size = get_global_size(0);
    uint product[8] = {0};
    for (uint i = 0; i < 8; i++) {
        uint a = in[g + i * size], carry = 0;
        for (uint j = 0; i + j < 8; j++) {
            uint b = in[g + j * size + 1], low;
            uint high = mul_hi(a, b) + add_carry(a * b, carry, &low);
            carry = high + add_carry(product[i + j], low, &product[i + j]);
        }
    }
    for (uint i = 0; i < 8; i++)
        out[g + i * size] = product[i];
}
