// Each decision may flip, but the value is continuous there.
// flags: --range 'x=[0,1]' --range 'q=[0,1]' --range 'n=[1,100]' --range 'width=[16,64]' --tolerance abs:2e-3
// verdict: results=within-tolerance
kernel void upwind(global const float *x, global const float *q, global float *flux)
{
    size_t i = get_global_id(0);
    float speed = x[i] * x[i + 1] - x[i + 2];
    if (speed > 0)
        flux[i] = speed * q[i];
    else
        flux[i] = speed * q[i + 1];
}

kernel void smooth_cut_off(global const float2 *x, int n, global float *density)
{
    float sum = 0;
    for (int j = 0; j < n; j++) {
        float2 d = x[j] - x[get_global_id(0)];
        float square = d.x * d.x + d.y * d.y;
        if (square >= 0.25f) continue;
        float rest = 0.25f - square;
        sum += rest * rest * rest;
    }
    density[get_global_id(0)] = sum;
}

float spline(float t)
{
    t = fabs(t);
    if (t < 1) return 1 - 1.5f * t * t + 0.75f * t * t * t;
    if (t < 2) return 0.25f * (2 - t) * (2 - t) * (2 - t);
    return 0;
}
kernel void piecewise(global const float *x, global float *out) { out[get_global_id(0)] = spline(5.1f * x[get_global_id(0)] - 2.6f); }

kernel void gamma(global const float *x, global float *out)
{
    float v = 0.7f * x[get_global_id(0)] + 0.3f * x[0];
    out[get_global_id(0)] = v <= 0.0031308f ? 12.92f * v : 1.055f * powr(v, 1 / 2.4f) - 0.055f;
}

kernel void bilinear(global const float2 *x, global const float *q, int width, global float *out)
{
    float2 at = x[get_global_id(0)] * 13.7f + 0.1f, corner = floor(at), part = at - corner;
    int first = (int)corner.y * width + (int)corner.x;
    float low = q[first] * (1 - part.x) + q[first + 1] * part.x;
    float high = q[first + width] * (1 - part.x) + q[first + width + 1] * part.x;
    out[get_global_id(0)] = low * (1 - part.y) + high * part.y;
}

kernel void clamped_table(global const float *x, global const float *q, int width, global float *out)
{
    float at = x[get_global_id(0)] * 63.1f + 0.3f;
    int cell = (int)at;
    float part = at - cell;
    out[get_global_id(0)] = (1 - part) * q[min(cell, width - 1)] + part * q[min(cell + 1, width - 1)];
}

kernel void van_leer(global const float *x, global const float *q, global float *slope)
{
    size_t i = get_global_id(0);
    float left = x[i] * q[i] - 0.5f, right = x[i + 1] * q[i + 1] - 0.5f;
    slope[i] = left > 0 && right > 0 ? fmin(fmin(2 * left, 2 * right), 0.5f * (left + right)) : 0;
}

kernel void fixed_point(global const float *x, global float *out)
{
    float goal = x[get_global_id(0)], now = 0, last;
    do {
        last = now;
        now = 0.3f * last + 0.7f * goal;
    } while (fabs(now - last) > 1e-5f);
    out[get_global_id(0)] = now;
}
