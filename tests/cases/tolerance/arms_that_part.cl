// Each is one slip away from arms that meet, and a flip moves its result by at least a quarter.
// flags: --range 'x=[0,1]' --range 'q=[0,1]' --range 'out=[0,1]' --tolerance abs:1e-2
// verdict: results=differ|undecided
// least-gap: 0.25
float noisy(global const float *x) { return x[get_global_id(0)] * x[0] - x[1]; }

kernel void other_weight(global const float *x, global const float *q, global float *out)
{
    float speed = noisy(x);
    out[get_global_id(0)] = speed > 0 ? (speed + 1) * q[0] : (speed + 1) * q[1]; // expect: branch-flip
}

kernel void one_arm_stores(global const float *x, global float *out)
{
    float speed = noisy(x);
    if (speed > 0) out[get_global_id(0)] = speed; // expect: branch-flip
}

kernel void other_place(global const float *x, global float *out)
{
    float speed = noisy(x);
    if (speed > 0) // expect: branch-flip
        out[2 * get_global_id(0)] = speed;
    else
        out[2 * get_global_id(0) + 1] = speed;
}

kernel void second_test(global const float *x, global const float *q, global float *out)
{
    float left = noisy(x), right = noisy(q);
    out[get_global_id(0)] = left > 0 && right > 0 ? left : 0; // expect: branch-flip
}

kernel void one_trip_more(global const float *x, global float *out)
{
    float rest = noisy(x), count = 0;
    for (; rest > 0; rest -= 0.25f) count += 0.25f; // expect: loop-count|branch-flip
    out[get_global_id(0)] = count;
}

kernel void cell_skipped(global const float *x, global const float *q, global float *out)
{
    float at = 8 * noisy(x) + 9;
    int cell = (int)at; // expect: index-flip
    out[get_global_id(0)] = q[cell] + (at - cell) * (q[cell + 2] - q[cell]);
}
