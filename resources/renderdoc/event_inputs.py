"""What one shader of a Vulkan event is given, by the slots that PassLens matches to its variables."""
import os
from typing import Any, Dict, List, Optional

import renderdoc as rd

import descriptors
import invocations
import texture_files

STAGES = {"vs": "vertexShader", "hs": "tessControlShader", "ds": "tessEvalShader", "gs": "geometryShader",
          "ps": "fragmentShader", "cs": "computeShader", "as": "taskShader", "ms": "meshShader"}
BUILT_INS = {rd.ShaderBuiltin.Position: "SV_POSITION", rd.ShaderBuiltin.VertexIndex: "SV_VERTEXID",
             rd.ShaderBuiltin.InstanceIndex: "SV_INSTANCEID", rd.ShaderBuiltin.IsFrontFace: "SV_ISFRONTFACE"}
MOST_BUFFER_BYTES = 1 << 28
PUSH_BYTES = 256


def numbers_of(variable: rd.ShaderVariable) -> List[List[float]]:
    """A list for each location."""
    if variable.members:
        return [row for each in variable.members for row in numbers_of(each)]
    values = {rd.VarType.Float: variable.value.f32v, rd.VarType.SInt: variable.value.s32v,
              rd.VarType.UInt: variable.value.u32v}.get(variable.type)
    return [list(values[:variable.columns]) if values is not None and variable.rows <= 1 else []]


class EventInputs:
    def __init__(self, replay: rd.ReplayController, job: Dict[str, Any]) -> None:
        self.replay = replay
        self.job = job
        self.action = invocations.find_action(replay.GetRootActions(), job["event"])
        replay.SetFrameEvent(job["event"], True)
        self.state = replay.GetVulkanPipelineState()
        self.shader = getattr(self.state, STAGES[job["stage"]])
        self.found: Dict[str, Any] = {"buffers": [], "textures": [], "numbers": {}, "remarks": []}

    def read(self) -> Dict[str, Any]:
        if self.job["question"] == "invocation":
            self.read_invocation()
            return self.found
        self.add_buffer("push", 0, bytes(self.state.pushconsts).ljust(PUSH_BYTES, b"\0"))
        self.read_constants()
        if self.job["stage"] == "cs":
            self.found["numbers"]["NUMWORKGROUPS"] = list(self.action.dispatchDimension)
        self.read_descriptors()
        return self.found

    def add_buffer(self, slot: str, element: int, content: bytes) -> None:
        path = os.path.join(self.job["folder"], "%s_%d.bin" % (slot, element))
        with open(path, "wb") as output:
            output.write(content)
        self.found["buffers"].append({"slot": slot, "element": element, "file": path})

    def read_constants(self) -> None:
        data = bytes(self.shader.specializationData)
        blocks = [block for block in self.shader.reflection.constantBlocks if block.compileConstants]
        for constant, number in zip(blocks[0].variables if blocks else [], self.shader.specializationIds):
            size = rd.VarTypeByteSize(constant.type.baseType)
            bits = int.from_bytes(data[constant.byteOffset:constant.byteOffset + size], "little")
            self.found["numbers"]["constant%d" % number] = [hex(bits)]

    def read_descriptors(self) -> None:
        bound = [each for each in descriptors.of_stage(self.replay, self.job["stage"])
                 if each.slot in self.job["slots"] or each.view is None]
        samplers = [each.sampler for each in bound if each.view is None]
        textures = {each.resourceId: each for each in self.replay.GetTextures()}
        # The event itself may write to what it reads.
        self.replay.SetFrameEvent(self.job["event"] - 1, True)
        for slot, element, view, own in bound:
            if view is not None and view.resource in textures:
                if own is None and len(samplers) > 1:
                    self.found["remarks"].append("The shader has several samplers, and all its textures get the first")
                prefix = os.path.join(self.job["folder"], "%s_%d" % (slot, element))
                sampler = own or next(iter(samplers), None)
                texture = texture_files.save(self.replay, textures[view.resource], view, sampler, prefix)
                if texture is not None:
                    self.found["textures"].append({"slot": slot, "element": element, "texture": texture})
            elif view is not None and view.resource != rd.ResourceId.Null() and view.format.compCount == 0:
                size = min(view.byteSize, MOST_BUFFER_BYTES)
                self.add_buffer(slot, element, bytes(self.replay.GetBufferData(view.resource, view.byteOffset, size)))

    def inputs_of(self, trace: rd.ShaderDebugTrace) -> Optional[Dict[str, List[float]]]:
        if trace.debugger is None:
            return None
        variables = {each.name: each for each in trace.inputs}
        inputs = {}
        for source in trace.sourceVars:
            signature = self.shader.reflection.inputSignature
            if not 0 <= source.signatureIndex < len(signature) or source.variables[0].name not in variables:
                continue
            parameter = signature[source.signatureIndex]
            rows = numbers_of(variables[source.variables[0].name])
            is_own = parameter.systemValue == rd.ShaderBuiltin.Undefined
            slot = "location%d" % parameter.regIndex if is_own else BUILT_INS.get(parameter.systemValue)
            if slot is not None and len(rows) == 1:
                inputs[slot] = rows[0]
        self.replay.FreeTrace(trace)
        return inputs

    def pixel(self, x: int, y: int) -> Optional[Dict[str, List[float]]]:
        return self.inputs_of(invocations.debug_pixel(self.replay, x, y))

    def read_invocation(self) -> None:
        if self.job["stage"] == "vs":
            self.read_vertex()
            return
        view = self.replay.GetPipelineState().GetViewport(0)
        x = int(self.job.get("x", view.x + view.width / 2))
        y = int(self.job.get("y", view.y + view.height / 2))
        own = self.pixel(x, y)
        if own is None:
            self.found["remarks"].append("RenderDoc finds no pixel of this draw at (%d, %d)" % (x, y))
            return
        self.found["numbers"].update(own)
        self.found["numbers"].setdefault("SV_POSITION", [x + 0.5, y + 0.5])
        for axis, place, step in (("ddx.", (x ^ 1, y), (x ^ 1) - x), ("ddy.", (x, y ^ 1), (y ^ 1) - y)):
            for slot, values in (self.pixel(*place) or {}).items():
                if slot.startswith("location") and values and isinstance(values[0], float):
                    self.found["numbers"][axis + slot] = [(far - near) * step for near, far in zip(own[slot], values)]

    def read_vertex(self) -> None:
        index = int(self.job.get("x", invocations.first_vertex(self.replay, self.action)))
        trace = invocations.debug_vertex(self.replay, self.action, index)
        self.found["numbers"].update(self.inputs_of(trace) or {})
        self.found["numbers"]["SV_VERTEXID"] = [index]
