#include "core/explain/why.h"

#include "core/analysis/source_coverage.h"
#include "core/driver/driver.h"
#include "core/driver/pipeline.h"
#include "core/explain/remedies.h"
#include "core/explain/verdicts.h"
#include "core/support/files.h"

#include <algorithm>

namespace passlens::explain {
namespace {

/// With a checkpoint, from which a repair can go on.
Inspection inspectOrThrow(const Request& request, const std::stop_token& stop) {
    InspectionResult result = inspect(request, stop, [](const Inspection&) {});
    if (const auto* failure = std::get_if<Failure>(&result))
        throw UserError(failure->error);
    const Trace& trace = std::get<Inspection>(result).trace;
    if (const Stage& last = trace.stages.back(); !trace.complete || last.kind == Stage::Kind::Failed)
        throw UserError(trace.info.input,
                        "there is no finished module to ask about: " +
                            (trace.complete ? concat(last.pass, ' ', last.failure) : whyNotInspected(trace)));
    return std::move(std::get<Inspection>(result));
}

/// Replaces a finished module's one stage with those of its compile, unless they end in other code or debug info.
void recompile(Inspection& inspection, Request& request, Answer& result, const std::stop_token& stop) {
    const StageAnalysis& loaded = *inspection.analyses.back();
    std::string whyNot = "it does not embed its source and arguments";
    Request again = request;
    again.recompile = true;
    try {
        if (inspection.trace.info.canRecompile && request.input != kStandardInput) {
            Inspection recompiled = inspectOrThrow(again, stop);
            const Fingerprint& made = recompiled.analyses.back()->fingerprint;
            const std::string compiler = describe(recompiled.trace.info.compiler);
            whyNot = concat(compiler, " compiles its embedded source to different ",
                            made.code == loaded.fingerprint.code ? "debug info" : "code");
            if (made.code == loaded.fingerprint.code &&
                sourceCoverageOf(loaded).variables == sourceCoverageOf(*recompiled.analyses.back()).variables) {
                result.remarks.push_back(concat("The module was recompiled from its embedded source, with ", compiler,
                                                ". That gives the same code, so these are the passes that made it."));
                result.isRecompiled = true;
                std::tie(inspection, request) = std::pair(std::move(recompiled), again);
                return;
            }
        }
    } catch (const UserError& error) {
        whyNot = causeOf(error, request.input);
    }
    result.remarks.push_back(
        concat("No pass can be named, because the module's compile could not be repeated: ", whyNot, '.'));
}

/// That of the copy that is worst off, unless that has merely no value yet.
Verdict overall(const std::vector<Verdict>& copies) {
    constexpr std::array kWorstFirst{State::Wrong,       State::Lost,  State::NeverDescribed,
                                     State::PartlyShown, State::Shown, State::NotYetSet};
    Verdict verdict =
        std::ranges::min(copies, {}, [&](const Verdict& each) { return std::ranges::find(kWorstFirst, each.state); });
    const auto alike = std::ranges::count(copies, verdict.state, &Verdict::state);
    if (alike < count(copies) && verdict.state != State::Shown) {
        verdict.explanation.insert(0, concat("In ", alike, " of ", copies.size(), " calls, "));
        verdict.state = verdict.state == State::Wrong ? State::Wrong : State::PartlyShown;
    }
    verdict.inlinedAt.clear();
    return verdict;
}

} // namespace

Answer answer(const Request& request, const Question& question, const std::stop_token& stop) {
    Request used = request;
    Inspection inspection = inspectOrThrow(used, stop);
    Answer result{inspection.trace.info.input};
    if (!reads(question.debugger, inspection.analyses.back()->snapshot))
        throw UserError(result.input, whyUnread(question.debugger, inspection.analyses.back()->snapshot) +
                                          "; choose another --target");
    if (const Snapshot& only = inspection.analyses.back()->snapshot;
        inspection.analyses.size() == 1 && !inspection.trace.info.compiler.ran() &&
        only.debugLevel == DebugLevel::Full && looksOptimised(only))
        recompile(inspection, used, result, stop);
    const StageAnalysis& first = *inspection.analyses.front();
    if (first.snapshot.debugLevel == DebugLevel::None) {
        result.question = question;
        result.verdict = {State::NeverDescribed, 0, std::string(kInputPass), join(inspection.trace.info.remarks, " ")};
        return result;
    }
    const Subject subject = subjectOf(first, inspection.trace.info.compiler.ran() || !looksOptimised(first.snapshot),
                                      question, result.input);
    result.question = subject.question;
    if (question.debugger != stepper::Debugger::Exact)
        result.remarks.push_back(concat("The debugger is ", describe(question.debugger), '.'));
    if (subject.question.line != question.line)
        result.remarks.push_back(concat("Line ", question.line, " has no code, so a debugger stops at line ",
                                        subject.question.line, " instead."));
    if (subject.verdict) {
        result.verdict = *subject.verdict;
        return result;
    }
    result.copies = verdictsOn(inspection, subject, used, result.remarks, stop);
    result.verdict = overall(result.copies);
    const State state = result.verdict.state;
    if (state != State::Lost && state != State::PartlyShown && state != State::Wrong)
        return result;
    const Request& asked = request;
    result.remedies = findRemedies(inspection, subject, used, asked, stop);
    if (!result.remedies.empty() && result.remedies.front().kind == Remedy::Kind::Repair && result.verdict.stage)
        result.verdict.explanation += " Its value is still there, so the debug info could have kept it.";
    else if (result.remedies.empty())
        result.remarks.emplace_back("Nothing that was tried brings it back.");
    return result;
}

} // namespace passlens::explain
