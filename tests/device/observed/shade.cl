// Beside this file are its inputs, and what an NVIDIA H200 (driver 580.178.04) made of them with fog = 0.3.
kernel void shade(global const float4 *normal, global const float *depth, global float *light, float fog)
{
    size_t i = get_global_id(0);
    float4 n = normal[i];
    float facing = (0.48f * n.x + 0.6f * n.y + 0.64f * n.z) / sqrt(n.x * n.x + n.y * n.y + n.z * n.z);
    float lit = facing > 0.0f ? facing * n.w : 0.0f;
    light[i] = lit * exp(-fog * depth[i]) + 0.05f;
}
