// At each stop, the earlier stage says what a scalar holds, and the later one's records say what is shown. In order of
// preference, the scalar then gets:
//  1. its own record, if that is right;
//  2. an instruction's result or a constant, for as large a piece of the variable as one will cover;
//  3. an expression;
//  4. its own record, unless that is known to show a value that the variable had at another time;
//  5. nothing.
#include "core/repair/wanted_locations.h"

#include "core/exec/shapes.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace passlens::convert {
namespace {

using symbolic::Definition;
using symbolic::HeldValue;
using symbolic::kUndefined;
using symbolic::kUnknown;
using symbolic::Node;
using symbolic::ProgramPoint;
using symbolic::Value;
using Effect = WantedLocation::Effect;
using Path = std::vector<std::int64_t>;

Hash digestOf(const Source& source, Hash seed) {
    for (const Index position : source.positions)
        seed = mix(seed, position);
    return seed;
}

/// What is known of one scalar at one stop.
struct Evidence {
    Value truth = kUnknown;
    Value truthHere = kUnknown; ///< Simplified by the branches that lead to the stop.
    Numeric type;
    Index record = kNone;
    Hash ownSource = kAsItIs; ///< That record's, if it applies on every path.
    bool isShown = false;
    bool isInMemory = false;
    bool isRight = false;
    bool isStale = false;
    bool isRefuted = false;

    [[nodiscard]] bool isKnown() const { return truth != kUnknown && truth != kUndefined; }
    [[nodiscard]] bool isSettled() const { return !isKnown() || isInMemory || (isRight && ownSource != kAsItIs); }
};

class LocationChooser {
public:
    LocationChooser(symbolic::Correspondence& match, const Executable& later, const RunEvidence& runs,
                    stepper::RecordDecoder& decoder, Sources& sources, WantedInstance& wanted)
        : match_(match), earlier_(*match.earlier), later_(*match.later), snapshot_(later_.stage.snapshot),
          executable_(later), runs_(runs), decoder_(decoder), sources_(sources), wanted_(wanted),
          variable_(earlier_.stage.snapshot.variables[wanted.earlierVariable]), types_(earlier_.stage.snapshot.types),
          size_(scalarsOf(types_, variable_.type)) {}

    /// A record of memory is replaced as a whole or not at all: when it is wrong, or when that loses nothing.
    void choose(std::span<const Index> points) {
        if (!snapshot_.isSpirv())
            findDoubtfulMatrices(variable_.type, 0);
        chooseAll(points);
        if (failingMemory_.empty())
            return;
        std::vector<WantedStop> withMemory = std::exchange(wanted_.stops, {});
        wanted_.removedRecords.assign(failingMemory_.begin(), failingMemory_.end());
        chooseAll(points);
        if (!memoryIsWrong_ && (losesMemory_ || !gains_)) {
            wanted_.stops = std::move(withMemory);
            wanted_.removedRecords.clear();
        }
    }

private:
    void chooseAll(std::span<const Index> points) {
        gains_ = false;
        Index previous = kNone;
        for (const Index point : points) {
            if (!isInScope(later_.points[point].instruction))
                continue;
            point_ = &later_.points[point];
            gather(match_.originals[point]);
            previous_ = std::exchange(chosen_, std::vector<WantedLocation>(size_));
            previous_.resize(size_);
            Path path;
            choosePiece(variable_.type, 0, path);
            const ProgramPoint* const last = previous == kNone ? nullptr : &later_.points[previous];
            const bool startsLine = point == 0 || later_.points[point - 1].visit != point_->visit;
            if (startsLine || last == nullptr || last->instruction + 1 != point_->instruction || chosen_ != previous_ ||
                locationOf(*last).scope != locationOf(*point_).scope)
                wanted_.stops.push_back({point_->instruction, startsLine, chosen_});
            previous = point;
        }
    }

    [[nodiscard]] const Location& locationOf(const ProgramPoint& point) const {
        return snapshot_.instructions[point.instruction].location;
    }

    [[nodiscard]] bool isInScope(Index instruction) const {
        if (wanted_.frame == kNone)
            return snapshot_.functionScopeOf(wanted_.scope) == kNone ||
                   snapshot_.isWithin(snapshot_.instructions[instruction].location.scope, wanted_.scope);
        const Location seen = later_.stage.locationIn(wanted_.frame, instruction);
        const bool isAboveDeclaration =
            variable_.kind == Variable::Kind::Local && seen.at.line < variable_.declared.line &&
            later_.stage.keys.file(seen.at.file) == earlier_.stage.keys.file(variable_.declared.file);
        return !isAboveDeclaration && snapshot_.isWithin(seen.scope, wanted_.scope);
    }

    std::vector<HeldValue> truthAt(const ProgramPoint& point) {
        std::vector<HeldValue> held = wanted_.earlierInstance == kNone
                                          ? earlier_.machine.globalIn(point.state, variable_.name)
                                          : earlier_.machine.variableIn(point.state, wanted_.earlierInstance);
        held.resize(count(held) == size_ ? size_ : 0);
        held.resize(size_);
        for (const ScalarRange& matrix : doubtful_)
            std::fill_n(held.begin() + matrix.first, matrix.size, HeldValue{});
        return held;
    }

    /// DXC's own records number a matrix's pieces by columns, where its type has them by rows.
    void findDoubtfulMatrices(Index type, std::int64_t first) {
        if (type != kNone && types_[type].members.size() > 1 && types_[type].members.front().name == "_11") {
            doubtful_.push_back({first, types_[type].scalars});
            return;
        }
        for (std::int64_t position = 0; position < partCount(types_, type); ++position)
            findDoubtfulMatrices(partOf(types_, type, position).type,
                                 first + partOf(types_, type, position).range.first);
    }

    void gather(const std::vector<Index>& originals) {
        evidence_.assign(size_, {});
        std::vector<std::vector<HeldValue>> truths;
        for (const Index original : originals)
            truths.push_back(truthAt(earlier_.points[original]));
        const std::vector<HeldValue> shown = wanted_.instance == kNone
                                                 ? std::vector<HeldValue>{}
                                                 : later_.machine.variableIn(point_->state, wanted_.instance);
        // A callee that ends the shader is inside its caller's loop until it is inlined, and then outside.
        isInSameLoop_ = !originals.empty() && earlier_.points[originals.front()].loop == point_->loop;
        const Hash line = later_.stage.keys.line(locationOf(*point_).at);
        for (Index at = 0; at < size_; ++at) {
            Evidence& each = evidence_[at];
            if (!truths.empty() && std::ranges::all_of(truths, [&](const auto& other) {
                    return other[at].value == truths[0][at].value;
                })) {
                each.truth = truths[0][at].value;
                each.truthHere = earlier_.machine.graph.assuming(earlier_.points[originals[0]].reach, each.truth);
                each.type = truths[0][at].type;
            }
            each.isRefuted = !runs_.refutedLines.empty() && runs_.refutedLines.contains(hashOf(wanted_.id, at, line));
            if (count(shown) == size_)
                examineOwnRecord(at, shown[at].value, truths);
            noteGap(at);
        }
        for (Evidence& each : evidence_)
            each.isStale = each.isStale || isDeadComponent(each);
    }

    void noteGap(Index at) {
        Evidence& each = evidence_[at];
        const Hash key = hashOf(at, point_->place);
        if (!each.isKnown() && !snapshot_.isSpirv())
            wanted_.gaps.insert(key);
        if (wanted_.openGaps == nullptr || (!each.isShown && wanted_.openGaps->contains(key)) || each.isRefuted ||
            isDoubted(at))
            return;
        each.truth = each.truthHere = kUnknown;
        each.isRight = each.isStale = false;
    }

    /// Whether a run has contradicted the scalar's own record, on any line.
    [[nodiscard]] bool isDoubted(Index at) const {
        return runs_.refutedSources.contains(mix(wanted_.id, evidence_[at].ownSource)) ||
               runs_.doubtedSources.contains(hashOf(wanted_.id, at, evidence_[at].ownSource));
    }

    /// An optimiser stops computing the components of a vector that nothing reads, and keeps the vector's record. Where
    /// the data flow proves one component, it would prove the others if they were right.
    [[nodiscard]] bool isDeadComponent(const Evidence& each) const {
        return each.isKnown() && each.isShown && !each.isRight && !each.isInMemory && isInSameLoop_ &&
               std::ranges::any_of(evidence_,
                                   [&](const Evidence& other) { return other.isRight && other.record == each.record; });
    }

    void examineOwnRecord(Index at, Value shown, const std::vector<std::vector<HeldValue>>& truths) {
        Evidence& each = evidence_[at];
        const std::vector<Slot>& slots = later_.stage.variables.instances[wanted_.instance].slots;
        const PieceState state = std::ranges::upper_bound(slots, at, {}, [](const Slot& slot) {
                                     return slot.range.end();
                                 })->at(point_->instruction);
        if (state.record == kNone || snapshot_.records[state.record].binding == Record::Binding::Nothing)
            return;
        each.record = state.record;
        each.isInMemory = snapshot_.records[state.record].binding == Record::Binding::Memory;
        each.isShown = shown != kUndefined;
        if (!each.isInMemory && !state.dependsOnPath && !state.somePathsOnly && decoder_.isReadable(state.record))
            each.ownSource = sourceOf(snapshot_, decoder_, state.record, sources_);
        const Value shownHere = later_.machine.graph.assuming(point_->reach, shown);
        each.isRight =
            each.isKnown() && (match_.numbers->earlier(each.truth).matches(match_.numbers->later(shown)) ||
                               match_.numbers->earlier(each.truthHere).matches(match_.numbers->later(shownHere)));
        each.isStale =
            each.isRefuted ||
            (!each.isRight && each.isShown &&
             (isDoubted(at) ||
              (isInSameLoop_ && (isStale(at, shownHere, state.dependsOnPath || state.somePathsOnly, truths) ||
                                 isAnotherValue(each, shownHere) || isOfLastIteration(each, shownHere)))));
        each.isRight = each.isRight && !each.isStale;
        if (!each.isInMemory)
            return;
        if (std::ranges::count(wanted_.removedRecords, state.record) > 0) {
            each.isInMemory = each.isRight = false;
        } else if (each.isStale || (each.isKnown() && !each.isShown)) {
            failingMemory_.insert(state.record);
            memoryIsWrong_ = memoryIsWrong_ || each.isStale;
        }
    }

    /// Whether what is shown is, on some path, a value that the variable has only at another time.
    bool isStale(Index at, Value shown, bool dependsOnPath, const std::vector<std::vector<HeldValue>>& truths) {
        const symbolic::ValueGraph& graph = earlier_.machine.graph;
        std::unordered_set<Hash> possible;
        bool isOfLoop = false;
        for (const std::vector<HeldValue>& truth : truths) {
            possible.insert(match_.numbers->earlier(truth[at].value).algebraic);
            for (const Value leaf : graph.leavesOf(truth[at].value)) {
                if (leaf == kUnknown || leaf == kUndefined)
                    return false;
                isOfLoop = isOfLoop || graph[leaf].isExitValue;
                if (dependsOnPath)
                    possible.insert(match_.numbers->earlier(leaf).algebraic);
            }
        }
        // After a rotated loop, the first value is rightly one of the leaves.
        const std::vector<Value> parts =
            dependsOnPath && !isOfLoop ? later_.machine.graph.leavesOf(shown) : std::vector{shown};
        return !truths.empty() && std::ranges::any_of(parts, [&](Value part) {
            const Hash number = match_.numbers->later(part).algebraic;
            return part != kUndefined && part != kUnknown && !possible.contains(number) &&
                   pastValues().contains(mix(at, number));
        });
    }

    /// Whether what is shown is plain arithmetic on other values of the source, as when an optimiser has reused an
    /// instruction for something else. Where a run has passed and not objected, that may be an identity after all.
    [[nodiscard]] bool isAnotherValue(const Evidence& each, Value shown) const {
        constexpr int kDeepest = 6;
        return each.isKnown() && later_.machine.graph[shown].kind == Node::Kind::Operation &&
               !runs_.reachedPlaces.contains(point_->place) && match_.isMadeOfEarlierValues(shown, kDeepest);
    }

    /// A record late in a loop still applies at its top, where the variable has since been set anew.
    [[nodiscard]] bool isOfLastIteration(const Evidence& each, Value shown) const {
        const Node& node = later_.machine.graph[shown];
        return each.isKnown() && node.kind == Node::Kind::Carried && node.operands[0] == kUndefined &&
               earlier_.machine.graph[each.truthHere].kind != Node::Kind::Carried;
    }

    const std::unordered_set<Hash>& pastValues() {
        if (!pastValues_.empty())
            return pastValues_;
        symbolic::State last = kNone;
        for (const ProgramPoint& point : earlier_.points) {
            if ((wanted_.path != kNone && point.path != wanted_.path) ||
                std::exchange(last, point.state) == point.state)
                continue;
            for (Index at = 0; const HeldValue& held : truthAt(point))
                pastValues_.insert(mix(at++, match_.numbers->earlier(held.value).algebraic));
        }
        return pastValues_;
    }

    void choosePiece(Index type, Index first, Path& path) {
        const std::span<const Evidence> scalars = std::span(evidence_).subspan(first, scalarsOf(types_, type));
        const bool isOpen =
            !std::ranges::all_of(scalars, &Evidence::isSettled) &&
            std::ranges::none_of(scalars, [](const Evidence& each) { return each.isInMemory || each.isRefuted; });
        if (isOpen && (chooseConstant(type, first, path) || chooseResult(type, first, path)))
            return;
        const std::int64_t parts = partCount(types_, type);
        for (std::int64_t position = 0; position < parts; ++position) {
            const Part part = partOf(types_, type, position);
            path.push_back(position);
            choosePiece(part.type, first + part.range.first, path);
            path.pop_back();
        }
        for (Index at = first; parts == 0 && at < first + count(scalars); ++at)
            chooseFallback(at, path, isOpen && scalars.size() == 1);
        if (parts > 0 && types_[type].kind == Type::Kind::Vector)
            preferWholeVector(type, first, path);
    }

    /// Unless a run has contradicted it.
    bool take(RecordContent content, Hash value, Index first, std::int64_t size, const Path& path) {
        const std::optional<Piece> piece = pieceAt(snapshot_, types_, variable_.type, path);
        Source source{std::move(content), std::vector<Index>(size)};
        std::iota(source.positions.begin(), source.positions.end(), first);
        const Hash digest = digestOf(source, value);
        if (!piece || runs_.refutedSources.contains(mix(wanted_.id, digest)))
            return false;
        source.content.piece = *piece;
        source.hasExpression = source.content.derivation.has_value();
        sources_.try_emplace(digest, std::move(source));
        for (Index at = first; at < first + size; ++at) {
            const Evidence& each = evidence_[at];
            chosen_[at] = {digest, each.isShown && !each.isStale ? Effect::Replaces : Effect::Restores};
            if (each.isRight || !each.isKnown())
                chosen_[at].effect = Effect::None;
            gains_ = gains_ || !each.isShown;
        }
        return true;
    }

    bool chooseConstant(Index type, Index first, const Path& path) {
        const std::int64_t size = scalarsOf(types_, type);
        const bool isVector =
            type != kNone && types_[type].kind == Type::Kind::Vector && snapshot_.isSpirv() && size > 1 && size <= 4;
        RecordContent content{.kind = RecordContent::Kind::Constant, .type = evidence_[first].type};
        Hash digest = hashOf("constant");
        for (const Evidence& each : std::span(evidence_).subspan(first, size)) {
            if (!earlier_.machine.graph.isConstant(each.truthHere))
                return false;
            digest = mix(digest, content.constant.emplace_back(earlier_.machine.graph[each.truthHere].literal));
        }
        // In SPIR-V, any other width takes a capability.
        const bool hasType =
            content.type.bits == 1 || content.type.bits == 32 || !snapshot_.isSpirv() ||
            (content.type.bits == 64 && std::ranges::count(executable_.shapes, content.type, &Shape::numeric) > 0);
        return (isVector || (size == 1 && partCount(types_, type) == 0)) && hasType && content.type != kAddress &&
               take(std::move(content), digest, first, size, path);
    }

    /// Whether a value of this shape can stand for the piece.
    [[nodiscard]] bool fits(Index type, Index index, Index first) const {
        const Shape& shape = executable_.shapes[index];
        const std::int64_t parts = partCount(types_, type);
        if (parts == 0) {
            const Numeric& held = evidence_[first].type;
            const bool isBoolean = type != kNone && types_[type].encoding == Type::Encoding::Boolean;
            return shape.scalars == 1 && (shape.kind == Shape::Kind::Scalar || held == kAddress) &&
                   (held == kAddress || (isBoolean && shape.numeric == kBool) ||
                    (shape.numeric.bits == held.bits &&
                     (shape.numeric.kind == Numeric::Kind::Float) == (held.kind == Numeric::Kind::Float)));
        }
        if ((types_[type].kind == Type::Kind::Struct) != (shape.kind == Shape::Kind::Struct) ||
            std::cmp_not_equal(parts, shape.fields.size() + shape.length))
            return false;
        return std::ranges::all_of(std::views::iota(std::int64_t{0}, parts), [&](std::int64_t position) {
            const Part part = partOf(types_, type, position);
            return fits(part.type, shape.fields.empty() ? shape.element : shape.fields[position].shape,
                        first + part.range.first);
        });
    }

    /// Calls `visit` with each available definition that has the value, and the scalar that does, until it accepts one.
    /// The one that was chosen at the stop before comes first, and then the latest.
    template <typename Visit>
    bool findAmongDefinitions(Value value, Index at, const Visit& visit) {
        const auto before = sources_.find(previous_[at].source);
        for (const bool isSecondPass : {false, true}) {
            for (const auto& [index, scalar] : match_.occurrencesOf(value) | std::views::reverse) {
                const Definition& definition = later_.definitions[index];
                if ((isSecondPass ||
                     (before != sources_.end() && before->second.content.instruction == definition.instruction)) &&
                    executable_.results[definition.instruction].pointee == kNone &&
                    match_.isAvailable(definition, point_->instruction) &&
                    match_.isSame(value, definition.scalars[scalar]) && visit(definition, scalar))
                    return true;
            }
        }
        return false;
    }

    /// Where the variable is unset on some paths, any value will do on those.
    [[nodiscard]] std::array<Value, 3> formsOf(const Evidence& each) const {
        std::vector<Value> leaves = earlier_.machine.graph[each.truthHere].hasUndefinedLeaf
                                        ? earlier_.machine.graph.leavesOf(each.truthHere)
                                        : std::vector<Value>{};
        std::erase(leaves, kUndefined);
        return {each.truth, each.truthHere == each.truth ? kNone : each.truthHere,
                leaves.size() == 1 ? leaves.front() : kNone};
    }

    [[nodiscard]] bool holds(const Definition& definition, Index scalar, Index at) const {
        return evidence_[at].truth == kUndefined ||
               (evidence_[at].isKnown() && std::ranges::any_of(formsOf(evidence_[at]), [&](Value form) {
                    return form != kNone && match_.isSame(form, definition.scalars[scalar]);
                }));
    }

    bool chooseResult(Index type, Index first, const Path& path) {
        const auto size = static_cast<Index>(scalarsOf(types_, type));
        // A constant is in too many values to search by.
        Index key = first;
        while (key < first + size &&
               (!evidence_[key].isKnown() || earlier_.machine.graph.isConstant(evidence_[key].truth)))
            ++key;
        const auto accept = [&](const Definition& definition, Index scalar) {
            return scalar == key - first && count(definition.scalars) == size &&
                   fits(type, executable_.results[definition.instruction].shape, first) &&
                   std::ranges::all_of(std::views::iota(0, size),
                                       [&](Index at) { return holds(definition, at, first + at); }) &&
                   take({.kind = RecordContent::Kind::Value, .instruction = definition.instruction},
                        hashOf(definition.instruction), first, size, path);
        };
        return key < first + size &&
               std::ranges::any_of(
                   formsOf(evidence_[key]),
                   [&](Value form) { return form != kNone && findAmongDefinitions(form, key, accept); });
    }

    /// A component of a vector, or an integer that differs from another by a constant.
    bool chooseExpression(Index at, const Path& path) {
        const Evidence& each = evidence_[at];
        Derivation derivation;
        const auto accept = [&](const Definition& definition, Index scalar) {
            const Shape& shape = executable_.shapes[executable_.results[definition.instruction].shape];
            const bool isSum = derivation != Derivation{};
            const Derivation component{scalar * 32U, 32};
            return shape.kind == (isSum ? Shape::Kind::Scalar : Shape::Kind::Vector) && shape.numeric.bits == 32 &&
                   (shape.numeric.kind == Numeric::Kind::Float) == (each.type.kind == Numeric::Kind::Float) &&
                   take({.kind = RecordContent::Kind::Value,
                         .instruction = definition.instruction,
                         .derivation = isSum ? derivation : component},
                        hashOf(definition.instruction, scalar, derivation.negates, derivation.addend), at, 1, path);
        };
        if (!snapshot_.isSpirv() || each.type.bits != 32)
            return false;
        if (findAmongDefinitions(each.truth, at, accept))
            return true;
        const symbolic::ValueGraph& graph = earlier_.machine.graph;
        const Node node = graph[each.truthHere];
        if (node.kind != Node::Kind::Operation || node.from != kUint ||
            (node.code != Operation::Code::Add && node.code != Operation::Code::Subtract))
            return false;
        derivation.negates = node.code == Operation::Code::Subtract;
        const Value constant = node.operands.at(derivation.negates ? 0 : 1);
        derivation.addend = stepper::signExtended(graph[constant].literal, 32);
        return graph.isConstant(constant) &&
               findAmongDefinitions(node.operands.at(derivation.negates ? 1 : 0), at, accept);
    }

    void chooseFallback(Index at, const Path& path, bool mayDerive) {
        const Evidence& each = evidence_[at];
        const bool isDemoted = std::ranges::count(wanted_.removedRecords, each.record) > 0;
        if (each.isInMemory || (each.truth == kUndefined && !each.isRefuted)) {
            chosen_[at] = {each.isInMemory ? kAsItIs : kAnything};
        } else if ((each.isShown || (!each.isKnown() && each.ownSource != kAsItIs)) && !each.isStale && !isDemoted) {
            chosen_[at] = {each.ownSource};
        } else if (!mayDerive || !chooseExpression(at, path)) {
            const Effect absence = each.isRefuted ? Effect::IsRefuted : Effect::IsGone;
            chosen_[at] = {kOptimisedOut, each.isKnown() ? absence : Effect::None};
            if (each.isShown)
                chosen_[at].effect = Effect::Ends;
        }
        losesMemory_ = losesMemory_ || (isDemoted && each.isShown && each.truth != kUndefined);
    }

    /// Components that stand in their own places in one vector need no expression, if the others can be overridden.
    void preferWholeVector(Index type, Index first, const Path& path) {
        const auto size = static_cast<Index>(scalarsOf(types_, type));
        const std::vector<WantedLocation> apart(chosen_.begin() + first, chosen_.begin() + first + size);
        Index vector = kNone;
        const auto isInPlace = [&](Index at) {
            const auto source = sources_.find(apart[at].source);
            return source != sources_.end() && source->second.content.kind == RecordContent::Kind::Value &&
                   source->second.content.derivation == Derivation{at * 32U, 32} &&
                   (vector == kNone || vector == source->second.content.instruction);
        };
        for (Index at = 0; at < size; ++at) {
            const auto source = sources_.find(apart[at].source);
            if (apart[at].source == kAsItIs || (source != sources_.end() && source->second.positions.size() > 1))
                return;
            if (isInPlace(at))
                vector = source->second.content.instruction;
        }
        if (vector == kNone || !fits(type, executable_.results[vector].shape, first) ||
            !take({.kind = RecordContent::Kind::Value, .instruction = vector}, hashOf(vector), first, size, path))
            return;
        for (Index at = 0; at < size; ++at)
            if (!isInPlace(at) && apart[at].source != kAnything)
                chosen_[first + at] = apart[at];
    }

    symbolic::Correspondence& match_;
    symbolic::SymbolicRun& earlier_;
    symbolic::SymbolicRun& later_;
    const Snapshot& snapshot_;
    const Executable& executable_;
    const RunEvidence& runs_;
    stepper::RecordDecoder& decoder_;
    Sources& sources_;
    WantedInstance& wanted_;
    const Variable& variable_;
    const Types& types_;
    const std::int64_t size_;

    std::vector<ScalarRange> doubtful_;
    const ProgramPoint* point_ = nullptr;
    std::vector<Evidence> evidence_;
    std::vector<WantedLocation> chosen_;
    std::vector<WantedLocation> previous_;
    std::unordered_set<Hash> pastValues_; // By scalar and algebraic number.
    std::set<Index> failingMemory_;
    bool memoryIsWrong_ = false;
    bool losesMemory_ = false;
    bool gains_ = false;
    bool isInSameLoop_ = false;
};

} // namespace

Hash sourceOf(const Snapshot& snapshot, stepper::RecordDecoder& decoder, Index record, Sources& sources) {
    const Record& own = snapshot.records[record];
    if (own.binding == Record::Binding::Nothing)
        return kOptimisedOut;
    Source source{{.kind = RecordContent::Kind::Copy, .instruction = own.instruction},
                  decoder.positionsOf(record),
                  !own.expression.empty()};
    const bool isPlain = own.binding == Record::Binding::Value && own.value >= 0 && own.expression.empty();
    const Hash digest =
        digestOf(source, isPlain ? hashOf(own.value) : hashOf(own.binding, own.valueText, own.expression));
    sources.try_emplace(digest, std::move(source));
    return digest;
}

std::optional<Piece> pieceAt(const Snapshot& snapshot, const Types& types, Index type, const Path& path) {
    return snapshot.isSpirv() ? Piece{path} : bitsAt(types, type, path);
}

void chooseLocations(symbolic::Correspondence& match, const Executable& later, std::span<const Index> points,
                     const RunEvidence& runs, stepper::RecordDecoder& decoder, Sources& sources,
                     WantedInstance& wanted) {
    LocationChooser(match, later, runs, decoder, sources, wanted).choose(points);
}

} // namespace passlens::convert
