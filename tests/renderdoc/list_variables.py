"""list_variables.py CAPTURE: at each stop of the first thread, "LINE NAME=VALUE ..." as RenderDoc shows it."""
import re
import sys

import renderdoc


def value_of(registers, reference, kind):
    root, *steps = re.findall(r"\[\d+\]|[^.\[]+", reference.name)
    variable = registers.get(root)
    for step in steps:
        variable = variable and next((member for member in variable.members if member.name == step), None)
    if variable is None:
        return "error"
    numbers = variable.value.f32v if kind == renderdoc.VarType.Float else variable.value.s32v
    return f"{numbers[reference.component]:g}"


def main(path):
    renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])
    capture = renderdoc.OpenCaptureFile()
    capture.OpenFile(path, "", None)
    controller = capture.OpenCapture(renderdoc.ReplayOptions(), None)[1]
    for action in controller.GetRootActions():
        if action.flags & renderdoc.ActionFlags.Dispatch:
            controller.SetFrameEvent(action.eventId, True)
    trace = controller.DebugThread((0, 0, 0), (0, 0, 0))
    details = {each.instruction: each for each in trace.instInfo}
    registers = {}
    for batch in iter(lambda: list(controller.ContinueDebug(trace.debugger)), []):
        for state in batch:
            for change in state.changes:
                registers.pop(change.before.name, None)
                registers[change.after.name] = renderdoc.ShaderVariable(change.after)
            detail = details[max((each for each in details if each <= state.nextInstruction), default=min(details))]
            shown = [
                f"{source.name}=" + ",".join(value_of(registers, each, source.type) for each in source.variables)
                for source in detail.sourceVars
            ]
            print(detail.lineInfo.lineStart, *shown, "")
    controller.Shutdown()


main(sys.argv[1])
