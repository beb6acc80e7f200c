kernel void rim(global const float *distance, global float *shade, float radius)
{
    size_t i = get_global_id(0);
    shade[i] = smoothstep(radius, radius - 0.01f, distance[i]); // expect: result-drift medium
}

// The host is trusted to pass these in order.
kernel void ramp(global const float *distance, global float *shade, float near, float far)
{
    size_t i = get_global_id(0);
    shade[i] = smoothstep(near, far, distance[i]); // expect: result-drift =low
}
