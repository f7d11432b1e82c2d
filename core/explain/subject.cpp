#include "core/explain/subject.h"

#include "core/checks/observe.h"
#include "core/exec/shapes.h"
#include "core/support/files.h"

#include <algorithm>

namespace passlens::explain {
namespace {

class SubjectFinder {
public:
    SubjectFinder(const StageAnalysis& first, bool isUnoptimised, Question question, const std::string& input)
        : stage_(first), snapshot_(first.snapshot), tree_(first.source.tree()), input_(input),
          isUnoptimised_(isUnoptimised), subject_{std::move(question)} {}

    Subject find() && {
        const std::string& asked = subject_.question.variable;
        subject_.name = asked.substr(0, asked.find_first_of(".["));
        findLine();
        for (Index path = 0; path < count(stage_.calls.paths()); ++path)
            if (const CallPath& each = stage_.calls.paths()[path];
                each.reachable && !snapshot_.isGenerated(stage_.frames.all[each.frame].scope))
                if (const std::vector<CodeRun> stops = stopsOn(stage_, each.frame, subject_.line); !stops.empty())
                    addCopy(path, stops);
        if (subject_.copies.empty() && !subject_.verdict)
            subject_.verdict = verdictWithoutDescription();
        return std::move(subject_);
    }

private:
    void findLine() {
        Question& question = subject_.question;
        std::vector<std::string> names;
        for (Index file = 0; file < count(snapshot_.files); ++file) {
            const std::string path = '/' + normalPath(snapshot_.files[file].path);
            if (question.file.empty()
                    ? file == std::max(snapshot_.provenance.mainFile, 0)
                    : path.ends_with('/' + normalPath(question.file)) || normalPath(question.file).ends_with(path))
                at_.file = at_.file == kNone || snapshot_.files[file].path == question.file ? file : at_.file;
            if (!snapshot_.files[file].isBuiltIn())
                names.emplace_back(fileName(path));
        }
        if (at_.file == kNone)
            throw UserError(input_, concat("it has no source file '", question.file, "'; it has ",
                                           names.empty() ? "none" : join(names, ", ")));
        question.file = snapshot_.files[at_.file].path;
        at_.line = question.line;
        const Declaration* const function = tree_.functionAt(stage_.source.inTree(at_));
        const std::uint32_t last = function == nullptr ? at_.line : tree_.linesOf(function->tokens).last;
        std::uint32_t next = UINT32_MAX;
        for (const Position& each : stage_.linesWithCode)
            if (each.file == at_.file && each.line >= at_.line && each.line <= last)
                next = std::min(next, each.line);
        if (next == UINT32_MAX)
            throw UserError(input_,
                            concat("no debugger stops at ", fileName(question.file), ':', at_.line, ", since ",
                                   function == nullptr ? "it has no code"
                                                       : concat(quote(function->name), " has no code from there on")));
        at_.line = question.line = next;
        subject_.line = stage_.keys.line(at_);
    }

    [[nodiscard]] const Variable& variableOf(Index instance) const {
        return snapshot_.variables[stage_.variables.instances[instance].variable];
    }

    void addCopy(Index path, const std::vector<CodeRun>& stops) {
        Index found = kNone;
        for (const Index instance : stage_.variables.ofFrame[stage_.calls.paths()[path].frame])
            if (variableOf(instance).name == subject_.name &&
                std::ranges::any_of(stops,
                                    [&](const CodeRun& stop) {
                                        return stage_.isInScope(stage_.variables.instances[instance], stop);
                                    }) &&
                (found == kNone || variableOf(instance).declared.line > variableOf(found).declared.line))
                found = instance;
        hasStops_ = true;
        std::string_view steps = std::string_view(subject_.question.variable).substr(subject_.name.size());
        const Index variable = found != kNone ? stage_.variables.instances[found].variable : globalNamed(steps);
        if (variable == kNone)
            return;
        subject_.variable = variable;
        Copy copy{stage_.calls.paths()[path].id, describePath(snapshot_, stage_.frames, stage_.calls, path),
                  found == kNone ? 0 : stage_.instanceId(found, path),
                  scalarsNamed(snapshot_.variables[variable], steps)};
        if (found != kNone)
            leaveOutUnset(stage_.variables.instances[found], stops, copy);
        if (!subject_.verdict)
            subject_.copies.push_back(std::move(copy));
    }

    /// The source names the members of a cbuffer directly, so `steps` may come to start with the name.
    Index globalNamed(std::string_view& steps) {
        if (const Declaration* const declared = declarationInScope();
            declared != nullptr && declared->kind >= Declaration::Kind::Parameter &&
            !tree_.mentions(declared->specifiers, "static") && !tree_.mentions(declared->specifiers, "const"))
            return kNone;
        for (const bool asMember : {false, true}) {
            for (Index index = 0; index < count(snapshot_.variables); ++index) {
                const Variable& global = snapshot_.variables[index];
                if (global.isLocal() ||
                    (asMember ? global.type == kNone || std::ranges::count(snapshot_.types[global.type].members,
                                                                           subject_.name, &Member::name) == 0
                              : global.name != subject_.name))
                    continue;
                if (asMember)
                    steps = memberSteps_ = '.' + subject_.question.variable;
                return index;
            }
        }
        return kNone;
    }

    std::vector<bool> scalarsNamed(const Variable& variable, std::string_view steps) {
        const Types& types = snapshot_.types;
        std::vector<bool> named(std::min(scalarsOf(types, variable.type), stepper::RecordDecoder::kMostScalars));
        const auto mark = [&named](ScalarRange range) {
            for (std::int64_t at = range.first; at < std::min<std::int64_t>(range.end(), count(named)); ++at)
                named[at] = true;
        };
        Part whole{{}, variable.type, {0, scalarsOf(types, variable.type)}};
        while (!steps.empty()) {
            const std::string_view step = stepper::takeStep(steps);
            const std::int64_t parts = partCount(types, whole.type);
            if (const std::vector<std::int64_t> components = swizzleOf(whole.type, step);
                !components.empty() && steps.empty()) {
                for (const std::int64_t component : components)
                    mark({whole.range.first + component, 1});
                return named;
            }
            std::int64_t position = stepper::indexIn(step).value_or(0);
            const bool isIndex = stepper::indexIn(step) && parts > 0 && types[whole.type].members.empty();
            while (!isIndex && position < std::min(parts, stepper::RecordDecoder::kMostScalars) &&
                   partOf(types, whole.type, position).suffix != step)
                ++position;
            if (position >= parts || (!isIndex && partOf(types, whole.type, position).suffix != step)) {
                lacksPart(whole.type, step);
                return named;
            }
            const Part part = partOf(types, whole.type, position);
            whole = {{}, part.type, {whole.range.first + part.range.first, part.range.size}};
        }
        mark(whole.range);
        return named;
    }

    [[nodiscard]] std::vector<std::int64_t> swizzleOf(Index type, std::string_view step) const {
        constexpr std::string_view kLetters = "xyzwrgbastpq";
        std::vector<std::int64_t> components;
        if (type == kNone || snapshot_.types[type].kind != Type::Kind::Vector || !step.starts_with('.'))
            return components;
        for (const char letter : step.substr(1)) {
            if (!contains(kLetters, {&letter, 1}) ||
                std::cmp_greater_equal(kLetters.find(letter) % 4, snapshot_.types[type].length))
                return {};
            components.push_back(static_cast<std::int64_t>(kLetters.find(letter) % 4));
        }
        return components;
    }

    void lacksPart(Index type, std::string_view step) {
        const Declaration* const declared =
            type == kNone ? nullptr : stage_.source.declarationOf(snapshot_.types[type]);
        if (declared == nullptr || std::ranges::none_of(declared->children, [&](Index child) {
                return tree_.declarations[child].name == step.substr(1);
            }))
            throw UserError(input_, concat(quote(subject_.question.variable), " names nothing: ",
                                           quote(typeName(snapshot_.types, type)), " has no ", quote(step)));
        subject_.verdict = {State::NeverDescribed, 0, std::string(kInputPass),
                            concat("The description of ", quote(declared->name), " has no member ",
                                   quote(step.substr(1)), ", though the source does.")};
    }

    /// An optimised module cannot say what should have a value, so there the source does.
    void leaveOutUnset(const Instance& instance, const std::vector<CodeRun>& stops, Copy& copy) const {
        const Declaration* const declared = stage_.source.declarationOf(snapshot_.variables[instance.variable]);
        const bool isSetInSource =
            declared == nullptr ||
            (declared->kind == Declaration::Kind::Parameter && !tree_.mentions(declared->specifiers, "out")) ||
            (!declared->initialiser.empty() && tree_.linesOf(declared->tokens).last < at_.line) ||
            std::ranges::any_of(tree_.usesOf(*declared),
                                [&](Index use) { return tree_.text.tokens[tree_.uses[use].token].at.line < at_.line; });
        for (const Slot& slot : instance.slots) {
            const auto unset =
                std::ranges::count_if(stops, [&](const CodeRun& stop) { return !slot.at(stop.begin).located(); });
            const bool isUnset = unset == count(stops) && ((isUnoptimised_ && slot.hasLocation) || !isSetInSource);
            for (std::int64_t at = slot.range.first; at < std::min<std::int64_t>(slot.range.end(), count(copy.wanted));
                 ++at) {
                copy.isUnsetAtFirst = copy.isUnsetAtFirst || (copy.wanted[at] && unset > 0 && unset < count(stops) &&
                                                              (isUnoptimised_ || !isSetInSource));
                copy.wanted[at] = copy.wanted[at] && !isUnset;
            }
        }
    }

    [[nodiscard]] const Declaration* declarationInScope() const {
        const Declaration* found = nullptr;
        for (const Index index : tree_.named(subject_.name)) {
            const Declaration& each = tree_.declarations[index];
            const bool isInBuffer = each.kind == Declaration::Kind::Member &&
                                    tree_.declarations[each.parent].kind == Declaration::Kind::Buffer;
            if (each.kind == Declaration::Kind::Global || isInBuffer ||
                (each.kind >= Declaration::Kind::Parameter &&
                 tree_.linesOf(each.scope).holds(stage_.source.inTree(at_))))
                found = &each;
        }
        return found;
    }

    [[nodiscard]] Verdict verdictWithoutDescription() const {
        const std::string name = quote(subject_.name);
        const auto never = [](std::string explanation) {
            return Verdict{State::NeverDescribed, 0, std::string(kInputPass), std::move(explanation)};
        };
        if (snapshot_.debugLevel != DebugLevel::Full)
            return never(
                concat("The module describes no variable at all. Compile it with ", snapshot_.debugFlags, '.'));
        if (!hasStops_)
            return {State::OutOfScope,
                    {},
                    {},
                    concat("No entry point reaches line ", at_.line, ", or its code has no scope.")};
        const auto described = std::ranges::find(snapshot_.variables, subject_.name, &Variable::name);
        const Declaration* const inScope = declarationInScope();
        if (inScope != nullptr && described != snapshot_.variables.end() &&
            stage_.source.declarationOf(*described) == inScope)
            return {
                State::OutOfScope, 0, std::string(kInputPass),
                concat(name,
                       " is in scope here in the source, but its description gives it another scope or a later line.")};
        if (inScope != nullptr)
            return never(concat(name, " is declared at line ", tree_.positionOf(*inScope).line, ", and ",
                                isUnoptimised_ ? "the compiler's front end has not described it."
                                               : "the module has no description of it. A pass may have removed that."));
        const Declaration* nearest = nullptr;
        for (const Index index : tree_.named(subject_.name))
            if (const Declaration& each = tree_.declarations[index];
                each.kind >= Declaration::Kind::Parameter &&
                (nearest == nullptr || &tree_.declarations[each.parent] == tree_.functionAt(stage_.source.inTree(at_))))
                nearest = &each;
        if (nearest != nullptr)
            return {State::OutOfScope,
                    {},
                    {},
                    concat(name, " is not in scope here. It is declared at line ", tree_.positionOf(*nearest).line,
                           ", in ", quote(tree_.declarations[nearest->parent].name), '.')};
        if (described == snapshot_.variables.end())
            throw UserError(input_, concat("neither its source nor its debug info has a variable ", name));
        return {State::OutOfScope,
                {},
                {},
                concat(name, " is not in scope here. It is declared at line ", described->declared.line, '.')};
    }

    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    const SyntaxTree& tree_;
    const std::string& input_;
    const bool isUnoptimised_;
    Subject subject_;
    Position at_;
    std::string memberSteps_;
    bool hasStops_ = false;
};

} // namespace

Subject subjectOf(const StageAnalysis& first, bool isUnoptimised, Question question, const std::string& input) {
    Subject subject = SubjectFinder(first, isUnoptimised, std::move(question), input).find();
    if (subject.variable != kNone)
        subject.name = first.snapshot.variables[subject.variable].name;
    return subject;
}

std::vector<CodeRun> stopsOn(const StageAnalysis& stage, Index frame, Hash line) {
    // Coming back from an inlined call, or going on in another block, is no new stop.
    std::vector<CodeRun> stops;
    bool wasOnLine = false;
    for (const CodeRun& run : stage.frames.all[frame].runs)
        if (const bool isOnLine = stage.keys.line(run.at) == line; !std::exchange(wasOnLine, isOnLine) && isOnLine)
            stops.push_back(run);
    return stops;
}

} // namespace passlens::explain
