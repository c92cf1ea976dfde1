// rules: int16-wrap
// The greatest wrapped |z|^2 of 16-bit samples, and a clipped difference.
static short power(short re, short im) { return (short)((uint)re * re + (uint)im * im); }

kernel void k(global uint *out, global const uint *in)
{
    global const short *samples = (global const short *)in + 16 * get_global_id(0);
    short peak = 0, level = 0;
    for (uint i = 0; i < in[0] % 4 + 2; i++) {
        peak = max(peak, power(samples[2 * i], samples[2 * i + 1]));
        short step = samples[i] - level;
        level = step < 0 ? (short)(step >> 2) : clamp(step, (short)0, (short)9000);
    }
    out[get_global_id(0)] = (ushort)peak + 65536u * (ushort)level;
}
