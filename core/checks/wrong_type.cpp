// A described type disagrees with the source's declaration, or with the storage or the value that it describes.
//
// Each side is brought to one form, a list of lengths around a scalar or a struct. Producers differ in whether they
// call a matrix an array of vectors, and whether a vector of one is a scalar, so the form says neither.
#include "core/checks/observe.h"
#include "core/checks/transposed_matrix.h"
#include "core/source/built_in_types.h"

namespace passlens {
namespace {

using enum Type::Encoding;

struct Form {
    std::vector<std::int64_t> lengths; ///< 0 where one is unknown.
    const Type* inner = nullptr;       ///< Null where that is unknown.
    bool hasMatrix = false;
};

Form formOf(const Types& types, Index type) {
    Form form;
    for (; type != kNone && types[type].element != kNone && types[type].kind != Type::Kind::Pointer;
         type = types[type].element) {
        form.hasMatrix = form.hasMatrix || types[type].kind == Type::Kind::Matrix;
        if (types[type].length != 1)
            form.lengths.push_back(types[type].length);
    }
    if (type != kNone && (types[type].kind == Type::Kind::Scalar || types[type].kind == Type::Kind::Struct))
        form.inner = &types[type];
    return form;
}

/// "2 x 4 floats"
std::string describe(const std::vector<std::int64_t>& lengths, const Type& scalar) {
    static constexpr std::array kNames{"scalar", "bool", "int", "uint", "float"};
    std::vector<std::string> numbers;
    numbers.reserve(lengths.size());
    for (const std::int64_t length : lengths)
        numbers.push_back(length == 0 ? "n" : concat(length));
    return concat(lengths.empty() ? "one" : join(numbers, " x "), scalar.sizeBits == 64 ? " 64-bit " : " ",
                  kNames.at(static_cast<std::size_t>(scalar.encoding)), lengths.empty() ? "" : "s");
}

class TypeFinder {
public:
    explicit TypeFinder(const StageAnalysis& stage)
        : stage_(stage), snapshot_(stage.snapshot), types_(snapshot_.types), tree_(stage.source.tree()) {}

    Observations find() && {
        for (const Type& type : types_)
            if (const Declaration* declaration = stage_.source.declarationOf(type); isCertain(declaration))
                examineStruct(type, *declaration);
        for (Index index = 0; index < count(snapshot_.variables); ++index) {
            const Variable& variable = snapshot_.variables[index];
            if (const Declaration* declaration = stage_.source.declarationOf(variable);
                isCertain(declaration) && declaration->isVariable() && !contains(variable.name, "."))
                holdAgainstSource(variable.name, variable.type, *declaration);
            holdAgainstCode(index, variable.name, variable.type, variable.codeType, 0);
        }
        std::set<std::pair<Index, Index>> seen;
        for (const Record& record : snapshot_.records) {
            // A pass may give a record a value of another type with the same bits, so only storage is a witness.
            if (record.variable == kNone || record.codeType == kNone || record.binding != Record::Binding::Memory ||
                record.piece != Piece{} || !seen.emplace(record.variable, record.codeType).second)
                continue;
            const Variable& variable = snapshot_.variables[record.variable];
            // A count of scalars that differs is a piece-outside-type.
            if (variable.type != kNone && !variable.generated &&
                (record.valueScalars == 0 || record.valueScalars == types_[variable.type].scalars))
                holdAgainstCode(record.variable, variable.name, variable.type, record.codeType, 0);
        }
        std::ranges::move(findTransposedMatrices(stage_), std::back_inserter(found_));
        return std::move(found_);
    }

private:
    [[nodiscard]] bool isCertain(const Declaration* declaration) const {
        return declaration != nullptr && !declaration->isUncertain && !declaration->isTemplate &&
               stage_.source.isEmbedded(tree_.positionOf(*declaration).file);
    }

    void report(Observation observation, const std::string& subject, std::string message) {
        if (!reported_.insert(subject).second)
            return;
        observation.identity = hashOf(observation.finding.function, subject);
        observation.finding.variable = subject;
        observation.finding.message = std::move(message);
        observation.finding.consequence =
            "A debugger will show its value under the wrong names, in the wrong shape or as the wrong kind of number.";
        found_.push_back(std::move(observation));
    }

    /// Booleans may be held as integers, narrow types may be widened, and HLSL's matrices are transposed in SPIR-V.
    [[nodiscard]] bool differ(const Form& described, const Form& real, bool mindsSign) const {
        if (described.inner == nullptr || real.inner == nullptr || described.inner->kind != Type::Kind::Scalar ||
            real.inner->kind != Type::Kind::Scalar)
            return false;
        const auto fits = [&](const std::vector<std::int64_t>& lengths) {
            return std::ranges::equal(described.lengths, lengths, [](std::int64_t one, std::int64_t other) {
                return one == other || one == 0 || other == 0;
            });
        };
        std::vector<std::int64_t> transposed = real.lengths;
        if (transposed.size() >= 2 && real.hasMatrix && snapshot_.provenance.language != "GLSL")
            std::swap(transposed.back(), transposed[transposed.size() - 2]);
        // A length that is not known may be 1, which the other side leaves out.
        const bool mayHideOne = described.lengths.size() != real.lengths.size() &&
                                std::ranges::count(described.lengths, 0) + std::ranges::count(real.lengths, 0) > 0;
        const auto [one, other] = std::pair(described.inner->encoding, real.inner->encoding);
        const bool isOtherKind =
            one != Unknown && other != Unknown &&
            ((one == Float) != (other == Float) || (mindsSign && one != other && one != Boolean && other != Boolean));
        const bool isOtherWidth = described.inner->sizeBits != 0 && one != Boolean && other != Boolean &&
                                  (described.inner->sizeBits == 64) != (real.inner->sizeBits == 64);
        return (!fits(real.lengths) && !fits(transposed) && !mayHideOne) || isOtherKind || isOtherWidth;
    }

    void holdAgainstSource(const std::string& subject, Index type, const Declaration& declaration) {
        const std::optional<BuiltInType> declared = builtInType(declaration.type);
        const auto isDoubtful = [](const Token& token) { return token.isUncertain; };
        if (!declared || declaration.hasTypeArguments || declaration.typeDeclaration != kNone ||
            std::ranges::any_of(tree_.tokensOf(declaration.specifiers), isDoubtful))
            return;
        // GetAttributeAtVertex makes an input an array, with an element for each vertex.
        if (type != kNone && types_[type].kind == Type::Kind::Array && types_[type].length == 3 &&
            !declaration.semantic.empty() && tree_.mentions({0, count(tree_.text.tokens)}, "GetAttributeAtVertex"))
            return;
        const Type scalar{
            .kind = Type::Kind::Scalar, .sizeBits = declared->is64Bit ? 64 : 32, .encoding = declared->encoding};
        Form real{declaration.lengths, &scalar, declared->lengths.size() == 2};
        real.lengths.insert(real.lengths.end(), declared->lengths.begin(), declared->lengths.end());
        std::erase(real.lengths, 1);
        if (const Form described = formOf(types_, type); differ(described, real, true))
            report(observeDeclaration(stage_, declaration, Severity::Error), subject,
                   concat(quote(subject), " is declared as ", declaration.type, declaration.lengths.empty() ? "" : "[]",
                          ", which is ", describe(real.lengths, scalar), ", and described as ",
                          describe(described.lengths, *described.inner)));
    }

    /// "'Job' has 3 members in the source, and 2 are described: 'cell' is missing". Empty if they agree.
    static std::string compareMembers(const Type& type, const std::vector<std::string_view>& names,
                                      std::string_view witness) {
        for (std::size_t at = 0; at < names.size() && names.size() == type.members.size(); ++at)
            if (!names[at].empty() && names[at] != type.members[at].name)
                return concat("member ", at + 1, " of ", quote(type.name), " is ", quote(names[at]), " in the ",
                              witness, ", and is described as ", quote(type.members[at].name));
        if (names.size() == type.members.size())
            return {};
        const auto missing = std::ranges::find_if(names, [&](std::string_view name) {
            return !name.empty() && std::ranges::count(type.members, name, &Member::name) == 0;
        });
        return concat(quote(type.name), " has ", counted(count(names), "member"), " in the ", witness, ", and ",
                      type.members.size(), " in its description",
                      missing == names.end() ? "" : concat(": ", quote(*missing), " is missing"));
    }

    void examineStruct(const Type& type, const Declaration& declaration) {
        std::vector<const Declaration*> members;
        std::vector<std::string_view> names;
        for (const Index child : declaration.children) {
            const Declaration& member = tree_.declarations[child];
            if (member.isUncertain || member.isBitField)
                return;
            if (member.kind == Declaration::Kind::Member && !tree_.mentions(member.specifiers, "static") &&
                !tree_.mentions(member.specifiers, "groupshared")) {
                members.push_back(&member);
                names.push_back(member.name);
            }
        }
        if (declaration.hasGaps || declaration.hasBases || declaration.name.starts_with("gl_"))
            return;
        // A constant buffer leaves out its resources, and puts its members in the order of their offsets.
        const bool mayBeRearranged =
            declaration.kind == Declaration::Kind::Buffer && snapshot_.provenance.language != "GLSL";
        if (std::string fault = mayBeRearranged ? "" : compareMembers(type, names, "source"); !fault.empty()) {
            report(observeDeclaration(stage_, declaration, Severity::Error), type.name, std::move(fault));
            return;
        }
        for (const Member& member : type.members)
            if (const auto found = std::ranges::find(members, member.name, &Declaration::name); found != members.end())
                holdAgainstSource(concat(type.name, '.', member.name), member.type, **found);
    }

    void holdAgainstCode(Index variable, const std::string& subject, Index type, Index codeType, int depth) {
        constexpr int kDeepest = 16;
        const Form described = formOf(types_, type);
        const Form real = formOf(snapshot_.codeTypes, codeType);
        if (described.inner == nullptr || real.inner == nullptr || depth > kDeepest ||
            (depth > 0 && !compared_.emplace(type, codeType).second))
            return;
        // LLVM's integers have no sign, and its passes flatten arrays.
        const bool isFlattened =
            real.lengths.size() == 1 && types_[type].scalars == snapshot_.codeTypes[codeType].scalars && isOptimised_;
        if (differ(described, isFlattened ? Form{described.lengths, real.inner} : real, false))
            report(observeVariable(snapshot_, variable, Severity::Error), subject,
                   concat(quote(subject), " is stored as ", describe(real.lengths, *real.inner), ", and described as ",
                          describe(described.lengths, *described.inner)));
        if (described.inner->kind != Type::Kind::Struct || real.inner->kind != Type::Kind::Struct)
            return;
        const Type& structure = *described.inner;
        const Declaration* const declaration = stage_.source.declarationOf(structure);
        std::vector<std::string_view> names;
        for (const Member& member : real.inner->members)
            names.emplace_back(member.name);
        // Bases and bit fields have no names in the code, and it is the source that can say which is right.
        if (std::ranges::count(names, "") > 0 || std::ranges::count(structure.members, "", &Member::name) > 0)
            return;
        if (std::string fault = compareMembers(structure, names, "code"); fault.empty())
            for (std::size_t at = 0; at < names.size(); ++at)
                holdAgainstCode(variable, concat(structure.name, '.', names[at]), structure.members[at].type,
                                real.inner->members[at].type, depth + 1);
        else if (declaration == nullptr && tree_.named(unqualified(structure.name)).empty() &&
                 !contains(structure.name, "<"))
            report(observeVariable(snapshot_, variable, Severity::Warning), structure.name, std::move(fault));
    }

    const StageAnalysis& stage_;
    const Snapshot& snapshot_;
    const Types& types_;
    const SyntaxTree& tree_;
    const bool isOptimised_ = looksOptimised(snapshot_);
    std::set<std::string> reported_;
    std::set<std::pair<Index, Index>> compared_;
    Observations found_;
};

} // namespace

Observations checkWrongType(const CheckInput& input) {
    return TypeFinder(input.now).find();
}

} // namespace passlens
