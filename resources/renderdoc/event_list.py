"""The draws and dispatches of a Vulkan or Direct3D 12 capture, with their shaders. Only their numbers need a replay."""
import hashlib
import os
from typing import Any, Dict, Iterator, List, Optional, Tuple

import renderdoc as rd

Shader = Dict[str, Any]

VULKAN_STAGES = {0x1: "vs", 0x2: "hs", 0x4: "ds", 0x8: "gs", 0x10: "ps", 0x20: "cs", 0x40: "as", 0x80: "ms"}
DIRECT3D_STAGES = ("AS", "MS", "VS", "HS", "DS", "GS", "PS", "CS")
COMPUTE_BIND_POINT = 1
GRAPHICS_BIND_POINT = 0


def children(node: Optional[rd.SDObject]) -> List[rd.SDObject]:
    return [] if node is None else [node.GetChild(at) for at in range(node.NumChildren())]


def member(node: Optional[rd.SDObject], *path: str) -> Optional[rd.SDObject]:
    for name in path:
        node = None if node is None else node.FindChild(name)
    return node


def number(node: Optional[rd.SDObject], *path: str) -> int:
    found = member(node, *path)
    return 0 if found is None else found.data.basic.u


def extensions(node: Optional[rd.SDObject]) -> Iterator[rd.SDObject]:
    node = member(node, "pNext")
    while children(node):
        yield node
        node = member(node, "pNext")


class EventList:
    def __init__(self, data: rd.SDFile, folder: str) -> None:
        self.data = data
        self.folder = folder
        self.modules: Dict[int, Optional[str]] = {}
        self.pipelines: Dict[int, List[Shader]] = {}
        self.bound: Dict[Tuple[int, int], int] = {}

    def save(self, code: Optional[rd.SDObject], extension: str) -> Optional[str]:
        """Equal shaders get one file."""
        if code is None or code.type.basetype != rd.SDBasic.Buffer:
            return None
        content = bytes(self.data.buffers[code.data.basic.u])
        path = os.path.join(self.folder, hashlib.sha256(content).hexdigest()[:16] + extension)
        with open(path, "wb") as output:
            output.write(content)
        return path if content else None

    def vulkan_shaders(self, info: Optional[rd.SDObject]) -> List[Shader]:
        shaders = [shader for extension in extensions(info) for library in children(member(extension, "pLibraries"))
                   for shader in self.pipelines.get(library.data.basic.u, [])]
        for stage in children(member(info, "pStages")) or filter(None, [member(info, "stage")]):
            inline = [self.save(member(extension, "pCode"), ".spv") for extension in extensions(stage)]
            path = next(filter(None, [self.modules.get(number(stage, "module"))] + inline), None)
            if path and number(stage, "stage") in VULKAN_STAGES:
                shaders.append({"stage": VULKAN_STAGES[number(stage, "stage")], "file": path,
                                "entry": member(stage, "pName").data.string})
        return shaders

    def direct3d_shaders(self, description: Optional[rd.SDObject]) -> List[Shader]:
        paths = [(stage, self.save(member(description, stage, "pShaderBytecode"), ".dxil"))
                 for stage in DIRECT3D_STAGES]
        return [{"stage": stage.lower(), "file": path, "entry": ""} for stage, path in paths if path]

    def shaders_of(self, chunk: rd.SDChunk) -> List[Shader]:
        """Empty unless the chunk draws or dispatches."""
        call = chunk.name.split("::")[-1]
        commands = number(chunk, "commandBuffer") or number(chunk, "pCommandList") or number(chunk, "CommandList")
        if call == "vkCreateShaderModule":
            self.modules[number(chunk, "ShaderModule")] = self.save(member(chunk, "CreateInfo", "pCode"), ".spv")
        elif call in ("vkCreateGraphicsPipelines", "vkCreateComputePipelines"):
            self.pipelines[number(chunk, "Pipeline")] = self.vulkan_shaders(member(chunk, "CreateInfo"))
        elif call in ("CreateGraphicsPipeline", "CreateComputePipeline", "CreatePipelineState"):
            self.pipelines[number(chunk, "pPipelineState")] = self.direct3d_shaders(member(chunk, "pDesc"))
        elif call == "vkCmdBindPipeline":
            self.bound[commands, number(chunk, "pipelineBindPoint")] = number(chunk, "pipeline")
        elif call in ("SetPipelineState", "Reset"):
            state = number(chunk, "pPipelineState") or number(chunk, "pInitialState")
            self.bound[commands, GRAPHICS_BIND_POINT] = state
        elif call.startswith(("vkCmdDraw", "vkCmdDispatch", "Draw", "Dispatch", "ExecuteIndirect")):
            point = COMPUTE_BIND_POINT if call.startswith("vkCmdDispatch") else GRAPHICS_BIND_POINT
            return self.pipelines.get(self.bound.get((commands, point), 0), [])
        return []


def events_in(data: rd.SDFile, folder: str) -> List[Dict[str, Any]]:
    events = EventList(data, folder)
    listed = [{"chunk": index, "name": chunk.name.split("::")[-1], "shaders": events.shaders_of(chunk)}
              for index, chunk in enumerate(data.chunks)]
    return [event for event in listed if event["shaders"]]


def numbers_in(actions: List[rd.ActionDescription], outer: int = -1) -> List[Tuple[int, int]]:
    """Each event's number and chunk. The draws of an indirect call have that call's chunk."""
    runs = rd.ActionFlags.Drawcall | rd.ActionFlags.Dispatch | getattr(rd.ActionFlags, "MeshDispatch", 0)
    numbers = []
    for action in actions:
        chunk = outer if outer >= 0 or not action.events else action.events[-1].chunkIndex
        if action.flags & runs:
            numbers.append((action.eventId, chunk))
        numbers += numbers_in(action.children, chunk if action.flags & rd.ActionFlags.MultiAction else -1)
    return numbers
