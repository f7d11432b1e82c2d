// Ways to make a text smaller, and the search for those that keep a finding.
#pragma once

#include "core/model/basics.h"

#include <functional>

namespace passlens::repro {

struct Splice {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
};

/// Splices that make sense only together.
using Cut = std::vector<Splice>;
using CutFinder = std::function<std::vector<Cut>(const std::string&)>;

enum class Verdict : std::uint8_t { Keeps, Loses, Stop };
using InterestingnessTest = std::function<Verdict(const std::string&)>;

/// Of splices that overlap, the first wins.
std::string applied(const std::string& text, Cut cut);
/// Tries the finder's cuts all at once, then by halves, down to one at a time. Returns whether any was kept.
bool shrink(std::string& text, const CutFinder& find, const InterestingnessTest& interestingness);

/// Each line is a cut.
std::vector<Cut> lineCuts(const std::string& text);
/// For HLSL and GLSL, the most fruitful first. In source_cuts.cpp.
std::vector<CutFinder> sourceCuts(const std::string& entry);
/// One that takes away lines and no code, for when nothing else is left.
std::vector<Cut> layoutCuts(const std::string& source);
/// For SPIR-V assembly and LLVM text. In module_cuts.cpp.
std::vector<CutFinder> moduleCuts(bool isSpirv);

} // namespace passlens::repro
