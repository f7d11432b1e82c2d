"""Starts RenderDoc's debugger on a thread, a vertex or a pixel."""
from typing import List, Optional

import renderdoc as rd


def find_action(actions: List[rd.ActionDescription], event: Optional[int]) -> Optional[rd.ActionDescription]:
    """With no event, the first draw or dispatch."""
    for action in actions:
        does_work = action.flags & (rd.ActionFlags.Drawcall | rd.ActionFlags.Dispatch)
        found = find_action(action.children, event)
        if found is not None or action.eventId == event or (event is None and does_work):
            return found or action
    return None


def debug_pixel(replay: rd.ReplayController, x: int, y: int) -> rd.ShaderDebugTrace:
    if hasattr(rd, "DebugPixelInputs"):
        return replay.DebugPixel(x, y, rd.DebugPixelInputs())
    return replay.DebugPixel(x, y, rd.ReplayController.NoPreference, rd.ReplayController.NoPreference)


def first_vertex(replay: rd.ReplayController, action: rd.ActionDescription) -> int:
    if not action.flags & rd.ActionFlags.Indexed:
        return action.vertexOffset
    indexes = replay.GetPipelineState().GetIBuffer()
    start = indexes.byteOffset + action.indexOffset * indexes.byteStride
    first = replay.GetBufferData(indexes.resourceId, start, indexes.byteStride)
    return int.from_bytes(first, "little") + action.baseVertex


def debug_vertex(replay: rd.ReplayController, action: rd.ActionDescription, index: int) -> rd.ShaderDebugTrace:
    """The index is the one that the shader sees, which has the draw's offsets in it."""
    if action.flags & rd.ActionFlags.Indexed:
        return replay.DebugVertex(0, 0, index, 0)
    return replay.DebugVertex(index - action.vertexOffset, 0, index - action.vertexOffset, 0)
