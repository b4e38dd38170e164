/* Markers for a profiler that HIP has retired. As with ROCm, they expand to nothing. */
#pragma once

#define HIP_BEGIN_MARKER(name, group)
#define HIP_END_MARKER()
#define HIP_SCOPED_MARKER(name, group)
