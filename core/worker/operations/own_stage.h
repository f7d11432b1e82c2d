// A stage that PassLens makes itself, as a step of a repair or a conversion.
#pragma once

#include "core/worker/context/context.h"

namespace passlens {

/// A crash between the making of this and its `send` is a finding about its pass.
class OwnStage {
public:
    OwnStage(const WorkerContext& context, const std::string& pass, Stage::Work work)
        : context_(context), stage_{.pass = pass, .work = work} {
        context.startPass(pass);
    }

    Edits edits;

    void send(const std::function<Snapshot()>& read) {
        context_.startReading("the output of " + stage_.pass);
        tidy(stage_.edits = std::move(edits));
        context_.send(NewStage{std::move(stage_), read()});
    }

    /// For IR that has been changed.
    void send(const ir::Module& module, IrSideData side) {
        side.original = {};
        send([&] { return context_.read(module, std::move(side)); });
    }

private:
    const WorkerContext& context_;
    Stage stage_;
};

} // namespace passlens
