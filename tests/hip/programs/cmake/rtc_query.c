/* Prints something that only libhiprtc knows. */
#include <hip/hiprtc.h>
#include <stdio.h>

int main(void) { printf("%s", hiprtcGetErrorString(HIPRTC_ERROR_COMPILATION)); }
