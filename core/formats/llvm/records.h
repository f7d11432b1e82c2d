// Changes to debug records that every target of a conversion needs.
#pragma once

#include "core/model/edit.h"

namespace llvm {
class DbgVariableRecord;
class DIExpression;
class DILocation;
class DIVariable;
class Function;
class Module;
} // namespace llvm

namespace passlens::ir {

std::vector<llvm::DbgVariableRecord*> recordsOf(llvm::Function& function);
/// At the location's line or, if it has none, the variable's.
Edit editOf(const llvm::DIVariable& variable, const llvm::DILocation* location, Edit::Kind kind, std::string reason);

/// Clang names an address space with "constu N, swap, xderef", which loads nothing.
llvm::DIExpression* withoutAddressSpace(const llvm::DIExpression& expression);
/// The same for every record. Returns whether any had one.
bool dropAddressSpaces(llvm::Module& module);
/// Leaves only plain declares and values. An assignment becomes its memory or its value, a list of one argument becomes
/// that argument, and labels and address spaces go.
void simplifyRecords(llvm::Module& module, Edits& edits);
/// From the record on, its piece is optimised out.
void emptyRecord(llvm::DbgVariableRecord& record);
/// Keeps lines, scopes and inlined-at chains.
void removeVariables(llvm::Module& module, Edits& edits);
void stripDebugInfo(llvm::Module& module);

} // namespace passlens::ir
