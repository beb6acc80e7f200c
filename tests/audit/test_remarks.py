"""Remarks say which build they speak of, and what would change them."""

VARIANTS = '[variants.small]\noptions = ["-DSCALE=2"]\n[variants.large]\noptions = ["-DSCALE=1000"]\n'


def test_a_proved_gap_names_its_variant(project):
    project.write("cldrift.toml", VARIANTS)
    project.write("k.cl", "kernel void k(global float *x) { x[0] = (x[1] * x[2] + x[3]) * SCALE; }\n")
    text = project.check("k.cl", "--range", "x=[1,2]", "--tolerance", "abs:1")
    gaps = [line for line in text.splitlines() if "the gap in 'x'" in line]
    assert sorted(line.split("(in the variant ")[1] for line in gaps) == ["'large')", "'small')"]


def test_a_file_that_fails_in_two_variants_counts_once(project):
    project.write("cldrift.toml", VARIANTS)
    project.write("k.cl", "kernel void k(global float *x) { x[0] = ; }\n")
    assert "1 file with errors" in project.check("k.cl", status=2)


def test_no_remark_asks_for_a_macro_that_another_variant_defines(project):
    project.write("cldrift.toml", '[variants.plain]\noptions = []\n[variants.damped]\noptions = ["-DDAMPED"]\n')
    project.write("k.cl", "kernel void k(global int *x) {\n#ifdef DAMPED\nx[0] = 1;\n#endif\n"
                  "#ifdef DRIVEN\nx[1] = 1;\n#endif\n}\n")
    text = project.check("k.cl")
    assert "were not compiled: DRIVEN;" in text and "DAMPED" not in text.split("kernel ")[0]


def test_a_kernel_that_is_picked_from_many_files_is_listed_by_name(project):
    for number in range(12):
        project.write(f"{number}.cl", f"kernel void k{number}(global int *x) {{ *x = 1; }}\n")
    assert "7.cl:1 k7" in project.check(".", "--kernel", "k7")
