// run: bits 65536 256
// A uniform loop inside one that work-items may leave at different times.
kernel void k(global uint *out, global const uint *in)
{
    int g = get_global_id(0), row = g, n = get_local_size(0) / 8;
    uint hash = 0;
    do {
        for (int i = 0; i < n; i++)
            hash = hash * 31 + in[row + i * 1024];
        row += get_global_size(0);
    } while (row < 131072);
    out[g] = hash;
}
