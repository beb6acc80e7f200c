// Only a steered input moves the key, and then by one in a million.
// verdict: control=flips results=differ
// quiet
kernel void depth_key(global const float4 *at, global const float4 *eye, global uint *key)
{
    size_t i = get_global_id(0);
    key[i] = (uint)(clamp(1000000.0f - length(at[i].xyz - eye[0].xyz) * 100.0f, 900000.0f, 1000000.0f));
}
