/* Textures and surfaces. */
#pragma once

#include <hip/api/handles.h>
#include <hip/api/array.h>

__CLR_BEGIN_API

__CLR_END_API
