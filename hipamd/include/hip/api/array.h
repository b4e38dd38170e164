/* Arrays and mipmapped arrays. */
#pragma once

#include <hip/api/handles.h>
#include <hip/driver_types.h>

__CLR_BEGIN_API

__CLR_END_API
