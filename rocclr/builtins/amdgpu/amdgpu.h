/* What the back end for AMD's GPUs supplies beyond the primitives. One library serves all of them. */
#ifndef CLR_AMDGPU_H
#define CLR_AMDGPU_H

#include "../overloads.h"

#define INTRINSIC(name) __asm__("llvm.amdgcn." name)

/* A constant: 9 for gfx90a, and 11 for gfx1100. Code for other generations folds away. */
CLR_CONST uint __clr_amdgpu_generation(void);

#endif
