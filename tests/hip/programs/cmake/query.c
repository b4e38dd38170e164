/* Prints the version of the runtime that it is linked to. */
#include <hip/hip_runtime_api.h>
#include <stdio.h>

int main(void) {
    int version;
    if (hipRuntimeGetVersion(&version) != hipSuccess) return 1;
    printf("%d.%d.%d", version / 10000000, version / 100000 % 100, version % 100000);
}
