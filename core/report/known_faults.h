// The faults that are known in released compilers. The build copies in docs/known-faults.md, which is their one list.
#pragma once

#include "core/model/trace.h"

namespace passlens {

struct KnownFault {
    std::string id;
    std::string title;
    std::string tool; ///< Its part of the page, such as "SPIRV-Tools" or "DXC for DXIL".
    std::string markdown;
    std::string remedy; ///< In Markdown.
    std::string report; ///< The address of a public one, if there is any.

    struct File {
        std::string name;
        std::string text;
    };
    std::vector<File> files;            ///< The shader, then what it includes.
    std::vector<std::string> arguments; ///< Of `passlens-cli report`.

    std::string check;
    std::vector<std::string> passes;
    std::string phrase; ///< Of the message, to tell it from other faults with that check and pass.
};

const std::vector<KnownFault>& knownFaults();
/// Null if there is none.
const KnownFault* knownFaultNamed(std::string_view id);
/// The one that the finding resembles, or null. A likeness is no proof, and is never worded as one.
const KnownFault* knownFaultOf(const Finding& finding, const Trace& trace);
/// "It resembles a known fault: passlens-cli known-faults ID"
std::string referenceTo(const KnownFault& fault);
/// The same for a finding; empty if it resembles none.
std::string knownFaultReference(const Finding& finding, const Trace& trace);

} // namespace passlens
