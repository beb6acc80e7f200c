// What is left in scratch memory is no result.
// verdict: control=stable results=identical
// cldrift: scratch work
kernel void scratch_buffer(global const float *a, global float *work, global float *out)
{
    size_t i = get_global_id(0);
    work[i] = a[i] / 3.0f;
    out[i] = a[i];
}
