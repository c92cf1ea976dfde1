// run: f32 262144 256
// The product of two 512 x 512 matrices, in tiles of 16 x 16.
kernel void k(global float *out, global const float *in)
{
    local float a[16][16], b[16][16];
    uint x = get_local_id(0) % 16, y = get_local_id(0) / 16;
    uint column = get_group_id(0) % 32 * 16 + x, row = get_group_id(0) / 32 * 16 + y;
    float sum = 0;
    for (uint tile = 0; tile < 512; tile += 16) {
        a[y][x] = in[row * 512 + tile + x];
        b[y][x] = in[(512 + tile + y) * 512 + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < 16; i++)
            sum += a[y][i] * b[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * 512 + column] = sum;
}
