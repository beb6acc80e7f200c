"""Other devices' builds, as the cache, the remarks, fixes and chains meet them."""
import pytest

from project import copy, leg

ARMS = """kernel void pick(global int *x)
{
#ifdef __NV_CL_C_VERSION
    x[get_global_id(0)] = NVIDIA;
#else
    x[get_global_id(0)] = 1;
#endif
}
"""


@pytest.mark.parametrize("file", ["k.cl", "arm.h"])
def test_the_cache_notices_an_edit_to_another_devices_arm(project, file):
    project.write("arm.h", "#define NVIDIA (1)\n")
    project.write("k.cl", '#ifdef __NV_CL_C_VERSION\n#include "arm.h"\n#endif\n' + ARMS.replace("IA;", "IA * (1);"))
    assert project.kernels("k.cl")["pick"]["results"] == "identical"
    project.write(file, project.read(file).replace("(1)", "(2)"))
    assert project.kernels("k.cl")["pick"]["results"] == "differ"


def test_a_witness_names_its_builds_and_the_conditional(project):
    project.write("k.cl", ARMS)
    (finding,) = project.kernels("k.cl", "-DNVIDIA=2")["pick"]["findings"]
    assert [(cause["freedom"], cause["line"]) for cause in finding["causes"]] == [("device-macros", 3)]
    assert {run["observed"]: run["choices"] for run in finding["witness"]["runs"]} == {
        "1": ["device-macros: built without __NV_CL_C_VERSION"],
        "2": ["device-macros: built with __NV_CL_C_VERSION (as on NVIDIA)"]}


def test_the_hosts_names_are_listed_once(project):
    project.write("common.h", "#ifndef COMMON\n#define COMMON\n"
                  "#if defined(FAST) || LEVEL > 1 || STATED\n#endif\n#endif\n")
    for name in "a", "b":
        project.write(f"{name}.cl", '#include "common.h"\n' + copy(name))
    (remark,) = [line for line in project.check(".", "--", "-USTATED").splitlines() if "not compiled" in line]
    assert "common.h:3:" in remark and ": FAST, LEVEL;" in remark


def test_no_fix_is_proved_while_an_arm_is_unknown(project):
    def results(prefix):
        project.write("k.cl", prefix + leg())
        return {fix["result"] for finding in project.kernels("k.cl")["leg"]["findings"] for fix in finding["fixes"]}

    assert "proved" in results("#ifdef __APPLE__\n#endif\n")
    assert "proved" not in results("#ifdef __APPLE__\nunknown_t other;\n#endif\n")


def test_a_fix_is_proved_in_every_build(project):
    project.write("k.cl", "#ifdef __APPLE__\n#define F(x) native_exp(x)\n#else\n#define F(x) x\n#endif\n"
                  + leg().replace("l * l;", "l * l;\n    square = F(square) - 1;"))
    fixes = [fix for finding in project.kernels("k.cl")["leg"]["findings"] for fix in finding["fixes"]]
    assert fixes and all(fix["result"] != "proved" for fix in fixes)


def test_a_feeder_with_other_arms_blocks_the_proof_of_a_chain(project):
    project.write("k.cl", ARMS + "kernel void next(global const int *in, global int *out)\n"
                  "{\n    out[get_global_id(0)] = in[get_global_id(0)];\n}\n")
    project.write("cldrift.toml", '[[override]]\nkernels = ["next"]\nfed-by.in = "k.cl:pick.x"\n')
    assert project.kernels("k.cl", "-DNVIDIA=1")["next"]["results"] == "identical"
    assert project.kernels("k.cl", "-DNVIDIA=2")["next"]["results"] == "undecided"


def test_fix_names_the_arm_that_keeps_results_apart(project):
    project.write("k.cl", ARMS.replace("NVIDIA", "2"))
    assert "k.cl:3:2: still blocks: with __NV_CL_C_VERSION" in project.run("fix", "k.cl", "--until", "identical")
