// Instructions and module flags that came after LLVM 3.7, as those that mean the same there.
#pragma once

namespace llvm {
class Module;
}

namespace passlens::dxil {

void rewriteNewerCode(llvm::Module& module);

} // namespace passlens::dxil
