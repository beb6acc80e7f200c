// verdict: control=stable results=identical
kernel void long_long_arithmetic(global ulong *out, global float *scaled, int n, ulong key)
{
    size_t i = get_global_id(0);
    if (i >= 4096LLU || n < -5LL) return;
    out[i] = i % 7LLU + (key * 0x9e3779b97f4a7c15ULL >> 32) + n / 3LL + (i * 3LLU) / 5;
    scaled[i] = (uint)n * 2LLU;
}
