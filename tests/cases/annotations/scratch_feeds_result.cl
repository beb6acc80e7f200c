// What passes through it still counts.
// verdict: results=differ
// cldrift: scratch work
kernel void scratch_feeds_result(global const float *a, global float *work, global float *out)
{
    size_t i = get_global_id(0);
    work[i] = a[i] / 3.0f;
    out[i] = work[i];
}
