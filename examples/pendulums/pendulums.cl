// Damped pendulums that a periodic force drives. Their motion is chaotic.

kernel void advance(global float *angle, global float *speed, float force, float dt)
{
    size_t i = get_global_id(0);
    float pull = force - 0.5f * speed[i] - sin(angle[i]);
    speed[i] += pull * dt;
    angle[i] += speed[i] * dt;
}

// Counts the pendulums by their speed, in 8 bins.
kernel void tally(global const float *speed, float width, global int *count)
{
    uint bin = convert_uint_sat(fabs(speed[get_global_id(0)]) / width);
    atomic_inc(&count[min(bin, 7u)]);
}
