// rules: barrier-load
// A record with padding is copied after a barrier, and a callee takes the address of a part of it.
typedef struct { float re, im; } Complex;
typedef struct { uchar flag; Complex z; short count; } Record;

__attribute__((noinline)) Complex turned(Complex z, uint how)
{
    return how & 1 ? z : (Complex){z.im, z.re};
}

kernel void k(global uint *out, global const uint *in)
{
    SHARED Record records[32];
    uint g = get_global_id(0), x = in[g], y = in[g + 512];
    Complex z = {x % 9, y % 9};
    Record a = {1, z, x >> 7}, b = {3, z, y >> 9};
    records[get_local_id(0)] = b;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (max(a.count, b.count) < 0) {
        Record c = a;
        b = c;
        if (z.re < z.re) // folds, so that the driver splits `a` after all
            a.z = turned(a.z, x);
    }
    out[g] = b.flag + (uint)a.z.im;
}
