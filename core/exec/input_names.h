// What the user calls an input, and which input a name means.
#pragma once

#include "core/exec/shapes.h"

namespace passlens::stepper {

/// The semantic that a thread's other ids follow from.
inline constexpr std::string_view kDispatchId = "SV_DISPATCHTHREADID";

struct InputPart {
    const Object* object = nullptr;
    std::string binding; ///< "[2]" in an array of resources.
    ShapePart part;
};

struct InputScalar {
    std::string name; ///< The same, whichever of its names was asked for.
    Numeric type;
};

bool isInput(const Object& object);
/// "bones[1]" and ".weight" give "bones[1].weight"; a cbuffer's own name is left out.
std::string nameWithin(const Object& object, std::string_view binding, std::string_view suffix);

/// Any input or part of one, by its source name or its semantic.
std::optional<InputPart> findInput(const Executable& executable, std::string_view name);
/// One number that can be set: a scalar of an input, or a channel of a texture's colour.
std::optional<InputScalar> findScalar(const Executable& executable, std::string_view name);
/// A whole buffer: "Camera", or "tables[2]" in an array of them.
std::optional<InputPart> findBuffer(const Executable& executable, std::string_view name);

/// "TEXCOORD0" for "texcoord". System values other than targets and distances have no index.
std::string canonicalSemantic(std::string_view semantic);

} // namespace passlens::stepper
