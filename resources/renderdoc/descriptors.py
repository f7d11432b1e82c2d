"""What is bound to a Vulkan shader. RenderDoc 1.33 replaced the interface for that, and these have the newer names."""
from types import SimpleNamespace
from typing import Any, Iterator, List, NamedTuple

import renderdoc as rd

STAGES = {"vs": "Vertex", "hs": "Hull", "ds": "Domain", "gs": "Geometry", "ps": "Pixel", "cs": "Compute", "as": "Task",
          "ms": "Mesh"}
KEPT_NAMES = ("byteOffset", "byteSize", "firstMip", "numMips", "firstSlice", "numSlices", "swizzle")


class Bound(NamedTuple):
    slot: str
    element: int
    view: Any  # None for a sampler.
    sampler: Any  # None unless it is one, or has one.


def by_access(replay: rd.ReplayController, name: str) -> Iterator[Bound]:
    state, stage = replay.GetPipelineState(), getattr(rd.ShaderStage, STAGES[name])
    shader = state.GetShaderReflection(stage)
    for declared, accesses in ((shader.constantBlocks, state.GetConstantBlocks(stage, True)),
                               (shader.readOnlyResources, state.GetReadOnlyResources(stage, True)),
                               (shader.readWriteResources, state.GetReadWriteResources(stage, True)),
                               (shader.samplers, state.GetSamplers(stage, True))):
        for used in accesses:
            if used.access.index >= len(declared) or not getattr(declared[used.access.index], "bufferBacked", True):
                continue
            variable, kind = declared[used.access.index], used.access.type
            yield Bound("set%d_binding%d" % (variable.fixedBindSetOrSpace, variable.fixedBindNumber),
                        used.access.arrayElement, None if kind == rd.DescriptorType.Sampler else used.descriptor,
                        used.sampler if kind in (rd.DescriptorType.Sampler, rd.DescriptorType.ImageSampler) else None)


def by_set(replay: rd.ReplayController, name: str) -> Iterator[Bound]:
    state = replay.GetVulkanPipelineState()
    for set_number, descriptors in enumerate((state.compute if name == "cs" else state.graphics).descriptorSets):
        for number, binding in enumerate(descriptors.bindings):
            for element, each in enumerate(map(rd.VKBindingElement, binding.binds)):
                view = SimpleNamespace(resource=each.resourceResourceId, format=each.viewFormat, owner=each,
                                       **{key: getattr(each, key) for key in KEPT_NAMES})
                kind = each.type
                if each.dynamicallyUsed:
                    yield Bound("set%d_binding%d" % (set_number, number), element,
                                None if kind == rd.BindType.Sampler else view,
                                each if kind in (rd.BindType.Sampler, rd.BindType.ImageSampler) else None)


def of_stage(replay: rd.ReplayController, stage: str) -> List[Bound]:
    return list((by_access if hasattr(rd, "UsedDescriptor") else by_set)(replay, stage))
