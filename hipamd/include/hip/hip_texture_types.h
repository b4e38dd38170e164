/* An older name. */
#pragma once

#include <hip/texture_types.h>
