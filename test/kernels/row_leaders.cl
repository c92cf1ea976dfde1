// rules: id-guard
// Only the first few work-items of each row of 256 have work.
static int is_leader(uchar column, uint count) { return column < count; }

kernel void k(global uint *out, global const uint *in)
{
    if (!is_leader(get_global_id(0), in[0] % 16 + 1))
        return;
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}
