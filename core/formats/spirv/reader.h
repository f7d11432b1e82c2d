// SPIR-V into the model.
#pragma once

#include "core/formats/spirv/provenance.h"
#include "core/formats/spirv/validation.h"
#include "core/model/edit.h"

namespace passlens::spirv {

/// Keeps what it can of a broken module and lists the rest as defects. Validates unless `validation` is absent.
Snapshot read(const Module& module, const std::optional<ValidationOptions>& validation, Origins* origins = nullptr);

/// For a snapshot that was read without.
void addValidation(Snapshot& snapshot, const Module& module, const ValidationOptions& options);

} // namespace passlens::spirv
