// rules: typed-chains byte-chains phi-edges
// Private tables, and a switch whose cases share their result.
typedef struct { uint count; ushort recent[4]; } Tally;

kernel void k(global uint *out, global const uint *in)
{
    uint g = get_global_id(0), bins[8] = {0};
    Tally tally = {0, {1, 2, 3, 4}};
    for (uint i = 0; i < in[0] % 4 + 5; i++) {
        uint x = in[g + i], weight = x;
        switch (x & 0x83) {
        case 1: case 0x80: case 0x83: break;
        case 2: weight = in[x % 999]; break;
        default: weight = in[x % 777] + 3;
        }
        bins[x % 8] += weight;
        tally.recent[x >> 8 & 3] = (ushort)weight;
    }
    out[g] = bins[g % 8] + tally.recent[g % 4];
}
