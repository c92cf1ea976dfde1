// rules: wide-arithmetic overflow-tests
// A running product and sum that count their overflows, in each way that people spell the check.
kernel void k(global uint *out, global const uint *in)
{
    uint g = get_global_id(0), product = in[g] >> 16, sum = in[g], overflows = 0;
    for (uint i = 0; i < g % 8; i++) {
        uint factor = in[i] >> 24 | 1;
        overflows += mul_hi(product, factor) != 0;
        overflows += 16 * ((ulong)sum * factor > 0xffffffff);
        overflows += 256 * __builtin_mul_overflow(product, factor, &product);
#if __clang_major__ != 15 // its translator lacks the intrinsic
        overflows += 4096 * __builtin_add_overflow(sum, product, &sum);
#else
        sum += product;
        overflows += 4096 * (sum < product);
#endif
    }
    out[g] = overflows;
    out[g + 512] = sum;
}
