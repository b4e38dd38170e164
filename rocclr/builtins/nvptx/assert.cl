/* Failed assertions. The driver prints the message and fails the launch. */
#include "../primitives.h"

void __assertfail(const generic char *expression, const generic char *file, uint line,
                  const generic char *function, ulong character_size);

void __clr_assert_fail(const generic char *expression, const generic char *file, uint line,
                       const generic char *function)
{
    __assertfail(expression, file, line, function, 1);
    __builtin_trap();
}
