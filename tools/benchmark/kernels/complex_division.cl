// run: f32 1048576 128
// Smith's complex division, repeated, in a kernel that shares its divisors through a barrier.
typedef struct { float re, im; } Complex;

static Complex divide(Complex a, Complex b)
{
    if (fabs(b.re) >= fabs(b.im)) {
        float ratio = b.im / b.re, size = b.re + b.im * ratio;
        return (Complex){(a.re + a.im * ratio) / size, (a.im - a.re * ratio) / size};
    }
    float ratio = b.re / b.im, size = b.re * ratio + b.im;
    return (Complex){(a.re * ratio + a.im) / size, (a.im * ratio - a.re) / size};
}

kernel void k(global Complex *out, global const Complex *in)
{
    local Complex divisors[128];
    uint g = get_global_id(0), l = get_local_id(0);
    divisors[l] = in[g];
    barrier(CLK_LOCAL_MEM_FENCE);
    Complex z = in[g + 1];
    for (uint i = 0; i < 8; i++)
        z = divide(z, divisors[l ^ i]);
    out[g] = z;
}
