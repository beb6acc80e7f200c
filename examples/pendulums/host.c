// Runs pendulums.cl from the working folder, and prints how many pendulums end at each speed.
// Build it with: cc host.c -o pendulums -lOpenCL -lm
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PENDULUMS = 256, STEPS = 1000, BINS = 8 };

static cl_context context;

static void require(cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "%s failed with OpenCL error %d\n", what, status);
    exit(1);
}

static cl_program program_from(const char *path, cl_device_id device)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    const char *source = text;
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, &length, &status);
    require(status, "creating the program");
    require(clBuildProgram(program, 1, &device, "", NULL, NULL), "building the program");
    return program;
}

static cl_kernel kernel_of(cl_program program, const char *name)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    require(status, name);
    return kernel;
}

static cl_mem buffer_with(void *values, size_t size)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, &status);
    require(status, "creating a buffer");
    return buffer;
}

#define SET(kernel, index, value) require(clSetKernelArg(kernel, index, sizeof(value), &(value)), #value)

static void launch(cl_command_queue queue, cl_kernel kernel)
{
    size_t size = PENDULUMS;
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL), "a launch");
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    require(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "creating the context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    require(status, "creating the queue");
    cl_program program = program_from("pendulums.cl", device);

    float angles[PENDULUMS], speeds[PENDULUMS] = {0}, dt = 0.125f, width = 0.3f;
    int counts[BINS] = {0};
    for (int i = 0; i < PENDULUMS; i++)
        angles[i] = (float)i / PENDULUMS;
    cl_mem angle = buffer_with(angles, sizeof angles);
    cl_mem speed = buffer_with(speeds, sizeof speeds);
    cl_mem count = buffer_with(counts, sizeof counts);

    cl_kernel advance = kernel_of(program, "advance");
    SET(advance, 0, angle);
    SET(advance, 1, speed);
    SET(advance, 3, dt);
    for (int step = 0; step < STEPS; step++) {
        float force = (float)(1.2 * sin(step * dt * 2.0 / 3.0));
        SET(advance, 2, force);
        launch(queue, advance);
    }

    cl_kernel tally = kernel_of(program, "tally");
    SET(tally, 0, speed);
    SET(tally, 1, width);
    SET(tally, 2, count);
    launch(queue, tally);
    require(clEnqueueReadBuffer(queue, count, CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL), "reading");
    for (int bin = 0; bin < BINS; bin++)
        printf("%d%c", counts[bin], bin + 1 < BINS ? ' ' : '\n');
    return 0;
}
