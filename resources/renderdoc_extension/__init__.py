"""An extension of qrenderdoc: opens the current event's shader in PassLens."""
import os
import shutil
import subprocess
from typing import Any

import qrenderdoc as qrd

TITLE = "Inspect in PassLens"


def inspect(context: qrd.CaptureContext, _: Any) -> None:
    program = shutil.which(os.environ.get("PASSLENS", "passlens"))
    action = context.CurAction() if context.IsCaptureLoaded() else None
    if program is None:
        context.Extensions().ErrorDialog("Put passlens on PATH, or name it in the variable PASSLENS.", TITLE)
    elif action is None or not context.IsCaptureLocal():
        context.Extensions().ErrorDialog("Choose a draw or a dispatch of a capture on this machine first.", TITLE)
    else:
        subprocess.Popen([program, os.path.abspath(context.GetCaptureFilename()), "--event", str(action.eventId)])


def register(_: str, context: qrd.CaptureContext) -> None:
    extensions = context.Extensions()
    extensions.RegisterWindowMenu(qrd.WindowMenu.Tools, [TITLE], inspect)
    extensions.RegisterPanelMenu(qrd.PanelMenu.PipelineStateViewer, [TITLE], inspect)
    extensions.RegisterContextMenu(qrd.ContextMenu.EventBrowser_Event, [TITLE], inspect)
