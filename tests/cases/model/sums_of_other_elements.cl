// No trip adds the element that an earlier one has, so no sum is twice one value.
// verdict: results=identical
kernel void in_a_row(global const float *a, global float *out, int n)
{
    size_t g = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < n; i++) sum += a[g * n + i];
    out[g] = sum;
}

kernel void by_pointer(global const float *a, global float *out, int n, int stride)
{
    global const float *at = a + get_global_id(0);
    float sum = 0;
    for (int i = 0; i < n; i++, at += stride) sum += *at;
    out[get_global_id(0)] = sum;
}

kernel void picked(global const float *a, global const int *keep, global float *out, int n)
{
    float sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        if (keep[i]) sum += a[i];
    out[get_global_id(0)] = sum;
}

kernel void in_a_box(global const float *a, global float *out, int n)
{
    size_t g = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 4; k++) sum += a[g + 16 * i + 4 * j + k];
    out[g] = sum;
}

kernel void in_a_clipped_window(global const float *a, global float *out, int width, int height, int r)
{
    int x = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < height; i++)
        for (int j = -r; j <= r; j++)
            if (x + j >= 0 && x + j < width) sum += a[i * width + x + j];
    out[x] = sum;
}

kernel void two_halves(global const float *a, global float *out, int n, float c)
{
    size_t g = get_global_id(0);
    float low = 0, high = 0;
    for (int i = 0; i < n; i++) {
        low += a[g + i];
        high += a[g + i + n];
    }
    out[g] = (low + high) + c;
}

kernel void walking_through_rows(global const float *a, global float *out, uint size, uint pitch)
{
    size_t at = get_global_id(0) * size;
    float sum = 0;
    for (size_t j = 0; j < size; j++, at += pitch - size)
        for (size_t i = 0; i < size; i++) sum += a[at++];
    out[get_global_id(0)] = sum;
}
