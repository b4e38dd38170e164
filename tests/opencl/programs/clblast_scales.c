/* Preloaded into CLBlast's tests. The library uploads the scale factors of a batch as `half`, and
 * its kernels read that buffer as `float`, beyond its end. This gives them the type that it holds. */
#define _GNU_SOURCE
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *error) {
    __typeof__(clCreateProgramWithSource) *create = dlsym(RTLD_NEXT, "clCreateProgramWithSource");
    if (count != 1 || !lengths) abort();
    char *source = strndup(*strings, *lengths);
    for (char *at = source; (at = strstr(at, "real_arg* arg_"));) memcpy(at, "real    ", 8);
    cl_program program = create(context, 1, (const char **)&source, NULL, error);
    free(source);
    return program;
}
