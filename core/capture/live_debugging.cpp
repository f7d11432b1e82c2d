// RenderDoc gives its steps by the ordinal of the next instruction. PassLens runs the same invocation, and pairs each
// of its own steps with RenderDoc's. RenderDoc passes over what does no work, and comes to a call a second time when
// it returns; at any other difference the two have parted. Each result is compared too, since a value that RenderDoc
// computes otherwise, as it does where it runs one thread of a workgroup alone, says nothing about its reading.
#include "core/capture/live_debugging.h"

#include "core/capture/capture.h"
#include "core/capture/device_job.h"
#include "core/capture/questions.h"
#include "core/support/files.h"
#include "core/worker/worker.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace passlens::capture {
namespace {

using nlohmann::json;
using namespace stepper;

/// Each is a kind, a width and the bits.
std::vector<Number> numbersOf(const json& list) {
    std::vector<Number> numbers;
    for (const json& each : list)
        numbers.push_back({{each.at(0).get<Numeric::Kind>(), each.at(1)}, each.at(2)});
    return numbers;
}

class Follower {
public:
    Follower(const Runnable& runnable, const Inputs& inputs, const json& steps, Recording& recording)
        : snapshot_(runnable.stage->snapshot), executable_(*runnable.executable), steps_(steps), recording_(recording),
          machine_(executable_, inputs, {.cache = runnable.groupRuns.get()}) {}

    void follow() {
        while (machine_.isRunning() && machine_.next() < count(snapshot_.instructions)) {
            const Index own = machine_.next();
            for (; next_ < steps_.size() && isPassedOver(own); ++next_)
                takeChanges();
            const bool isPaired = next_ < steps_.size() && instructionAt(next_) == own;
            if (!isPaired && isStepOfRenderDocs(own)) {
                depart(own);
                return;
            }
            if (isPaired) {
                takeChanges();
                recording_.lines[own] = steps_[next_++].at("line");
                if (snapshot_.instructions[own].role == Instruction::Role::Call)
                    calls_.push_back(own);
            }
            const Time time = machine_.time();
            machine_.step();
            if (isPaired && time < recording_.agreesUntil && !hasSameResult(own)) {
                recording_.agreesUntil = time;
                recording_.departure =
                    concat(recording_.title(), " and PassLens's interpreter compute different values", placeOf(own),
                           ", so what it shows after that is not judged.");
            }
        }
    }

private:
    [[nodiscard]] Index instructionAt(std::size_t step) const {
        const Index ordinal = steps_[step].at("instruction");
        const auto found = std::ranges::lower_bound(executable_.origins, ordinal, {}, &InstructionOrigin::ordinal);
        return found == executable_.origins.end() || found->ordinal != ordinal
                   ? kNone
                   : static_cast<Index>(found - executable_.origins.begin());
    }

    bool isPassedOver(Index own) {
        const Index theirs = instructionAt(next_);
        if (theirs == own || theirs == kNone || calls_.empty() || theirs != calls_.back() ||
            machine_.calls().size() >= calls_.size())
            return theirs == kNone;
        calls_.pop_back();
        return true;
    }

    [[nodiscard]] bool isStepOfRenderDocs(Index own) const {
        const Instruction& instruction = snapshot_.instructions[own];
        return instruction.isExecutable() && snapshot_.opcodes[instruction.opcode] != "OpUndef";
    }

    void takeChanges() {
        for (const auto& [name, scalars] : steps_[next_].at("variables").items())
            recording_.changes.push_back(
                {machine_.time(), name, scalars.is_null() ? std::nullopt : std::optional(numbersOf(scalars))});
    }

    [[nodiscard]] bool hasSameResult(Index ran) const {
        const Operand& result = executable_.results[ran];
        const std::string name = concat('_', executable_.origins[ran].result);
        if (!machine_.isRunning() || next_ >= steps_.size() || result.shape == kNone ||
            !steps_[next_].at("results").contains(name) ||
            snapshot_.instructions[ran].role != Instruction::Role::Code ||
            executable_.shapes[result.shape].numeric == kAddress)
            return true;
        const std::vector<Number> theirs = numbersOf(steps_[next_].at("results").at(name));
        const Cell* cell = machine_.cells(result.first);
        std::size_t at = 0;
        bool isSame = true;
        forEachScalar(executable_.shapes, result.shape, [&](Numeric type, auto, auto) {
            if (cell->isDefined() && type != kAddress && at < theirs.size())
                isSame = isSame && nearlyEqual({type, cell->bits}, theirs[at]);
            ++cell;
            ++at;
        });
        return isSame;
    }

    [[nodiscard]] std::string placeOf(Index instruction) const {
        const Position& at = snapshot_.instructions[instruction].location.at;
        return at.line == 0 ? "" : concat(" at ", fileName(snapshot_.pathOf(at.file)), ':', at.line);
    }

    void depart(Index own) {
        recording_.followsUntil = machine_.time() - 1;
        recording_.agreesUntil = std::min(recording_.agreesUntil, recording_.followsUntil);
        recording_.departure += concat(recording_.departure.empty() ? "" : " ", recording_.title(),
                                       next_ < steps_.size() ? " takes another path" : "'s steps end", placeOf(own),
                                       ", so nothing is shown after that.");
    }

    const Snapshot& snapshot_;
    const Executable& executable_;
    const json& steps_;
    Recording& recording_;
    Machine machine_;
    std::size_t next_ = 0;
    std::vector<Index> calls_;
};

/// `request` names the capture. With no event, it has one draw or dispatch.
Recording record(const Request& request, const Runnable& runnable, const Inputs& inputs, const std::stop_token& stop) {
    const Launch launch = launchOf(*runnable.executable, inputs);
    json job = invocationOf(*runnable.executable, launch);
    job["question"] = "steps";
    job["event"] = request.event == kNone ? json() : json(request.event);
    const json answer = ask(request, job, stop);
    Recording recording{answer.value("version", ""), answer.value("error", "")};
    recording.invocation = launch.describe(launch.chosen());
    if (const json group = job.value("group", json()); !group.is_null())
        recording.invocation +=
            concat(" of group (", group[0].dump(), ", ", group[1].dump(), ", ", group[2].dump(), ')');
    recording.hasCrashed = answer.value("has_crashed", false) && answer.value("was_debugging", false);
    if (recording.whyNot.empty())
        Follower(runnable, inputs, answer.at("steps"), recording).follow();
    return recording;
}

std::optional<Recording> recordFromUsersCapture(Request request, const Runnable& runnable, const Inputs& inputs,
                                                const std::stop_token& stop) {
    if (!isCapture(pathOf(request)))
        return std::nullopt;
    const std::shared_ptr<const Capture> capture = readCapture(request, stop);
    const auto [event, shader] = chooseShader(*capture, request);
    if (!capture->whyNotReplayed.empty() || peekBytes(shader->path) != runnable.stage->snapshot.module.binary)
        return std::nullopt;
    request.event = event->number;
    Recording recording = record(request, runnable, inputs, stop);
    // The inputs may be the user's own, in part.
    return recording.whyNot.empty() && recording.departure.empty() ? std::optional(std::move(recording)) : std::nullopt;
}

Recording recordFromOwnCapture(const Request& original, const Runnable& runnable, Inputs& inputs,
                               const std::stop_token& stop) {
    const ScratchFolder folder;
    makeTexturesPlain(*runnable.executable, inputs);
    writeDeviceJob(runnable, inputs, folder.path());
    const Request request{
        .input = folder.path() + "/made_capture.rdc", .renderDoc = original.renderDoc, .limits = original.limits};
    const Outcome outcome = Worker({.limits = request.limits}, stop).run(MakeCapture{folder.path()});
    if (!outcome.succeeded() || !isFile(request.input))
        return {.whyNot = outcome.kind == Outcome::Kind::Failed && isFile(folder.path() + "/error.txt")
                              ? peekBytes(folder.path() + "/error.txt")
                              : "the program that captures it on the Vulkan device " +
                                    (outcome.succeeded() ? "wrote no capture" : outcome.description)};
    Recording recording = record(request, runnable, inputs, stop);
    recording.capture = std::make_shared<const std::string>(peekBytes(request.input));
    return recording;
}

std::string whyNotDebugged(const Runnable& runnable) {
    const Executable& executable = *runnable.executable;
    if (!runnable.stage->snapshot.isSpirv())
        return "it is not SPIR-V";
    if (!executable.whyNot.empty())
        return "the interpreter, which follows RenderDoc's steps, does not support " + executable.whyNot;
    const bool isDebugged = executable.stage == ShaderStage::Compute || executable.stage == ShaderStage::Vertex ||
                            executable.stage == ShaderStage::Pixel;
    return isDebugged ? "" : "it is not a compute, vertex or pixel shader";
}

} // namespace

std::shared_ptr<const Recording> recordInRenderDoc(const Request& request, const Runnable& runnable, Inputs& inputs,
                                                   const std::stop_token& stop) {
    Recording recording{.whyNot = whyNotDebugged(runnable)};
    try {
        if (recording.whyNot.empty()) {
            std::optional<Recording> usersOwn = recordFromUsersCapture(request, runnable, inputs, stop);
            recording = usersOwn ? std::move(*usersOwn) : recordFromOwnCapture(request, runnable, inputs, stop);
        }
    } catch (const UserError& failure) {
        const std::string& message = failure.error.message;
        recording.whyNot = message.substr(contains(message, ": ") ? message.find(": ") + 2 : 0);
    } catch (const WorkerFailure& failure) {
        recording.whyNot = failure.sentence();
    }
    return std::make_shared<const Recording>(std::move(recording));
}

} // namespace passlens::capture
