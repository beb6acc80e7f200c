// verdict: control=flips results=differ
// quiet

// Only a steered input moves the key, and then by one in a million.
kernel void depth_key(global const float4 *at, global const float4 *eye, global uint *key)
{
    size_t i = get_global_id(0);
    key[i] = (uint)(clamp(1000000.0f - length(at[i].xyz - eye[0].xyz) * 100.0f, 900000.0f, 1000000.0f));
}

// Here most inputs do, since the float has hardly any fraction left.
kernel void fine_density(global const float *mass, global const float *volume, global long *density)
{
    size_t i = get_global_id(0);
    density[i] = (long)(clamp(mass[i] / volume[i], 0.01f, 100.0f) * 1e9f);
}
