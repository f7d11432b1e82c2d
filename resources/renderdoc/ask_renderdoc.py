"""Answers one question of PassLens about a capture, in RenderDoc's own Python.

The question is job.json beside this file, and the answer is answer.json there. qrenderdoc passes no arguments.
"""
import inspect
import json
import os
import sys
from typing import Any, Dict

HERE = os.path.dirname(os.path.abspath(inspect.getfile(inspect.currentframe())))  # qrenderdoc sets no __file__.


def save(result: Dict[str, Any]) -> None:
    with open(os.path.join(HERE, "answer.json"), "w", encoding="utf-8") as output:
        json.dump(result, output)


def answer(job: Dict[str, Any]) -> Dict[str, Any]:
    try:
        import renderdoc as rd
    except ImportError:
        return {"lacks_module": True}
    sys.path.insert(0, HERE)
    import debugger_steps
    import event_inputs
    import event_list
    import invocations

    version = rd.GetVersionString()
    if "pyrenderdoc" not in globals():
        rd.InitialiseReplay(rd.GlobalEnvironment(), [])
    capture = rd.OpenCaptureFile()
    opened = capture.OpenFile(job["capture"], "", None)
    if opened.code != rd.ResultCode.Succeeded:
        return {"version": version, "error": opened.Message(),
                "is_too_new": opened.code == rd.ResultCode.FileIncompatibleVersion}
    if job["question"] == "shaders":
        return {"version": version, "api": capture.DriverName(),
                "events": event_list.events_in(capture.GetStructuredData(), job["folder"])}
    opened, replay = capture.OpenCapture(rd.ReplayOptions(), None)
    if opened.code != rd.ResultCode.Succeeded:
        return {"version": version, "error": opened.Message()}
    if job["question"] == "numbers":
        return {"version": version, "numbers": event_list.numbers_in(replay.GetRootActions())}
    if job["question"] == "steps":
        action = invocations.find_action(replay.GetRootActions(), job["event"])
        replay.SetFrameEvent(action.eventId, True)
        save({"version": version, "was_debugging": True})  # This is what is left if the debugger crashes.
        return {"version": version, **debugger_steps.steps_of(replay, action, job)}
    return event_inputs.EventInputs(replay, job).read()


def main() -> None:
    with open(os.path.join(HERE, "job.json"), encoding="utf-8") as question:
        job = json.load(question)
    try:
        result = answer(job)
    except Exception as error:  # Each version of RenderDoc renames some of its interface.
        result = {"error": "%s: %s" % (type(error).__name__, error)}
    save(result)
    os._exit(0)  # Or else qrenderdoc would open its window.


main()
