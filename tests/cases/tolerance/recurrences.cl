// Each step contracts, or keeps a norm, so the errors of all steps add up to little.
// flags: --range 'x=[-1,1]' --range 'c=[-1,1]' --range 'dt=[0.001,0.01]' --range 'n=[1,100000]' --tolerance abs:1e-7
// verdict: results=within-tolerance
kernel void resonator(global const double *x, int n, global double *out)
{
    double last = 0, before = 0;
    for (int j = 0; j < n; j++) {
        double now = 1.6 * last - 0.8 * before + 0.1 * x[j];
        before = last;
        last = now;
    }
    out[get_global_id(0)] = last;
}

kernel void verlet(global const double *x, double dt, int n, global double *out)
{
    double place = x[get_global_id(0)], speed = 0;
    for (int j = 0; j < n; j++) {
        speed -= 0.5 * dt * place;
        place += dt * speed;
        speed -= 0.5 * dt * place;
    }
    out[get_global_id(0)] = place;
}

kernel void horner(global const double *x, global const double *c, int n, global double *out)
{
    double at = 0.9 * x[get_global_id(0)], value = 0;
    for (int j = 0; j < n; j++)
        value = value * at + c[j];
    out[get_global_id(0)] = value;
}

// cldrift: local-size 8x8
kernel void jacobi(global const double *x, int n, global double *out)
{
    local double tile[8][8];
    int i = get_local_id(0), j = get_local_id(1);
    tile[j][i] = x[8 * j + i];
    for (int t = 0; t < n; t++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        double mean = 0.2 * (tile[j][i] + tile[j][(i + 1) & 7] + tile[j][(i + 7) & 7]) + 0.2 * (tile[(j + 1) & 7][i] + tile[(j + 7) & 7][i]);
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[j][i] = mean;
    }
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = tile[j][i];
}
