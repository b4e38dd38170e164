// What the compiler needs from clang and LLVM that their C interfaces lack. bridge.rs declares it.

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <cstring>

using namespace llvm;

struct Bytes {
  const char *data;
  size_t size;
  operator StringRef() const { return {data, size}; }
};

struct MemoryFile {
  Bytes path, text;
};

// Told of each path on disk that was read (with its text) or is missing (with null).
using Observer = void (*)(void *state, Bytes path, Bytes text);

// One run of `clang -cc1`.
struct Job {
  const char *const *args;
  size_t argCount;
  const MemoryFile *files;
  size_t fileCount;
  Observer observer;
  void *state;
  Bytes watchedMacro;
};

struct Outcome {
  LLVMModuleRef module; // Null unless the job makes code.
  char *log;            // The caller frees it.
  bool succeeded, usedMacro;
};

namespace {

class ObservedDisk : public vfs::ProxyFileSystem {
  Observer observer;
  void *state;

  void report(const Twine &path, Bytes text) {
    std::string name = path.str();
    observer(state, {name.data(), name.size()}, text);
  }

public:
  ObservedDisk(Observer observer, void *state)
      : ProxyFileSystem(vfs::getRealFileSystem()), observer(observer), state(state) {}

  ErrorOr<vfs::Status> status(const Twine &path) override {
    auto result = ProxyFileSystem::status(path);
    if (!result)
      report(path, {});
    return result;
  }

  // The text is read before clang reads it, so an edit in between makes the cache entry stale
  // rather than wrong.
  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    if (auto kind = status(path); kind && kind->isRegularFile())
      if (auto text = getUnderlyingFS().getBufferForFile(path))
        report(path, {(*text)->getBufferStart(), (*text)->getBufferSize()});
    return ProxyFileSystem::openFileForRead(path);
  }
};

// Whether any definition of a macro has been expanded or tested.
bool wasUsed(clang::Preprocessor &preprocessor, StringRef name) {
  auto *step = preprocessor.getLocalMacroDirectiveHistory(&preprocessor.getIdentifierTable().getOwn(name));
  for (; step; step = step->getPrevious())
    if (auto *definition = dyn_cast<clang::DefMacroDirective>(step); definition && definition->getInfo()->isUsed())
      return true;
  return false;
}

} // namespace

extern "C" {

// Tells `each` the arguments that clang's driver would give to `clang -cc1`, or none if it fails.
// The caller frees the log that is returned.
char *clrAskDriver(const char *const *args, size_t argCount, void (*each)(void *state, Bytes arg),
                   void *state) {
  std::string text;
  raw_string_ostream stream(text);
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(stream, options);
  std::vector<std::string> result;
  clang::CreateInvocationOptions request;
  request.Diags = clang::CompilerInstance::createDiagnostics(*vfs::getRealFileSystem(), options, &printer, false);
  request.CC1Args = &result;
  if (clang::createInvocation({args, argCount}, request) && !request.Diags->hasErrorOccurred())
    for (const std::string &arg : result)
      each(state, {arg.data(), arg.size()});
  return strdup(text.c_str());
}

// Makes a module, or with -emit-pch a precompiled header.
Outcome clrCompile(LLVMContextRef context, const Job *job) {
  std::string text;
  raw_string_ostream stream(text);
  Outcome outcome{};
  {
    auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
    auto system = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
        makeIntrusiveRefCnt<ObservedDisk>(job->observer, job->state));
    system->pushOverlay(memory);
    for (const MemoryFile &file : ArrayRef(job->files, job->fileCount))
      memory->addFile(StringRef(file.path), 0, MemoryBuffer::getMemBufferCopy(file.text));

    clang::CompilerInstance compiler;
    clang::DiagnosticOptions options;
    clang::TextDiagnosticPrinter optionPrinter(stream, options);
    auto diagnostics = clang::CompilerInstance::createDiagnostics(*system, options, &optionPrinter, false);
    if (clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), {job->args, job->argCount},
                                                  *diagnostics)) {
      compiler.setVirtualFileSystem(system);
      compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
      compiler.setVerboseOutputStream(stream);
      if (compiler.getFrontendOpts().ProgramAction == clang::frontend::GeneratePCH) {
        clang::GeneratePCHAction action;
        outcome.succeeded = compiler.ExecuteAction(action);
      } else if (clang::EmitLLVMOnlyAction action(unwrap(context)); compiler.ExecuteAction(action)) {
        outcome.module = wrap(action.takeModule().release());
        outcome.succeeded = outcome.module;
      }
      if (outcome.succeeded && job->watchedMacro.size)
        outcome.usedMacro = wasUsed(compiler.getPreprocessor(), job->watchedMacro);
    }
  }
  outcome.log = strdup(text.c_str());
  return outcome;
}

// Unlike LLVM's own function, this does not verify a module that has debug information, and so does
// not abort on one that is still being retargeted. On failure, the caller frees `message`.
LLVMModuleRef clrParseText(LLVMContextRef context, Bytes text, char **message) {
  SourceMgr sources;
  SMDiagnostic error;
  unsigned id = sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(text, "program"), {});
  StringRef copy = sources.getMemoryBuffer(id)->getBuffer();
  auto module = std::make_unique<Module>("program", *unwrap(context));
  if (!LLParser(copy, sources, error, module.get(), nullptr, *unwrap(context)).Run(false))
    return wrap(module.release());
  std::string log;
  raw_string_ostream stream(log);
  error.print(nullptr, stream, false);
  *message = strdup(log.c_str());
  return nullptr;
}

// Copies from `library`, which is consumed, only the definitions that `module` lacks.
bool clrLinkNeeded(LLVMModuleRef module, LLVMModuleRef library) {
  return Linker::linkModules(*unwrap(module), std::unique_ptr<Module>(unwrap(library)),
                             Linker::LinkOnlyNeeded);
}

// Turns the constant expressions that use `constant` into instructions.
void clrExpandConstantUsers(LLVMValueRef constant) {
  convertUsersOfConstantsToInstructions(unwrap<Constant>(constant));
}

// Moves `instruction` and all after it to a new block, which the old one branches to.
LLVMBasicBlockRef clrSplitBlock(LLVMValueRef instruction) {
  auto *at = unwrap<Instruction>(instruction);
  return wrap(at->getParent()->splitBasicBlock(at));
}

// Replaces an atomic instruction by ordinary loads and stores.
void clrLowerAtomic(LLVMValueRef instruction) {
  Value *value = unwrap(instruction);
  if (auto *update = dyn_cast<AtomicRMWInst>(value))
    lowerAtomicRMWInst(update);
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(value))
    lowerAtomicCmpXchgInst(exchange);
}

void clrDropAssumptions(LLVMValueRef instruction) {
  unwrap<Instruction>(instruction)->dropPoisonGeneratingAnnotations();
  unwrap<Instruction>(instruction)->dropUBImplyingAttrsAndMetadata();
}

// The caller makes the operands and the users agree.
void clrSetType(LLVMValueRef instruction, LLVMTypeRef type) { unwrap(instruction)->mutateType(unwrap(type)); }

void clrSetModuleFlag(LLVMModuleRef module, Bytes name, uint32_t value) {
  unwrap(module)->setModuleFlag(Module::Error, name, value);
}

bool clrHasFeature(const TargetMachine *machine, Bytes feature) {
  return machine->getMCSubtargetInfo()->checkFeatures(("+" + StringRef(feature)).str());
}

// LLVM has this only as an option for the whole process.
void clrSetScheduling(bool isOn) {
  if (cl::Option *option = cl::getRegisteredOptions().lookup("enable-misched")) {
    option->reset();
    if (!isOn)
      option->addOccurrence(0, option->ArgStr, "false");
  }
}

// The caller frees the result.
char *clrDemangle(Bytes name) { return strdup(demangle(StringRef(name)).c_str()); }
}
