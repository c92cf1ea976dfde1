// rules: negation barrier-load
// A running product of Gaussian units, with each step conjugated.
typedef struct { float re, im; } Complex;

static Complex times(Complex a, Complex b)
{
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static float ratio(float a, float b) { return a / b; }

kernel void k(global uint *out, global const uint *in)
{
    SHARED Complex shared[32];
    uint g = get_global_id(0), l = get_local_id(0);
    Complex z = {in[g] & 1, in[g] & 1 ? 0 : in[g] & 2 ? 1 : -1};
    float back = ratio(in[g] % 99, -1), away = -(float)l;
    for (uint span = 1; span < 32; span *= 2) {
        shared[l] = (Complex){z.re, -z.im};
        barrier(CLK_LOCAL_MEM_FENCE);
        Complex other = shared[(l + 1) % 32];
        barrier(CLK_LOCAL_MEM_FENCE);
        z = times(z, other);
    }
    out[g] = (int)(z.re + 2 * z.im + 4 * back + 512 * away);
}
