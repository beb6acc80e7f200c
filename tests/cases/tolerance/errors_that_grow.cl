// Each is one slip away from a recurrence that is bounded, and doubles a last bit until nothing is left.
// flags: --range 'x=[0.5,1]' --range 'n=[1,60]' --tolerance abs:1e-2
// verdict: results=differ|undecided
// least-gap: 1
kernel void steps_at_once(global const float *x, int n, global float *out)
{
    float place = x[get_global_id(0)], speed = 0;
    for (int j = 0; j < n; j++) {
        float old = place;
        place += 0.9f * speed;
        speed -= 0.9f * old;
    }
    out[get_global_id(0)] = place; // expect: result-drift
}

kernel void overshoot(global const float *x, int n, global float *out)
{
    float value = 0;
    for (int j = 0; j < n; j++)
        value += 2.7f * (x[get_global_id(0)] - value);
    out[get_global_id(0)] = value; // expect: result-drift
}

kernel void reads_its_last_store(global const float *x, int n, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = x[i];
    for (int j = 0; j < n; j++)
        out[i + 0 * j] = 1.7f * out[i + 0 * j] + x[i]; // expect: result-drift
}
