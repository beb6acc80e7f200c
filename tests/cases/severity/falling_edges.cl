// OpenCL leaves smoothstep undefined unless its first edge is the lower.
// verdict: results=differ
kernel void fade_out(global const float *x, global float *weight)
{
    size_t i = get_global_id(0);
    weight[i] = smoothstep(1.0f, 0.25f, x[i]); // expect: result-drift medium
}
