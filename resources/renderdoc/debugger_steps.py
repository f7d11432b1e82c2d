"""Each step of RenderDoc's debugger, with the variables that its window would list there."""
import bisect
import re
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

import renderdoc as rd

import invocations

MOST_STEPS = 100000
MOST_COMPARED_SCALARS = 16
UNSIGNED, SIGNED, FLOAT, ADDRESS = range(4)
KINDS = {rd.VarType.Float: FLOAT, rd.VarType.Double: FLOAT, rd.VarType.Half: FLOAT, rd.VarType.SInt: SIGNED,
         rd.VarType.SShort: SIGNED, rd.VarType.SLong: SIGNED, rd.VarType.SByte: SIGNED, rd.VarType.UInt: UNSIGNED,
         rd.VarType.UShort: UNSIGNED, rd.VarType.ULong: UNSIGNED, rd.VarType.UByte: UNSIGNED, rd.VarType.Bool: UNSIGNED}

Number = Tuple[int, int, int]  # Its kind, its width and its bits.
Source = Tuple[str, List[Tuple[str, int]]]  # A name, and the register and component of each of its scalars.


class Register(NamedTuple):
    by_rows: List[Number]  # All 16, since the window reads a component whatever the size.
    by_columns: List[Number]  # SPIR-V's order, with any members' in turn.
    members: Dict[str, Any]
    is_matrix: bool


def register_of(variable: rd.ShaderVariable) -> Register:
    members = [(each.name, register_of(each)) for each in variable.members]
    if members:
        return Register([], [number for _, each in members for number in each.by_columns], dict(members), False)
    if variable.type not in KINDS:
        return Register([(ADDRESS, 64, 0)], [(ADDRESS, 64, 0)], {}, False)
    width, rows, columns = 8 * rd.VarTypeByteSize(variable.type), variable.rows, variable.columns
    numbers = [(KINDS[variable.type], width, bits) for bits in getattr(variable.value, "u%dv" % width)]
    by_columns = [each for column in range(columns) for each in numbers[column:rows * columns:columns]]
    return Register(numbers, by_columns, {}, rows > 1)


def sources_of(mappings: List[rd.SourceVariableMapping]) -> List[Source]:
    """A row of a matrix is taken apart, since PassLens goes by SPIR-V's columns."""
    sources = []
    for mapping in mappings:
        places = [(each.name, each.component) for each in mapping.variables
                  if each.type == rd.DebugVariableType.Variable]
        row = re.fullmatch(r"(.*)\.row(\d)(?:\.([xyzw]))?", mapping.name)
        if row is None:
            sources.append((mapping.name, places))
        elif row.group(3):
            sources.append(("%s[%d][%s]" % (row.group(1), "xyzw".index(row.group(3)), row.group(2)), places[-1:]))
        else:
            sources += [("%s[%d][%s]" % (row.group(1), at, row.group(2)), [each]) for at, each in enumerate(places)]
    return [each for each in sources if each[1]]


def find(registers: Dict[str, Register], path: str) -> Optional[Register]:
    if path in registers:
        return registers[path]
    root, *steps = re.findall(r"\[\d+\]|[^.\[]+", path)
    register = registers.get(root)
    for step in steps:
        register = register and register.members.get(step)
    return register


def numbers_at(registers: Dict[str, Register], places: List[Tuple[str, int]]) -> List[Number]:
    """Empty where RenderDoc shows an error."""
    numbers = []
    for path, component in places:
        register = find(registers, path)
        if register is not None and (register.members or (register.is_matrix and len(places) == len(register.by_columns))):
            return register.by_columns
        if register is None or component >= len(register.by_rows):
            return []
        numbers.append(register.by_rows[component])
    return numbers


def start(replay: rd.ReplayController, action: rd.ActionDescription,
          job: Dict[str, Any]) -> Tuple[Optional[rd.ShaderDebugTrace], str]:
    stage = {"cs": rd.ShaderStage.Compute, "vs": rd.ShaderStage.Vertex, "ps": rd.ShaderStage.Pixel}[job["stage"]]
    details = replay.GetPipelineState().GetShaderReflection(stage).debugInfo
    if not details.debuggable:
        return None, "it does not debug this module (%s)" % "; ".join(details.debugStatus.strip().splitlines())
    if job["stage"] == "cs":
        trace = replay.DebugThread(tuple(job["group"]), tuple(job["thread"]))
    elif job["stage"] == "vs":
        trace = invocations.debug_vertex(replay, action, int(job["x"]))
    else:
        trace = invocations.debug_pixel(replay, int(job["x"]), int(job["y"]))
    return (None, "it finds no such invocation") if trace.debugger is None else (trace, "")


def steps_of(replay: rd.ReplayController, action: rd.ActionDescription, job: Dict[str, Any]) -> Dict[str, Any]:
    """A step has what the one before has computed, and the variables that differ from those of the one before."""
    trace, error = start(replay, action, job)
    if trace is None:
        return {"error": error}
    details = list(trace.instInfo)
    starts = [each.instruction for each in details]
    everywhere = sources_of(trace.sourceVars)
    sources: Dict[int, List[Source]] = {}
    registers: Dict[str, Register] = {}
    listed: Dict[str, List[Number]] = {}
    steps: List[Dict[str, Any]] = []
    for batch in iter(lambda: list(replay.ContinueDebug(trace.debugger)) if len(steps) < MOST_STEPS else [], []):
        for state in batch:
            results = {}
            for change in state.changes:
                registers.pop(change.before.name, None)
                if change.after.name:
                    register = registers[change.after.name] = register_of(change.after)
                    results[change.after.name] = register.by_columns[:MOST_COMPARED_SCALARS]
            at = max(bisect.bisect_right(starts, state.nextInstruction) - 1, 0)
            if at not in sources:
                sources[at] = sources_of(details[at].sourceVars) + everywhere
            before, listed = listed, {name: numbers_at(registers, places) for name, places in reversed(sources[at])}
            changed = {name: listed.get(name) for name in {**before, **listed} if before.get(name) != listed.get(name)}
            steps.append({"instruction": state.nextInstruction, "line": details[at].lineInfo.lineStart,
                          "results": results, "variables": changed})
    return {"steps": steps}
