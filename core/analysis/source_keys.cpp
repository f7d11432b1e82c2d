#include "core/analysis/source_keys.h"

#include "core/source/lexer.h"

#include <array>
#include <unordered_map>

namespace passlens {

SourceKeys::SourceKeys(const Snapshot& snapshot, const SourceKeys* earlier, Identity identity) : identity_(identity) {
    if (goByName())
        addKeysByName(snapshot);
    else
        addExactKeys(snapshot);
    variables_ = statedVariables_;
    if (earlier != nullptr)
        keepVariableKeys(*earlier);

    locations_.reserve(snapshot.instructions.size());
    computations_.reserve(snapshot.instructions.size());
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const Location& at = instruction.location;
        locations_.push_back(
            hashOf(line(at.at), at.at.column, at.endLine, at.endColumn, scope(at.scope), site(at.site)));
        Hash digest = instruction.form;
        for (const Index operand : snapshot.operandsOf(index))
            digest = mix(digest, operand >= 0 && operand < index ? computations_[operand] : 0);
        computations_.push_back(digest);
    }
}

void SourceKeys::addExactKeys(const Snapshot& snapshot) {
    for (const SourceFile& source : snapshot.files)
        files_.push_back(hashOf(normalPath(source.path)));
    // Readers list a scope after its parent, and a site after its parent.
    // Formats differ in whether they say what a function or a global lies in, so that is left out.
    for (const Scope& each : snapshot.scopes)
        scopes_.push_back(hashOf(each.kind == Scope::Kind::Function ? 0 : scope(each.parent), each.kind, each.name,
                                 each.signature, line(each.declared), each.declared.column));
    for (const InlineSite& each : snapshot.sites)
        sites_.push_back(hashOf(site(each.parent), scope(each.scope), line(each.call), each.call.column));
    for (const Variable& each : snapshot.variables) {
        variableNames_.push_back(hashOf(each.kind == Variable::Kind::Global ? 0 : scope(each.scope), each.name));
        statedVariables_.push_back(
            mix(mix(variableNames_.back(), each.declared.line == 0 ? 0 : line(each.declared)), each.declared.column));
    }
}

void SourceKeys::addKeysByName(const Snapshot& snapshot) {
    for (const SourceFile& source : snapshot.files)
        files_.push_back(hashOf(fileName(source.path)));
    for (const Scope& each : snapshot.scopes)
        scopes_.push_back(each.kind == Scope::Kind::Function ? hashOf(unqualified(each.name), each.generated)
                                                             : scope(each.parent));
    for (const InlineSite& each : snapshot.sites)
        sites_.push_back(snapshot.isGenerated(each.scope)
                             ? site(each.parent)
                             : hashOf(site(each.parent), scope(each.scope), each.call.line));
    for (const Variable& each : snapshot.variables) {
        variableNames_.push_back(hashOf(each.isLocal() ? scope(each.scope) : 0, each.name));
        statedVariables_.push_back(mix(variableNames_.back(), each.declared.line));
    }
}

/// Where a scope has one variable of a name on each side, the two are the same.
void SourceKeys::keepVariableKeys(const SourceKeys& earlier) {
    if (statedVariables_ == earlier.statedVariables_) {
        variables_ = earlier.variables_;
        return;
    }
    std::unordered_map<Hash, std::array<Index, 2>> named;
    const auto note = [&named](const std::vector<Hash>& names, std::size_t side) {
        for (Index variable = 0; variable < count(names); ++variable) {
            Index& only = named.try_emplace(names[variable], std::array{kNone, kNone}).first->second.at(side);
            only = only == kNone ? variable : INT32_MIN;
        }
    };
    note(earlier.variableNames_, 0);
    note(variableNames_, 1);
    for (const auto& [name, sides] : named)
        if (sides[0] >= 0 && sides[1] >= 0)
            variables_[sides[1]] = earlier.variables_[sides[0]];
}

Fingerprint fingerprintOf(const Snapshot& snapshot, const SourceKeys& keys) {
    Fingerprint total;
    std::vector<Index> codeNumber(snapshot.instructions.size());
    std::vector<Index> siteNumber;
    for (const Function& function : snapshot.functions) {
        Index next = 0;
        for (Index index = function.begin; index < function.end; ++index)
            codeNumber[index] = snapshot.instructions[index].isDebugOnly() ? kNone : next++;
        siteNumber.assign(snapshot.sites.size(), kNone);
        Index nextSite = 0;
        Hash code = 0;
        Hash debugInfo = 0;
        for (Index index = function.begin; index < function.end; ++index) {
            const Instruction& instruction = snapshot.instructions[index];
            Hash digest = instruction.form;
            for (const Index operand : snapshot.operandsOf(index))
                digest = hashOf(digest, operand >= 0 ? codeNumber[operand] : operand);
            if (!instruction.isDebugOnly())
                code = mix(code, digest);
            // Numbering sites by first use tells equal-looking ones apart.
            const Index site = instruction.location.site;
            if (site != kNone && siteNumber[site] == kNone)
                siteNumber[site] = nextSite++;
            const bool hasLocation = instruction.block != kNone && instruction.role != Instruction::Role::Label;
            debugInfo = hashOf(debugInfo, digest, hasLocation ? keys.location(index) : 0,
                               site == kNone ? kNone : siteNumber[site]);
        }
        total.code += code;
        total.debugInfo += debugInfo;
    }
    total.everything = mix(total.debugInfo, snapshot.declarations);
    return total;
}

} // namespace passlens
