// rules: barrier-load
// Rotates each group's words in global memory, and reverses them in local memory.
kernel void k(global uint *out, global const uint *in)
{
    SHARED uint tile[32];
    uint g = get_global_id(0), l = get_local_id(0);
    out[g] = tile[l] = in[g];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint next = out[g - l + (l + 1) % 32], mirror = tile[31 - l] * 3;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[g] = next;
    tile[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g + 512] = mirror + tile[l ^ 1];
}
