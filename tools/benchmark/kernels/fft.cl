// run: f32 1048576 128
// A radix-2 FFT of 256 points in each work-group.
kernel void k(global float2 *out, global const float2 *in)
{
    local float2 points[256];
    uint l = get_local_id(0);
    size_t base = get_group_id(0) * 256;
    points[l] = in[base + l];
    points[l + 128] = in[base + l + 128];
    for (uint span = 1; span < 256; span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float2 a = points[l], b = points[l + 128];
        uint phase = l & (span - 1);
        float angle = -M_PI_F * phase / span, c = native_cos(angle), s = native_sin(angle);
        float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        barrier(CLK_LOCAL_MEM_FENCE);
        points[2 * l - phase] = a + turned;
        points[2 * l - phase + span] = a - turned;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + l] = points[l];
    out[base + l + 128] = points[l + 128];
}
