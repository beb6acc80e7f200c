"""A capture states only what was so. Each host here once led to a wrong proof, or to a useless range."""
import re
import tomllib

QUICK = ["--effort", "quick", "--no-fixes"]
STREAM = """
kernel void drift(global const float *a, global float *out) { size_t i = get_global_id(0); out[i] = a[i] * a[i] + 1; }
kernel void copy(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
"""


def capture(project, command, status=0):
    project.run("capture", "-o", "seen", "--", *command, status=status)
    sections = tomllib.loads(project.read("seen/cldrift.toml"))["override"]
    return {section["kernels"][0]: section for section in sections if "kernels" in section}


def results(project, *words):
    return {name: kernel["results"] for name, kernel in project.kernels("seen", *QUICK, *words).items()}


def test_linked_units_keep_their_pragmas_macros_and_options(project, host):
    seen = capture(project, host("""
        program = link((first, "-DSCALE=2 -cl-fp32-correctly-rounded-divide-sqrt"), (helper, "-DSCALE=3"), (last, ""))
        x = ramp(64)
        for name in "pinned", "quotient", "fuses", "calls":
            run(program, name, 64, buffer(x))
        cl.clFinish(queue)
    """, first="""#pragma OPENCL FP_CONTRACT OFF
        kernel void pinned(global float *x) { size_t i = get_global_id(0); x[i] = x[i] * x[i] + SCALE / x[i]; }
    """, helper="""#pragma OPENCL FP_CONTRACT OFF
        #define EXACT
        typedef struct { float x; } Own;
        float step_of(float x) { Own own = {x}; return own.x * own.x + SCALE; }
    """, last="""typedef struct { int x; } Own;
        float step_of(float x);
        kernel void quotient(global float *x) { x[get_global_id(0)] = 3 / x[get_global_id(0)]; }
        kernel void calls(global float *x) { x[get_global_id(0)] = step_of(x[get_global_id(0)]); }
        kernel void fuses(global float *x) {
        #if !defined(EXACT) && !defined(SCALE)
            size_t i = get_global_id(0); x[i] = x[i] * x[i] + 1;
        #endif
        }
    """))
    assert seen["pinned"]["files"] != seen["fuses"]["files"]
    assert results(project) == {"pinned": "identical", "quotient": "differ", "fuses": "differ", "calls": "identical"}


def test_a_linked_unit_with_other_math_options_gives_no_proof(project, host):
    capture(project, host("""
        helper = "float sum(float a, float b, float c) { return a + b + c; }"
        program = link((helper, "-cl-fast-relaxed-math"), (text, ""))
        run(program, "calls", 1, buffer(ramp(4)))
        cl.clFinish(queue)
    """, text="float sum(float, float, float); kernel void calls(global float *x) { x[0] = sum(x[1], x[2], x[3]); }"))
    assert "other math options" in project.err
    assert results(project) == {"calls": "undecided"}


def test_unseen_and_null_buffers_and_a_failed_build(project, host):
    seen = capture(project, host("""
        program = build(text, "-DBIAS=1")
        held = kernel(program, "bias", unseen_buffer(ramp(64, 2, 4)), c_void_p(), buffer(ramp(64)))
        assert cl.clBuildProgram(program, 0, None, b"-DBIAS=2 -cl-fast-relaxed-math", None, None) != 0
        launch(held, 64)
        run(program, "bias", 64, unseen_buffer(ramp(64, 2, 4)), None, buffer(ramp(64)))
        run(program, "bias", 64, unseen_buffer(ramp(64, 2, 4)), buffer(floats([5] * 64)), buffer(ramp(64)))
        cl.clFinish(queue)
    """, text="""kernel void bias(global const float *in, global const float *more, global float *out)
        { size_t i = get_global_id(0); out[i] = in[i] + BIAS + (more ? more[i] : 0); }"""))
    assert seen["bias"]["observed-ranges"] == {"in": [2, 3.96875], "more": 5}
    assert re.findall(r"options = .*", project.read("seen/cldrift.toml")) == ['options = ["-DBIAS=1"]']


def test_records_of_version_1_give_no_range_to_a_handle(project):
    text = STREAM.encode().hex()
    project.write("records", f"records 1 .\nprogram 7 {text}  2f .\ncontents 7 copy 0 00a0b0c0ff7f0000 .\n"
                             "launch 7 copy 64   .\n")
    project.run("capture", "--records", "records", "-o", "seen")
    assert "observed-ranges" not in project.read("seen/cldrift.toml")


def test_command_buffers(project, host):
    command = host("""
        program = build(text)
        a, middle, moved, out = (buffer(ramp(64, 1, 2)) for _ in range(4))
        commands = c_void_p(extension("clCreateCommandBufferKHR", c_void_p)(1, byref(queue), None, None))

        def record(handle):
            assert extension("clCommandNDRangeKernelKHR")(commands, None, None, handle, 1, None, byref(c_size_t(64)),
                                                          None, 0, None, None, None) == 0
        record(kernel(program, "drift", a, middle))
        assert extension("clCommandCopyBufferKHR")(commands, None, middle, moved, c_size_t(0), c_size_t(0),
                                                   c_size_t(256), 0, None, None, None) == 0
        record(kernel(program, "copy", moved, out))
        assert extension("clFinalizeCommandBufferKHR")(commands) == 0
        for value in 1, 3:
            write(a, 0, floats([value] * 64))
            assert extension("clEnqueueCommandBufferKHR")(0, None, commands, 0, None, None) == 0
            print(read(out, 1)[0])
        assert extension("clReleaseCommandBufferKHR")(commands) == 0
    """, text=STREAM)
    seen = capture(project, command)
    assert project.out == "2.0\n10.0\n"
    assert (seen["drift"]["observed-ranges"], seen["copy"]["observed-ranges"]) == ({"a": [1, 3]}, {"in": [2, 10]})
    assert seen["copy"]["fed-by"]["in"].endswith(":drift.out")


def test_the_last_launches_count_however_the_host_ends(project, host):
    for ending in "pass", "cl.clWaitForEvents(1, byref(done)); os._exit(0)":
        seen = capture(project, host(f"""
            program, out = build(text), buffer(ramp(1 << 16))
            cl.clWaitForEvents(1, byref(run(program, "drift", 1 << 16, buffer(ramp(1 << 16)), out)))
            for value in range(1, 21):
                done = run(program, "drift", 1 << 16, buffer(floats([value]) * (1 << 16)), out)
            {ending}
        """, text=STREAM))
        assert seen["drift"]["observed-ranges"] == {"a": [0.1, 20]}


def test_feeders_outlast_parts_and_failed_writes(project, host):
    names = "in_part", "in_whole", "one_element", "failed_write", "overwritten", "other_part", "two_halves"
    seen = capture(project, host(f"""
        program = build(text + "".join(text.splitlines()[2].replace("copy", name) for name in {names}))

        def fed(name, before=lambda memory: memory, after=lambda memory: memory):
            memory = buffer(ramp(512))
            run(program, "drift", 256, buffer(ramp(256)), before(memory))
            run(program, name, 256, after(memory), buffer(ramp(256)))
        fed("in_part", after=lambda memory: part_of(memory, 0, 1024))
        fed("in_whole", before=lambda memory: part_of(memory, 0, 1024))
        fed("one_element", after=lambda memory: (write(memory, 0, floats([0.5])), memory)[1])
        fed("failed_write", after=lambda memory: memory if write(memory, 0, ramp(513)) != 0 else None)
        fed("overwritten", after=lambda memory: [(write(memory, at, ramp(256)), memory) for at in (0, 1024)][1][1])
        fed("other_part", lambda memory: part_of(memory, 1024, 1024), lambda memory: part_of(memory, 0, 1024))
        halves = buffer(ramp(512))
        run(program, "drift", 256, buffer(ramp(256)), part_of(halves, 0, 1024))
        run(program, "in_part", 256, buffer(ramp(256)), part_of(halves, 1024, 1024))
        run(program, "two_halves", 512, halves, buffer(ramp(512)))
        cl.clFinish(queue)
    """, text=STREAM))
    assert [name for name in names if "fed-by" not in seen[name]] == ["overwritten", "other_part"]
    assert seen["two_halves"]["also-fed"] == ["in"]
    proved = [name for name, verdict in results(project).items() if verdict == "identical"]
    assert proved == ["overwritten", "other_part"]
    assert {results(project, "--no-chains")[name] for name in names[:1] + names[-1:]} == {"identical"}


def test_aliased_arguments(project, host):
    seen = capture(project, host("""
        program, x = build(text), buffer(ramp(512))
        run(program, "shift", 64, x, x)
        run(program, "in_place", 64, *[buffer(ramp(64))] * 2)
        y = buffer(ramp(512))
        run(program, "copy", 512 - 32, y, part_of(y, 128, 2048 - 128))
        cl.clFinish(queue)
    """, text=STREAM + """
        kernel void shift(global const float *in, global float *out)
        { out[get_global_id(0)] = in[get_global_id(0) + 1]; }
        kernel void in_place(global const float *in, global float *out)
        { out[get_global_id(0)] = -in[get_global_id(0)]; }
    """))
    assert seen["shift"]["overlap"] == seen["copy"]["overlap"] == ["in", "out"]
    assert results(project) == {"shift": "undecided", "copy": "undecided", "in_place": "identical"}
    assert "share memory" in project.check("seen", *QUICK)


def test_an_image_of_bytes_is_not_taken_for_floats(project, host):
    seen = capture(project, host("""
        program = build(text + text.replace("look", "either"))
        levels = image(array.array("B", range(16)), 0x10D2, 4)
        for name, picture in ("look", levels), ("either", levels), ("either", image(ramp(16), 0x10DE, 4)):
            run(program, name, 4, picture, buffer(ramp(4)))
        cl.clFinish(queue)
    """, text="""kernel void look(read_only image2d_t in, global float *out)
        { out[get_global_id(0)] = read_imagef(in, (int2)(get_global_id(0), 0)).x; }"""))
    assert seen["look"]["format"] == {"in": "unorm8"} and "format" not in seen["either"]
    assert results(project) == {"look": "differ", "either": "undecided"}


def test_ranges_come_from_what_is_read_in_the_type_that_it_is_read_as(project, host):
    seen = capture(project, host("""
        program = build(text)
        for low in 1, 3:
            padded = floats([low + column / 64 if column < 32 else [1e30, float("nan")][column % 2]
                             for row in range(64) for column in range(40)])
            run(program, "rows", 32 * 64, buffer(padded), 160, buffer(floats([1e30] * 2048)))
        table = floats([1, 2, 3, 50] + [1e30] * 2000)
        run(program, "upwind", 2, buffer(floats([1, 1])), buffer(table), buffer(ramp(2)))
        run(program, "gather", 1, buffer(array.array("i", [1])), buffer(table), buffer(ramp(1)))
        cl.clFinish(queue)
    """, text="""
        kernel void rows(global const uchar *src, int step, global float *out) {
            int i = get_global_id(0);
            out[i] = *(global const float *)(src + i / 32 * step + i % 32 * 4);
            out[i] = out[i] * out[i] + 1;
        }
        kernel void upwind(global const float *wind, global const float *table, global float *out)
        { int i = get_global_id(0); out[i] = table[wind[i] > 0 ? i : i + 2]; }
        kernel void gather(global const int *at, global const float *table, global float *out) { *out = table[*at]; }
    """))
    assert seen["rows"]["observed-ranges"] == {"src": [1, 3.484375], "step": 160}
    # Another platform may take the other arm, and an index from data may lead anywhere.
    assert seen["upwind"]["observed-ranges"]["table"] == [1, 50]
    assert seen["gather"]["observed-ranges"]["table"] == [1, "1e+30"]
    assert results(project, "--kernel", "rows", "--tolerance", "abs:2e-6") == {"rows": "within-tolerance"}


def test_a_wrong_element_type_is_refused(project):
    for words, message in ("in real", "as in 'holds src float'"), ("other float", "has no buffer 'other'"):
        project.write("k.cl", f"// cldrift: holds {words}\nkernel void k(global uchar *in) {{ *in = 0; }}\n")
        assert message in project.check("k.cl", status=2)


def test_only_a_writer_that_covers_what_is_read_hides_earlier_ones(project, host):
    names = "after_edge", "after_all", "after_half", "after_some", "after_update"
    seen = capture(project, host(f"""
        program = build(text + "".join(text.splitlines()[2].replace("copy", name) for name in {names}))
        for name, items, writers in (("after_edge", 64, [("edge", 1)]), ("after_all", 64, [("fill", 64)]),
                                     ("after_half", 32, [("some_of", 32)]), ("after_some", 64, [("maybe", 64)]),
                                     ("after_update", 64, [("some_of", 32), ("negate", 32)])):
            memory = buffer(ramp(64))
            run(program, "drift", 64, buffer(ramp(64)), memory)
            for writer, count in writers:
                run(program, writer, count, buffer(ramp(64)), memory)
            run(program, name, items, memory, buffer(ramp(64)))
        cl.clFinish(queue)
    """, text=STREAM + """
        #define WRITER(name) kernel void name(global const float *a, global float *b)
        #define I get_global_id(0)
        WRITER(edge) { b[0] = 0; }
        WRITER(fill) { float x = 0; if (a[I] > 0.5f) x = a[0]; b[I] = x; }
        WRITER(some_of) { b[I] = 0; }
        WRITER(maybe) { if (a[I] > 0.5f) b[I] = 0; }
        WRITER(negate) { b[I] = -b[I]; }
    """))
    assert seen["after_all"]["fed-by"]["in"].endswith(":fill.b")
    verdicts = results(project)
    assert [name for name in names if verdicts[name] == "identical"] == ["after_all", "after_half"]


def test_an_observed_range_says_nothing_of_what_a_feeder_leaves_alone(project, host):
    capture(project, host("""
        program, x = build(text), buffer(ramp(32) + ramp(31, 1000.1, 2000) + floats([float("nan")]))
        run(program, "twice", 32, x)
        run(program, "use", 63, x, buffer(array.array("i", range(63))), buffer(ramp(64)))
        cl.clFinish(queue)
    """, text="""kernel void twice(global float *x) { size_t i = get_global_id(0); x[i] = x[i] + x[i]; }
        kernel void use(global const float *x, global const int *j, global float *out)
        { size_t i = get_global_id(0); float v = x[j[i]]; out[i] = v * v - 0.3f; }"""))
    assert results(project, "--tolerance", "abs:1e-5")["use"] in ("differ", "undecided")


def test_every_arm_of_a_device_macro_counts(project, host):
    seen = capture(project, host("""
        program, x, y = build(text), buffer(floats([0.5] * 32 + [1000] * 32)), buffer(ramp(64))
        run(program, "arm", 32, x, buffer(ramp(64)))
        run(program, "shared", 32, y, y)
        cl.clFinish(queue)
    """, text="""#if __OPENCL_VERSION__ >= 300
        #define AT (get_global_id(0) + 32)
        #else
        #define AT get_global_id(0)
        #endif
        kernel void arm(global const float *x, global float *out) { out[get_global_id(0)] = x[AT]; }
        kernel void shared(global const float *x, global float *out) { out[get_global_id(0)] = x[AT % 33]; }"""))
    assert seen["arm"]["observed-ranges"] == {"x": [0.5, 1000]}
    assert seen["shared"]["overlap"] == ["out", "x"]


def test_kernels_on_one_line_keep_their_own_types(project, host):
    capture(project, host("""
        program = build(text)
        for name in "bits", "bytes":
            run(program, name, 64, buffer(ramp(64)), buffer(ramp(64)))
        cl.clFinish(queue)
    """, text="""kernel void bits(global const float *a, global int *out) { out[0] = as_int(a[0]); } \
        kernel void bytes(global const float *a, global uchar *out) { *(global float *)out = a[0]; }"""))
    text = project.read("seen/01-bits.cl")
    assert text.index("void bits") < text.index("holds out float") < text.index("void bytes")


def test_an_earlier_writer_that_races_or_overlaps_withholds_the_proof(project, host):
    names = "after_race", "after_overlap", "after_neither"
    capture(project, host(f"""
        program = build(text + "".join(text.splitlines()[2].replace("copy", name) for name in {names}))
        for name, writer in zip({names}, ("racy", "shift", "apart")):
            memory = buffer(ramp(65))
            run(program, writer, 64, memory if name == "after_overlap" else buffer(ramp(65)), memory)
            run(program, "edge", 1, buffer(ramp(65)), memory)
            run(program, name, 64, memory, buffer(ramp(64)))
        cl.clFinish(queue)
    """, text=STREAM + """
        #define WRITER(name) kernel void name(global const float *a, global float *b)
        WRITER(edge) { b[1] = 0; }
        WRITER(racy) { b[0] = a[get_global_id(0)]; }
        WRITER(shift) { b[get_global_id(0)] = a[get_global_id(0) + 1]; }
        WRITER(apart) { b[get_global_id(0)] = a[get_global_id(0) + 1]; }
    """))
    verdicts = results(project)
    assert [name for name in names if verdicts[name] == "identical"] == ["after_neither"]


def test_an_argument_whose_type_depends_on_the_device_gets_no_range(project, host):
    seen = capture(project, host("""
        run(build(text), "k", 4, buffer(floats([1e20, 1] * 4)), buffer(ramp(4)), buffer(ramp(4)))
        cl.clFinish(queue)
    """, text="""#ifdef POCL_DEVICE_ADDRESS_BITS
        #define T float
        #else
        #define T double
        #endif
        kernel void k(global T *x, global float *y, global float *out) { out[get_global_id(0)] = *x + *y; }"""))
    assert list(seen["k"]["observed-ranges"]) == ["y"]
