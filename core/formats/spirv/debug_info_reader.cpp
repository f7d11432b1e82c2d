#include "core/formats/spirv/debug_info_reader.h"

#include "core/formats/spirv/tools.h"
#include "core/source/lines.h"

#include <algorithm>
#include <array>

namespace passlens::spirv {
namespace {

/// glslang describes its own temporaries as if the user had declared them.
bool isGlslangTemporary(std::string_view name) {
    constexpr auto kNames = std::to_array<std::string_view>({"aggShadow", "byteAddrTemp", "coordTemp", "flattenTemp",
                                                             "intermVec", "scalarCopy", "sizeQueryTemp", "storeTemp",
                                                             "storeTempPost", "storeTempPre", "tempArg", "tempReturn"});
    return name.starts_with('@') || std::ranges::count(kNames, name) > 0;
}

/// "DebugValue" or "OpLoad".
std::string kindName(const Module& module, const Op& op) {
    const std::string_view text = module.textOf(op);
    const std::size_t name = text.find(" Debug");
    if (!op.isDebug() || name == std::string_view::npos)
        return concat("Op", opcodeName(static_cast<std::uint32_t>(op.code)));
    return std::string(text.substr(name + 1, text.find(' ', name + 1) - name - 1));
}

} // namespace

DebugInfoReader::DebugInfoReader(const Module& module, Snapshot& snapshot, Origins& origins)
    : module_(module), snapshot_(snapshot), origins_(origins) {
    for (std::vector<Index>* known : {&files_, &types_, &scopes_, &sites_, &variables_})
        known->assign(module.ops().size(), kUnread);
    readCodeTypes();
    readSources();
    for (const Op& op : module.ops()) {
        if (module.idForZero() != 0 && op.isDebug() &&
            std::ranges::count(op.words.subspan(kFirstExtendedOperand), module.idForZero()) > 0) {
            const std::string_view name = module.string(op.operand(DebugGlobalVariable::Name));
            reportMalformed(op, concat("an operand of ", name.empty() ? "a " : "the ", kindName(module, op),
                                       name.empty() ? "" : concat(" of '", name, '\''), " is the id 0"));
        }
        switch (op.debug) {
        case DebugOp::CompilationUnit:
        case DebugOp::Function:
        case DebugOp::LexicalBlock:
            scope(op, op.result);
            break;
        case DebugOp::InlinedAt:
            site(op, op.result);
            break;
        case DebugOp::LocalVariable:
        case DebugOp::GlobalVariable:
            variable(op, op.result);
            break;
        case DebugOp::TypeComposite:
        case DebugOp::TypePointer:
            type(op, op.result);
            break;
        default:
            break;
        }
    }
    markEntryWrappers();
}

void DebugInfoReader::reportMalformed(const Op& op, std::string message) {
    snapshot_.defects.push_back(
        {Defect::Kind::Malformed, std::move(message), std::string(module_.textOf(op)), op.text});
}

void DebugInfoReader::reportOperand(const Op& user, std::string_view role, Id id, std::string_view expected) {
    if (id != 0 && id == module_.idForZero())
        return;
    const Op* found = module_.definition(id);
    Defect defect;
    defect.kind = Defect::Kind::BadOperand;
    defect.text = user.text;
    defect.detail = module_.textOf(user);
    defect.message = concat("the ", role, " operand of ", kindName(module_, user));
    if (found == nullptr)
        defect.message += " is not defined anywhere";
    else if (expected.empty())
        defect.message += " contains itself, or is nested too deeply";
    else
        defect.message += concat(" is ", kindName(module_, *found), ", not ", expected);
    snapshot_.defects.push_back(std::move(defect));
}

Index DebugInfoReader::resolve(const Op& user, Id id, std::string_view role, std::vector<Index>& known, Builder build) {
    const Op* op = module_.definition(id);
    if (op != nullptr && op->debug == DebugOp::InfoNone)
        return kNone;
    Index result = op == nullptr ? kWrongKind : known[module_.indexOf(*op)];
    if (result == kUnread && depth_ < kDeepestNesting) {
        known[module_.indexOf(*op)] = kBeingRead;
        ++depth_;
        result = known[module_.indexOf(*op)] = (this->*build)(*op);
        --depth_;
    }
    if (result >= kNone)
        return result;
    reportOperand(user, role, id, result == kWrongKind ? concat("a debug ", role) : "");
    return kNone;
}

Index DebugInfoReader::scope(const Op& user, Id id) {
    return resolve(user, id, "scope", scopes_, &DebugInfoReader::buildScope);
}
Index DebugInfoReader::site(const Op& user, Id id) {
    return resolve(user, id, "call site", sites_, &DebugInfoReader::buildSite);
}
Index DebugInfoReader::variable(const Op& user, Id id) {
    return resolve(user, id, "variable", variables_, &DebugInfoReader::buildVariable);
}
Index DebugInfoReader::type(const Op& user, Id id) {
    return resolve(user, id, "type", types_, &DebugInfoReader::buildType);
}

Index DebugInfoReader::file(const Op& user, Id source) {
    if (const Op* op = module_.definition(source, DebugOp::Source))
        return files_[module_.indexOf(*op)];
    if (module_.definition(source, DebugOp::InfoNone) == nullptr)
        reportOperand(user, "source", source, "a DebugSource");
    return kNone;
}

Index DebugInfoReader::fileNamed(const Op& user, Id path) {
    const Op* op = module_.definition(path, spv::Op::OpString);
    if (op == nullptr) {
        reportOperand(user, "file name", path, "a string");
        return kNone;
    }
    Index& known = files_[module_.indexOf(*op)];
    if (known == kUnread)
        known = findOrAddFile(snapshot_.files, op->string(2));
    return known;
}

void DebugInfoReader::readSources() {
    Index current = kNone;
    std::string text;
    const auto startFile = [&](Index file, std::string_view start) {
        if (current != kNone)
            embedText(snapshot_.files[current], text);
        text = start;
        current = file;
    };
    bool mayContinue = false;
    for (const Op& op : module_.ops()) {
        if (op.debug == DebugOp::SourceContinued && !mayContinue) {
            reportMalformed(op, "a DebugSourceContinued does not follow the DebugSource that it continues");
            continue;
        }
        if (op.isDebug())
            mayContinue = op.debug == DebugOp::Source || op.debug == DebugOp::SourceContinued;
        if (op.code == spv::Op::OpSource && op.word(3) != 0) {
            startFile(fileNamed(op, op.word(3)), op.string(4));
            if (snapshot_.provenance.mainFile == kNone)
                snapshot_.provenance.mainFile = current;
        } else if (op.debug == DebugOp::Source) {
            startFile(fileNamed(op, op.operand(DebugSource::File)), module_.string(op.operand(DebugSource::Text)));
            files_[module_.indexOf(op)] = current;
        } else if (op.code == spv::Op::OpSourceContinued) {
            text += op.string(1);
        } else if (op.debug == DebugOp::SourceContinued) {
            text += module_.string(op.operand(DebugSourceContinued::Text));
        }
    }
    startFile(kNone, {});
}

Position DebugInfoReader::position(const Op& op, std::size_t sourceOperand) {
    return {file(op, op.operand(sourceOperand)), module_.number(op, sourceOperand + 1),
            module_.number(op, sourceOperand + 2)};
}

Index DebugInfoReader::scopeOfFunction(Id function) const {
    const auto found = scopeOfFunction_.find(function);
    return found == scopeOfFunction_.end() ? kNone : found->second;
}

Index DebugInfoReader::buildScope(const Op& op) {
    Scope built;
    switch (op.debug) {
    case DebugOp::CompilationUnit:
        built.declared.file = file(op, op.operand(DebugCompilationUnit::Source));
        built.name = fileName(snapshot_.pathOf(built.declared.file));
        break;
    case DebugOp::Function:
    case DebugOp::FunctionDeclaration:
        built.kind = Scope::Kind::Function;
        built.name = module_.string(op.operand(DebugFunction::Name));
        built.signature = signatureOf(op);
        if (module_.isFromLlvm())
            built.signature = module_.string(op.operand(DebugFunction::LinkageName));
        built.declared = position(op, DebugFunction::Source);
        built.parent = scope(op, op.operand(DebugFunction::Parent));
        built.generated = (module_.number(op, DebugFunction::Flags) & kFlagArtificial) != 0;
        break;
    case DebugOp::LexicalBlock:
        built.kind = op.operandCount() > DebugLexicalBlock::Name ? Scope::Kind::Container
                                                                 : Scope::Kind::Block; // Named, it is a namespace.
        built.name = module_.string(op.operand(DebugLexicalBlock::Name));
        built.declared = position(op, DebugLexicalBlock::Source);
        built.parent = scope(op, op.operand(DebugLexicalBlock::Parent));
        break;
    case DebugOp::LexicalBlockDiscriminator:
        return scope(op, op.operand(DebugLexicalBlockDiscriminator::Parent));
    case DebugOp::TypeTemplate:
        return scope(op, op.operand(DebugTypeTemplate::Target));
    case DebugOp::TypeComposite:
        built.kind = Scope::Kind::Container;
        built.name = module_.string(op.operand(DebugTypeComposite::Name));
        built.parent = scope(op, op.operand(DebugTypeComposite::Parent));
        break;
    default:
        return kWrongKind;
    }
    origins_.scopes.push_back(&op);
    const Index index = append(snapshot_.scopes, std::move(built));
    if (op.debug == DebugOp::Function && op.set == DebugSet::OpenCl)
        scopeOfFunction_.emplace(op.operand(DebugFunction::Function), index);
    return index;
}

/// glslang calls the user's entry point "@main" and older DXC "src.main"; what then has the plain name is the wrapper.
void DebugInfoReader::markEntryWrappers() {
    std::vector<Scope>& scopes = snapshot_.scopes;
    for (Scope& function : scopes) {
        if (function.kind != Scope::Kind::Function)
            continue;
        const bool sharesItsLine =
            function.name == "wrapper" && std::ranges::count(scopes, function.declared, &Scope::declared) > 1;
        function.generated = function.generated || function.name == "__dxc_setup" || sharesItsLine;
        for (const std::string_view prefix : {"@", "src."}) {
            if (!function.name.starts_with(prefix))
                continue;
            const std::string written = function.name.substr(prefix.size());
            for (Scope& other : scopes)
                other.generated = other.generated || (other.kind == Scope::Kind::Function && other.name == written &&
                                                      other.signature.empty());
            function.name = written;
        }
    }
}

Index DebugInfoReader::buildSite(const Op& op) {
    if (op.debug != DebugOp::InlinedAt)
        return kWrongKind;
    InlineSite built;
    built.scope = scope(op, op.operand(DebugInlinedAt::Scope));
    built.call = {built.scope == kNone ? kNone : snapshot_.scopes[built.scope].declared.file,
                  module_.number(op, DebugInlinedAt::Line), 0};
    if (op.operandCount() > DebugInlinedAt::Inlined)
        built.parent = site(op, op.operand(DebugInlinedAt::Inlined));
    origins_.sites.push_back(&op);
    return append(snapshot_.sites, built);
}

Index DebugInfoReader::buildVariable(const Op& op) {
    if (op.debug != DebugOp::LocalVariable && op.debug != DebugOp::GlobalVariable)
        return kWrongKind;
    Variable built;
    const std::size_t earlierDefects = snapshot_.defects.size();
    built.name = module_.string(op.operand(DebugLocalVariable::Name));
    if (module_.definition(op.operand(DebugLocalVariable::Name), spv::Op::OpString) == nullptr &&
        module_.definition(op.operand(DebugLocalVariable::Name), DebugOp::InfoNone) == nullptr)
        reportOperand(op, "name", op.operand(DebugLocalVariable::Name), "a string");
    built.type = type(op, op.operand(DebugLocalVariable::Type));
    built.typeOmitted = module_.definition(op.operand(DebugLocalVariable::Type), DebugOp::InfoNone) != nullptr;
    built.declared = position(op, DebugLocalVariable::Source);
    built.scope = scope(op, op.operand(DebugLocalVariable::Parent));
    if (op.debug == DebugOp::GlobalVariable) {
        built.kind = Variable::Kind::Global;
        const Op* storage = module_.definition(op.operand(DebugGlobalVariable::Variable));
        if (storage == nullptr)
            reportOperand(op, "storage", op.operand(DebugGlobalVariable::Variable), {});
        else if (!storage->isDebug())
            built.storage = module_.nameOf(storage->result);
        built.codeType = storage == nullptr ? kNone : codeType(module_.pointeeOf(storage->result));
    } else if ((built.scope != kNone && snapshot_.functionScopeOf(built.scope) == kNone) ||
               (module_.number(op, DebugLocalVariable::Flags) & (kFlagIsLocal | kFlagIsDefinition)) ==
                   kFlagIsDefinition) {
        // The optimiser keeps a global's scope and flags. A function's static variable is known by the flags alone.
        built.kind = Variable::Kind::GlobalMadeLocal;
        if (op.operandCount() > DebugLocalVariable::ArgNumber)
            reportMalformed(op, concat('\'', built.name, "' has argument number ",
                                       module_.number(op, DebugLocalVariable::ArgNumber),
                                       ", though it is described as a global"));
    } else {
        built.kind =
            op.operandCount() > DebugLocalVariable::ArgNumber ? Variable::Kind::Parameter : Variable::Kind::Local;
        built.generated =
            ((module_.number(op, DebugLocalVariable::Flags) & kFlagArtificial) != 0 && built.name != "this") ||
            (module_.isFromLlvm() && snapshot_.isGenerated(built.scope)) ||
            (snapshot_.provenance.producer == "glslang" && isGlslangTemporary(built.name));
    }
    for (Defect& defect : std::span(snapshot_.defects).subspan(earlierDefects))
        defect.variable = count(snapshot_.variables);
    origins_.variables.push_back(&op);
    return append(snapshot_.variables, std::move(built));
}

} // namespace passlens::spirv
