// What one trip keeps is what a later one loads. Once the loop is unrolled, their sum is twice one value.
// verdict: results=differ|undecided
kernel void previous(global const float *a, global float *out, float c)
{
    size_t g = get_global_id(0);
    float kept = 0;
    for (int i = 0; i < 2; i++) {
        out[2 * g + i] = (kept + (i > 0 ? a[2 * g + i - 1] : 0)) + c;
        kept = a[2 * g + i];
    }
}

kernel void fetched_ahead(global const float *restrict a, global float *restrict out, float c, float kept)
{
    size_t g = get_global_id(0);
    for (int i = 0; i < 2; i++) {
        out[2 * g + i] = (kept + a[3 * g + i]) + c;
        kept = a[3 * g + i + 1];
    }
}

kernel void mirrored(global const float *restrict a, global float *restrict out, float c)
{
    size_t g = get_global_id(0);
    float kept = 0;
    for (int i = 0; i < 2; i++) {
        out[2 * g + i] = (kept + a[2 * g + 1 - i]) + c;
        kept = a[2 * g + i];
    }
}

kernel void three_trips_on(global const float *restrict a, global float *restrict out, float c, float kept)
{
    size_t g = get_global_id(0);
    for (int i = 0; i < 4; i++) {
        out[4 * g + i] = (kept + a[8 * g + i + 1]) + c;
        if (i == 0) kept = a[8 * g + i + 4];
    }
}

kernel void after_the_loop(global const float *restrict a, global float *restrict out, float c, float kept)
{
    size_t g = get_global_id(0);
    int i = 0;
    for (; i < 2; i++) kept = a[3 * g + i + 1];
    out[g] = (kept + a[3 * g + i]) + c;
}

kernel void kept_in_memory(global const float *restrict a, global float *restrict out, float c, float first)
{
    size_t g = get_global_id(0);
    float kept[3];
    kept[0] = first;
    for (int i = 0; i < 2; i++) {
        out[2 * g + i] = (kept[i] + a[3 * g + i]) + c;
        kept[i + 1] = a[3 * g + i + 1];
    }
}

kernel void overlapping_rows(global const float *restrict a, global float *restrict out, float c)
{
    size_t g = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < 2; i++)
        for (int j = i; j < 1 + i; j++) sum += a[g + j - i];
    out[g] = sum + c;
}

kernel void walking_back(global const float *restrict a, global float *restrict out, float c)
{
    size_t at = get_global_id(0);
    float sum = 0;
    for (int j = 0; j < 2; j++, at--)
        for (int i = 0; i < 1; i++) sum += a[at++];
    out[get_global_id(0)] = sum + c;
}
