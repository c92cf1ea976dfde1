// rules: barrier-load
// Reads a neighbour's pair with vload2, and uses it after the neighbour has overwritten it.
kernel void k(global uint *out, global const uint *in)
{
    SHARED uint tile[64];
    size_t id = get_global_id(0), lane = get_local_id(0);
    tile[2 * lane] = in[id];
    tile[2 * lane + 1] = in[id + 512];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint2 pair = vload2(lane ^ 1, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[2 * lane] = tile[2 * lane + 1] = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = pair[0] + tile[63];
    out[id + 512] = pair[1];
}
