// The two sides of each quotient are related, so it is small however small they are.
// flags: --range 'x=[-1,1]' --range 'w=[1e-20,1]' --range 'n=[1,200]' --tolerance abs:1e-3
// verdict: results=within-tolerance
kernel void signed_mean(global const float *x, global const float *w, int n, global float *out)
{
    float sum = 0, weights = 0;
    for (int j = 0; j < n; j++) {
        float weight = w[j] * exp(x[j]);
        sum += weight * x[j + n];
        weights += weight;
    }
    out[get_global_id(0)] = sum / weights;
}

kernel void direction(global const float4 *x, global float *out)
{
    float4 d = x[get_global_id(0)] - x[0];
    out[get_global_id(0)] = d.y * rsqrt(dot(d, d) + 1e-18f);
}

kernel void share(global const float *w, global float *out)
{
    float own = sqrt(w[get_global_id(0)]);
    out[get_global_id(0)] = own / (own + sqrt(w[0]));
}
