// A linear id asks about every dimension.
// options: -cl-std=CL2.0
// verdict: results=differ
kernel void linear_id(global float *out, float a, float b, float c)
{
    size_t i = get_global_linear_id();
    out[i] = i < get_global_size(0) ? a : a * b + c;
}
