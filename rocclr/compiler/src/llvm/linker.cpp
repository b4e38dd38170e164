// lld as a library. Starting it as a program takes longer than compiling a small kernel.

#include <lld/Common/Driver.h>

#include <cstring>
#include <string>

LLD_HAS_DRIVER(elf)

// Sets `log` to lld's messages, allocated with malloc.
extern "C" bool clrRunLinker(const char *const *args, size_t count, char **log, bool *canRunAgain) {
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    lld::Result result = lld::lldMain({args, count}, stream, stream, {{lld::Gnu, &lld::elf::link}});
    *log = strdup(messages.c_str());
    *canRunAgain = result.canRunAgain;
    return result.retCode == 0;
}
