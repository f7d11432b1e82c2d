#include "core/compare/compare_tree.h"

#include "core/analysis/finding_match.h"
#include "core/batch/in_order.h"
#include "core/compare/side_cache.h"
#include "core/support/files.h"

#include <algorithm>

namespace passlens::batch {
namespace {

std::string labelOf(const Configuration& configuration, const Request& common) {
    const Request request = configuration.applyTo(common);
    std::vector<std::string> parts{request.dxc == kNoDxc ? "" : request.dxc, request.glslang, request.slangc,
                                   request.spirvOpt, configuration.target};
    std::erase(parts, "");
    if (!configuration.name().empty())
        return configuration.name();
    return parts.empty() ? "the default toolchain" : join(parts, ", ");
}

ShaderDrop compareItem(const WorkItem& item, const std::array<Configuration, 2>& configurations,
                       const TreeOptions& options, const std::stop_token& stop) {
    constexpr double kNegligible = 1e-6;
    ShaderDrop shader{.input = item.request.input.empty() ? item.request.command : item.request.input,
                      .permutation = item.permutation};
    std::array<SideResult, 2> sides;
    std::vector<Inspection> deep; // Those are held against each other, so nothing of them is cached.
    for (std::size_t side = 0; side < 2; ++side) {
        try {
            const Request request = configurations.at(side).applyTo(item.request);
            if (request.checking.depth == Checking::Depth::Static) {
                sides.at(side) = cachedResultOf(request, options, stop);
                continue;
            }
            Inspection& own = deep.emplace_back(inspectSide(request, stop));
            if (deep.size() == 2)
                checkAgainstEachOther(deep.front(), own, {"the first toolchain", "the second"}, request, stop);
            sides.at(side) = resultOf(own.trace, *own.analyses.front(), *own.analyses.back());
        } catch (const UserError& userError) {
            shader.errors.at(side) = userError.error.message;
        }
    }
    if (shader.errors[0].empty() && shader.errors[1].empty()) {
        Comparison comparison = compare(sides);
        shader.covered = {comparison.sides[0].covered, comparison.sides[1].covered};
        shader.drop = comparison.drop();
        shader.notInspected = sides.at(sides[1].notInspected.empty() ? 0 : 1).notInspected;
        shader.came = std::move(comparison.differences.front().came);
        std::erase_if(shader.came, [](const Finding& finding) { return finding.severity == Severity::Note; });
    } else if (shader.errors[0].empty()) {
        shader.drop = 100;
    }
    shader.regressedPermutations = shader.drop > kNegligible || !shader.came.empty() ? 1 : 0;
    return shader;
}

auto badnessOf(const ShaderDrop& shader) {
    return std::tuple(shader.regressedPermutations > 0, shader.drop, shader.came.size(), !shader.errors[0].empty());
}

/// The figures are the worst permutation's, and no other's finding or failure is lost behind them.
void fold(ShaderDrop& worst, ShaderDrop other) {
    if (badnessOf(other) > badnessOf(worst))
        std::swap(other, worst);
    worst.permutations += other.permutations;
    worst.regressedPermutations += other.regressedPermutations;
    const std::vector<Index> matches = matchFindings(worst.came, other.came);
    for (std::size_t index = 0; index < matches.size(); ++index)
        if (matches[index] == kNone)
            worst.came.push_back(other.came[index]);
    if (worst.errors[0].empty() && worst.errors[1].empty())
        worst.errors = other.errors;
    if (worst.notInspected.empty())
        worst.notInspected = other.notInspected;
}

} // namespace

TreeComparison compareTree(const WorkList& list, const std::array<Configuration, 2>& configurations,
                           const TreeOptions& options, const std::stop_token& stop,
                           const std::function<void(Index, Index)>& progress) {
    const std::vector<Index> items = itemsOfShard(list, options.shard);
    const Request common = list.items.empty() ? Request{} : list.items.front().request;
    TreeComparison tree{.labels = {labelOf(configurations[0], common), labelOf(configurations[1], common)}};
    std::map<std::string, Index> rowOfInput;
    const auto add = [&](Index, ShaderDrop shader) {
        progress(++tree.modules, count(items));
        for (std::size_t side = 0; side < 2; ++side) {
            tree.covered.at(side).lines += shader.covered.at(side).lines;
            tree.covered.at(side).variables += shader.covered.at(side).variables;
        }
        if (const auto [row, isNew] = rowOfInput.try_emplace(shader.input, count(tree.shaders)); isNew)
            tree.shaders.push_back(std::move(shader));
        else
            fold(tree.shaders[row->second], std::move(shader));
    };
    tree.complete = forEachInOrder(
        count(items), options.jobs, stop,
        [&](Index at, const std::stop_token& own) {
            return compareItem(list.items[items[at]], configurations, options, own);
        },
        add);
    std::ranges::stable_sort(tree.shaders, std::greater(), badnessOf);
    return tree;
}

} // namespace passlens::batch
