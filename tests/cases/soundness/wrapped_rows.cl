// With `<=` the rows share an element. A loop that tests at its end makes one trip even if the rows are empty.
// flags: --engine bounds
// verdict: results=undecided
kernel void one_too_many(int n, global int *out)
{
    size_t first = get_global_id(0) * n;
    for (size_t j = first; j <= first + n; j++)
        out[j] = get_global_id(0);
}

kernel void tested_at_the_end(int n, global int *out)
{
    size_t first = get_global_id(0) * n, j = first;
    do
        out[j] = get_global_id(0);
    while (++j < first + n);
}
