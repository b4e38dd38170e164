// Reads the part of a program that one function needs, which LLVM's C interface cannot.

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

// Keeps every declaration and variable, and the functions that those or `root` lead to. Gives null
// if the bitcode is damaged or has no such function.
extern "C" LLVMModuleRef clrReadPart(LLVMContextRef context, const char *bitcode, size_t size, const char *root) {
  auto opened = expectedToOptional(getLazyBitcodeModule({{bitcode, size}, "program"}, *unwrap(context)));
  if (!opened || !(*opened)->getFunction(root))
    return nullptr;
  Module &module = **opened;

  SetVector<Constant *> reached;
  reached.insert(module.getFunction(root));
  for (GlobalValue &global : module.global_values())
    if (!isa<Function>(global))
      reached.insert(&global);
  auto follow = [&](User &user) {
    for (Value *operand : user.operands())
      if (auto *constant = dyn_cast_or_null<Constant>(operand))
        reached.insert(constant);
  };
  for (size_t next = 0; next < reached.size(); next++) {
    if (auto *function = dyn_cast<Function>(reached[next])) {
      if (errorToBool(function->materialize()))
        return nullptr;
      for (Instruction &instruction : instructions(function))
        follow(instruction);
    }
    follow(*reached[next]);
  }

  SmallVector<Function *> unread;
  for (Function &function : module)
    if (function.isMaterializable()) {
      function.deleteBody();
      function.setComdat(nullptr);
      unread.push_back(&function);
    }
  if (errorToBool(module.materializeAll()))
    return nullptr;
  for (Function *function : unread)
    if (function->use_empty())
      function->eraseFromParent();
  return wrap(opened->release());
}
