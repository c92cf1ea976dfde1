// run: f32 1048576 256
// A prefix composition of the maps x -> scale * x + shift, as structs.
typedef struct { float scale, shift; } Map;

kernel void k(global Map *out, global const Map *in)
{
    local Map maps[256];
    uint g = get_global_id(0), l = get_local_id(0);
    Map own = {in[g].scale > 9 ? -1 : 1, in[g].shift};
    for (uint span = 1; span < get_local_size(0); span *= 2) {
        maps[l] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l >= span) {
            Map earlier = maps[l - span];
            own = (Map){own.scale * earlier.scale, own.scale * earlier.shift + own.shift};
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[g] = own;
}
