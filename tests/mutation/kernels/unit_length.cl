// options: -cl-fp32-correctly-rounded-divide-sqrt
float squared(float2 v)
{
#pragma OPENCL FP_CONTRACT OFF
    return v.x * v.x + v.y * v.y;
}

kernel void unit_length(global float2 *v)
{
    size_t i = get_global_id(0);
    v[i] /= sqrt(squared(v[i]));
}
