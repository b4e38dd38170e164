/* Graphs, and capturing streams into them. */
#pragma once

#include <hip/api/handles.h>
#include <hip/api/copy.h>
#include <hip/api/interop.h>
#include <hip/api/kernel.h>
#include <hip/api/memory.h>
#include <hip/api/stream.h>

__CLR_BEGIN_API

__CLR_END_API
