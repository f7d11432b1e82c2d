#include "core/driver/reruns.h"

#include "core/worker/worker_client.h"

#include <algorithm>
#include <ranges>

namespace passlens::deep {
namespace {

/// How many instructions of each kind. Order is left out, since a pass may go by ids, which debug info shifts.
using Census = std::map<std::string, Index>;

struct Digest {
    Index stageIndex = kNone;
    Hash debugInfo = 0;
    Census code;
};

Census censusOf(const Snapshot& snapshot) {
    std::vector<Index> counts(snapshot.opcodes.size());
    for (const Instruction& instruction : snapshot.instructions)
        counts[instruction.opcode] +=
            static_cast<Index>(!instruction.isDebugOnly() && instruction.role != Instruction::Role::Header);
    Census census;
    for (Index opcode = 0; opcode < count(counts); ++opcode)
        if (const std::string& name = snapshot.opcodes[opcode];
            counts[opcode] > 0 && name != "OpUndef" && name != "OpNop")
            census[name] = counts[opcode];
    return census;
}

bool isExternal(Stage::Kind kind, Stage::Work work, bool isRealResult) {
    return (kind == Stage::Kind::Input || kind == Stage::Kind::Pass) && work == Stage::Work::External && !isRealResult;
}

std::vector<Digest> digestsOf(const Inspection& inspection) {
    std::vector<Digest> digests;
    for (Index stageIndex = 0; stageIndex < count(inspection.trace.stages); ++stageIndex)
        if (const Stage& stage = inspection.trace.stages[stageIndex];
            isExternal(stage.kind, stage.work, stage.isRealResult))
            digests.push_back(
                {stageIndex, inspection.analyses[stageIndex]->fingerprint.debugInfo, censusOf(*stage.snapshot)});
    return digests;
}

/// Empty unless it ran to its end.
std::vector<Digest> rerun(Request request, Job::Purpose purpose, const std::stop_token& stop) {
    request.conversion = {};
    std::vector<Digest> digests;
    Digest last;
    bool failed = false;
    const auto receive = [&](const Message& message) {
        const auto* stage = std::get_if<StageMessage>(&message);
        failed = failed || std::holds_alternative<InputError>(message) ||
                 (stage != nullptr && stage->kind == Stage::Kind::Failed);
        if (stage != nullptr && stage->hasSnapshot)
            last = {kNone, fingerprintOf(stage->snapshot, SourceKeys(stage->snapshot)).debugInfo,
                    censusOf(stage->snapshot)};
        if (stage != nullptr && isExternal(stage->kind, stage->work, stage->isRealResult))
            digests.push_back(last);
    };
    failed = runWorker({.request = std::move(request), .validate = false, .purpose = purpose}, stop, receive, [] {}) ||
             failed;
    return failed || stop.stop_requested() ? std::vector<Digest>{} : digests;
}

std::string whyNotRerun(const Trace& trace, const Request& request) {
    if (trace.info.kind == RunInfo::InputKind::Log || trace.info.isSaved || trace.info.isComparison)
        return "saved stages cannot be run again";
    if (!trace.complete || trace.stages.back().kind == Stage::Kind::Failed)
        return "the pipeline did not finish";
    if (request.conversion.stage != kNone || (request.conversion.wanted() && !trace.stages.front().snapshot->isSpirv()))
        return "a conversion changes the pipeline";
    return trace.info.compiler.ran() || trace.info.optimiser.ran() ? "" : "no pass ran";
}

std::string describeDifference(Census with, Census without) {
    const auto totalOf = [](const Census& census) {
        Index total = 0;
        for (const auto& [opcode, number] : census)
            total += number;
        return total;
    };
    for (const char* label : {"OpLabel", "label"})
        if (with[label] != without[label])
            return concat(counted(with[label], "block"), " with debug info, ", without[label], " without");
    return totalOf(with) == totalOf(without)
               ? "other instructions with debug info than without"
               : concat(counted(totalOf(with), "instruction"), " with debug info, ", totalOf(without), " without");
}

} // namespace

RerunResult checkNondeterministic(const Inspection& inspection, const Request& request, const std::stop_token& stop) {
    if (std::string whyNot = whyNotRerun(inspection.trace, request); !whyNot.empty())
        return {{}, std::move(whyNot)};
    const std::vector<Digest> first = digestsOf(inspection);
    const std::vector<Digest> second = rerun(request, Job::Purpose::Trace, stop);
    if (second.empty())
        return {{}, "a second run did not finish"};
    const auto differing = std::ranges::mismatch(first, second, {}, &Digest::debugInfo, &Digest::debugInfo).in1;
    if (differing == first.end())
        return {};
    Finding finding;
    finding.stageIndex = differing->stageIndex;
    finding.message = concat("two runs on the same input give different ",
                             first.back().code == second.back().code ? "debug info" : "code");
    finding.consequence = "A PDB or a capture from one build may not match the next, and a bug may come and go.";
    if (first.back().debugInfo == second.back().debugInfo)
        finding.healedAt = first.back().stageIndex;
    finding.severity = finding.healedAt ? Severity::Note : Severity::Error;
    return {finding, {}};
}

RerunResult checkDebugChangesCode(const Inspection& inspection, const Request& request, const std::stop_token& stop) {
    const Trace& trace = inspection.trace;
    std::string whyNot = whyNotRerun(trace, request);
    const bool runsItsOwnPasses = trace.info.compiler.name == "DXC" && trace.info.optimiser.name != "SPIRV-Tools" &&
                                  trace.info.optimiser.name != "spirv-opt";
    if (whyNot.empty() && (!trace.info.optimiser.ran() || runsItsOwnPasses))
        whyNot =
            trace.stages.size() > 1 ? "DXC runs its own passes, and cannot be given a stripped module" : "no pass ran";
    if (whyNot.empty() && trace.stages.front().snapshot->debugLevel == DebugLevel::None)
        whyNot = "the module has no debug info";
    if (!whyNot.empty())
        return {{}, whyNot};
    const std::vector<Digest> with = digestsOf(inspection);
    const std::vector<Digest> without = rerun(request, Job::Purpose::Strip, stop);
    if (without.empty())
        return {{}, "the run without debug info did not finish"};
    if (with.back().code == without.back().code)
        return {};
    // The pass after which the two never meet again. LLVM's passes are stages only if they change something.
    const bool inStep = with.size() == without.size();
    Index last = count(with) - 1;
    while (last > 0 && (inStep ? with[last].code != without[last].code
                               : std::ranges::count(without, with[last].code, &Digest::code) == 0))
        --last;
    Finding finding;
    finding.severity = Severity::Error;
    finding.stageIndex = with[std::min(last + 1, count(with) - 1)].stageIndex;
    finding.mayBeOlder = !inStep;
    finding.message =
        "debug info changes the code, which ends with " + describeDifference(with.back().code, without.back().code);
    finding.consequence = "The shader that is debugged or profiled is not the shader that ships.";
    return {finding, {}};
}

} // namespace passlens::deep
